import re
from functools import cache

# (end, jumped, end), measured from the game; the last four are not straight lines.
TRIPLES = [(1,2,4),(1,3,6),(2,4,7),(2,5,9),(3,5,8),(3,6,10),(4,5,6),(4,7,11),(4,8,13),(5,8,12),(5,9,14),(6,9,13),(6,10,15),(7,8,9),(8,9,10),(7,11,13),(8,12,14),(9,12,13),(9,13,15)]

@cache
def jumps(n):
    return [(a, t, (1 << a) | (1 << o), 1 << t) for x, o, y in TRIPLES for a, t in ((x, y), (y, x))]

@cache
def solve(s, n):
    best = (s.bit_count(), '')
    for a, t, need, hole in jumps(n):
        if s & need == need and not s & hole:
            v = solve(s ^ need ^ hole, n)[0]
            if v < best[0]:
                best = (v, f'[{a} {t}]')
                if v == 1:
                    break
    return best

def policy(board: str) -> str:
    cells = dict(re.findall(r'(\d+)([●○])', board.rsplit('Pegs left:', 1)[-1]))
    s = sum(1 << int(k) for k, v in cells.items() if v == '●')
    return solve(s, len(cells))[1]
