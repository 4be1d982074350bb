import re

def solve(g):
    used = [0]*27
    empty = []
    for i, v in enumerate(g):
        r, c = divmod(i, 9)
        u = (r, 9+c, 18+r//3*3+c//3)
        if v:
            for k in u:
                used[k] |= 1 << v
        else:
            empty.append((i, *u))
    def rec():
        best = None
        for i, a, b, c in empty:
            if not g[i]:
                m = 1022 & ~(used[a] | used[b] | used[c])
                n = m.bit_count()
                if best is None or n < best[0]:
                    best = (n, m, i, (a, b, c))
                    if n <= 1:
                        break
        if best is None:
            return True
        n, m, i, u = best
        for v in range(1, 10):
            if m >> v & 1:
                g[i] = v
                for k in u:
                    used[k] ^= 1 << v
                if rec():
                    return True
                for k in u:
                    used[k] ^= 1 << v
                g[i] = 0
        return False
    rec()
    return g

def policy(board: str) -> str:
    rows = re.findall(r'^R[1-9] ([ .|0-9]+)', board[board.rfind('\nR1 '):], re.M)[:9]
    g = [0 if x == '.' else int(x) for row in rows for x in row if x not in ' |']
    i = g.index(0)
    s = solve(g[:])
    return f'[{i//9+1} {i%9+1} {s[i]}]'
