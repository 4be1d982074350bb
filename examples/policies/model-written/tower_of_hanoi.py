import re


def policy(board: str) -> str:
    pos = {}
    for tower in 'ABC':
        contents = re.findall(tower + r': *\[([\d, ]*)\]', board)[-1]
        for d in re.findall(r'\d+', contents):
            pos[int(d)] = tower
    target = 'C'
    move = None
    for d in sorted(pos, reverse=True):
        if pos[d] != target:
            move = (pos[d], target)
            target = next(t for t in 'ABC' if t not in move)
    if move is None:
        move = ('C', 'A')
    return '[%s %s]' % move
