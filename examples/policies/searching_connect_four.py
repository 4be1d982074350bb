"""A policy for `connect-four`: alpha-beta search, four moves deep."""

ROWS, COLUMNS, DEPTH, WIN = 6, 7, 4, 100_000
ORDER = (3, 2, 4, 1, 5, 0, 6)
WORTH = (0, 1, 8, 40, WIN)
LINES = [
    [(row + step * down) * COLUMNS + column + step * right for step in range(4)]
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
    for row in range(ROWS - 3 * down)
    for column in range(COLUMNS)
    if 0 <= column + 3 * right < COLUMNS
]


def evaluate(cells: list[str], me: str, you: str) -> int:
    total = 0
    for line in LINES:
        marks = [cells[cell] for cell in line]
        mine, yours = marks.count(me), marks.count(you)
        if not yours:
            total += WORTH[mine]
        elif not mine:
            total -= WORTH[yours]
    return total


def search(
    cells: list[str], me: str, you: str, depth: int, alpha: int, beta: int
) -> tuple[int, int]:
    """The position's value for `me`, who is to move, and the best column."""
    value = evaluate(cells, me, you)
    columns = [column for column in ORDER if cells[column] == "."]
    if value < -WIN // 2:
        return -WIN - depth, 0
    if depth == 0 or not columns:
        return value, 0
    best = columns[0]
    for column in columns:
        cell = max(it for it in range(column, ROWS * COLUMNS, COLUMNS) if cells[it] == ".")
        cells[cell] = me
        value = -search(cells, you, me, depth - 1, -beta, -alpha)[0]
        cells[cell] = "."
        if value > alpha:
            alpha, best = value, column
        if alpha >= beta:
            break
    return alpha, best


def policy(board: str) -> str:
    cells = board[board.rindex("-") + 2 :].split()[: ROWS * COLUMNS]
    me, you = ("X", "O") if cells.count(".") % 2 == 0 else ("O", "X")
    return f"[col {search(cells, me, you, DEPTH, -10 * WIN, 10 * WIN)[1]}]"
