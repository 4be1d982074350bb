import re
from functools import cache

@cache
def solve(eq):
    left, right = eq.split('=')
    w = {}
    lead = set()
    for side, sign in ((left, 1), (right, -1)):
        for word in re.findall('[A-Z]+', side):
            if len(word) > 1:
                lead.add(word[0])
            for i, c in enumerate(reversed(word)):
                w[c] = w.get(c, 0) + sign * 10 ** i
    order = sorted(w, key=lambda c: -abs(w[c]))
    n = len(order)
    lo = [9 * sum(min(0, w[c]) for c in order[i:]) for i in range(n + 1)]
    hi = [9 * sum(max(0, w[c]) for c in order[i:]) for i in range(n + 1)]
    def go(i, total, used):
        if not lo[i] <= -total <= hi[i]:
            return None
        if i == n:
            return dict(zip(order, used))
        c = order[i]
        for d in range(int(c in lead), 10):
            if d not in used:
                r = go(i + 1, total + d * w[c], used + (d,))
                if r:
                    return r
        return None
    return go(0, 0, ())

def policy(board: str) -> str:
    eq = re.findall(r'[A-Z]+(?: *\+ *[A-Z]+)+ *= *[A-Z]+', board)[-1]
    sol = solve(eq)
    tail = board.rsplit('Mapping:', 1)[-1].split('Assigned')[0]
    cur = {c: int(d) for c, d in re.findall(r'\b([A-Z])[^\w\n]+(\d)\b', tail)}
    used = set(cur.values())
    wrong = [c for c in sol if cur.get(c) != sol[c]]
    for c in wrong:
        if sol[c] not in used:
            return f'[{c} {sol[c]}]'
    free = [d for d in range(10) if d not in used]
    needed = {sol[c] for c in wrong}
    for c in wrong:
        if free and cur.get(c) in needed:
            return f'[{c} {free[-1]}]'
    c = next(iter(sol))
    return f'[{c} {cur[c]}]'
