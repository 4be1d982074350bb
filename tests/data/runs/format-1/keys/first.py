def legal_actions(board):
    return [f"[{c}]" for c in board.rpartition("Board:")[2] if c.isdigit()]


def propose_action(board):
    return legal_actions(board)[0]


def is_legal_action(board, action):
    return action in legal_actions(board)
