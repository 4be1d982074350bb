import re

def parse(board):
    tail = board[board.rfind('Current grid state'):]
    rows = re.findall(r'^ *\d+: *([O.](?: +[O.])*) *$', tail, re.M)
    return [sum(1 << c for c, x in enumerate(r.split()) if x == 'O') for r in rows]

def policy(board: str) -> str:
    grid = parse(board)
    n = len(grid)
    mask = (1 << n) - 1
    best = None
    for first in range(1 << n):
        prev, cur, presses = 0, first, []
        for row in grid:
            presses.append(cur)
            prev, cur = cur, (row ^ prev ^ cur ^ (cur << 1) ^ (cur >> 1)) & mask
        key = (cur.bit_count(), sum(p.bit_count() for p in presses), presses)
        if best is None or key < best:
            best = key
    for r, p in enumerate(best[2]):
        if p:
            return f'[{r} {p.bit_length() - 1}]'
    return '[0 0]'
