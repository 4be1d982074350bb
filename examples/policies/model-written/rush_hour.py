import re
from collections import deque
PLAN = {}

def parse(board):
    rows = []
    for line in reversed(board[-4000:].splitlines()):
        s = line.replace('[GAME]', '').strip()
        if re.fullmatch(r'[A-Z.]( [A-Z.]){3,}( *>)?', s):
            rows.append(s.replace('>', '').replace(' ', ''))
            if len(rows) == len(rows[0]):
                break
    return rows[::-1]

def policy(board):
    rows = parse(board)
    n = len(rows[0])
    flat = ''.join(rows)
    if flat in PLAN:
        return PLAN[flat]
    names = sorted(set(flat) - {'.'})
    def moves(s):
        for c in names:
            a, b = s.find(c), s.rfind(c)
            d = 1 if b - a < n else n
            if (b % n < n - 1 if d == 1 else b + n < len(s)) and s[b+d] == '.':
                yield '[' + c + '+]', s[:a] + '.' + s[a+1:b+d] + c + s[b+d+1:]
            if (a % n > 0 if d == 1 else a >= n) and s[a-d] == '.':
                yield '[' + c + '-]', s[:a-d] + c + s[a-d+1:b] + '.' + s[b+1:]
    prev = {flat: None}
    q = deque([flat])
    while q:
        s = q.popleft()
        if s.rfind('X') % n == n - 1:
            PLAN[s] = '[X+]'
            while prev[s]:
                s, m = prev[s]
                PLAN[s] = m
            return PLAN[flat]
        for m, t in moves(s):
            if t not in prev:
                prev[t] = (s, m)
                q.append(t)
    print('unsolvable', flat)
    for s in prev:
        PLAN[s] = next(moves(s), ('[X+]', s))[0]
    return PLAN[flat]
