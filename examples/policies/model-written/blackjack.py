import re
from functools import cache
DRAW = 0.0
P = [(c, (4 if c == 10 else 1) / 13) for c in range(1, 11)]

def score(t, a):
    return t + 10 if a and t <= 11 else t

@cache
def dealer(t, a, mine):
    s = score(t, a)
    if s >= 17:
        return 1.0 if s > 21 or s < mine else DRAW if s == mine else 0.0
    return sum(p * dealer(t + c, a or c == 1, mine) for c, p in P)

@cache
def values(t, a, up):
    if t > 21:
        return (0.0, 0.0)
    return (dealer(up, up == 1, score(t, a)), sum(p * max(values(t + c, a or c == 1, up)) for c, p in P))

def cards(s):
    return [1 if r == 'A' else 10 if r in 'JQK' else int(r) for r in re.findall(r'10|[2-9AJQK]', s)]

def policy(board: str) -> str:
    h = cards(board.rsplit('Your hand:', 1)[1].split('(')[0])
    up = cards(board.rsplit('Dealer shows:', 1)[1].split('\n')[0])[0]
    stand, hit = values(sum(h), 1 in h, up)
    return '[Hit]' if hit > stand else '[Stand]'
