import re, time
import numpy as np
from math import comb
from itertools import combinations
FIRST = (3,3)
EXACT = 8000

SAMPLES = 40000

LIMIT = 1.5
K = 0.1
DECAY = 0.85
NEXT = 1.0
SAFE = set()
INF = float('inf')

def parse(board):
    rows = []
    for line in reversed(board.splitlines()):
        t = line.split()
        if len(t) > 2 and t[0].isdigit() and all(x == '.' or x.isdigit() for x in t[1:]):
            rows.append(t[1:])
            if t[0] == '0':
                break
    return rows[::-1]

def solutions(cons, unknown, mines):
    by = {}
    for c in unknown:
        by.setdefault(tuple(i for i, (s, n) in enumerate(cons) if c in s), []).append(c)
    keys = sorted(by, key=lambda k: (not k, k))
    need = [n for s, n in cons] + [mines]
    room = [len(s) for s, n in cons] + [len(unknown)]
    states = [((), need, 1)]
    for key in keys:
        size = len(by[key])
        ids = key + (len(cons),)
        for i in ids:
            room[i] -= size
        new = []
        for a, nd, w in states:
            lo = max(0, max([nd[i] - room[i] for i in ids]))
            hi = min(size, min([nd[i] for i in ids]))
            for k in range(lo, hi + 1):
                n2 = nd
                if k:
                    n2 = nd[:]
                    for i in ids:
                        n2[i] -= k
                new.append((a + (k,), n2, w * comb(size, k)))
        states = new
    return [by[k] for k in keys], [(a, w) for a, nd, w in states]

def layouts(groups, sols, total):
    if total <= SAMPLES:
        out = []
        for a, w in sols:
            cur = [()]
            for g, k in zip(groups, a):
                if k:
                    cur = [x + y for y in combinations(g, k) for x in cur]
            out += cur
        return np.array(out)
    cum = np.cumsum([w / total for a, w in sols])
    pick = np.minimum(np.searchsorted(cum, (np.arange(SAMPLES) + .5) / SAMPLES), len(sols) - 1)
    counts = np.array([a for a, w in sols])[pick]
    rng = np.random.default_rng(1)
    cells, cols = [], []
    for j, g in enumerate(groups):
        left = counts[:, j].copy()
        for i, c in enumerate(g):
            m = rng.random(SAMPLES) * (len(g) - i) < left
            left -= m
            cells.append(c)
            cols.append(m)
    return np.array(cells)[np.nonzero(np.array(cols).T)[1]].reshape(SAMPLES, -1)

def bits(a):
    return int.from_bytes(np.packbits(a, bitorder='little').tobytes(), 'little')

def guess(groups, sols, nb, mines):
    # Minimise the expected number of safe cells left hidden at death.
    deadline = time.perf_counter() + LIMIT
    total = sum(w for a, w in sols)
    L = layouts(groups, sols, total)
    N = len(L)
    A = np.zeros((len(nb), N), np.int8)
    A[L, np.arange(N)[:, None]] = 1
    cells = [c for g in groups for c in g]
    M, V = {}, {}
    for c in cells:
        free = A[c] == 0
        M[c] = bits(~free)
        num = A[nb[c]].sum(axis=0, dtype=np.int8)
        V[c] = [b for b in (bits(free & (num == v)) for v in range(9)) if b]
    R = len(cells) - mines
    cells = [c for c in cells if V[c]]
    risk = {c: M[c].bit_count() for c in cells}
    low = min(risk.values())
    scored = []
    for c in cells:
        if risk[c] > low + .2 * N:
            continue
        loss = risk[c] * R
        for S in V[c]:
            n = S.bit_count()
            ks = [(S & M[d]).bit_count() for d in cells if d != c]
            z = ks.count(0)
            r = R - 1 - z
            if r <= 0:
                continue
            if z:
                loss += n * r * K * DECAY ** z
            else:
                k = min(ks) * NEXT
                loss += r * (k + (n - k) * K)
        scored.append((loss, c))
    scored.sort()
    choice = scored[0][1]
    if total > min(EXACT, SAMPLES):
        return choice
    memo = {}
    late = False

    def split(S, c, live, r, loss, bound):
        rest = [d for d in live if d != c]
        parts = [T for b in V[c] if (T := S & b)]
        parts.sort(key=int.bit_count, reverse=True)
        for T in parts:
            if T & (T - 1):
                loss += solve(T, rest, r - 1, bound - loss)
                if loss >= bound:
                    break
        return loss

    def solve(S, live, r, bound):
        nonlocal late
        old = memo.get(S)
        if old and (old[1] or old[0] >= bound):
            return old[0]
        if late or time.perf_counter() > deadline:
            late = True
            return 10 ** 12
        n = S.bit_count()
        opts = []
        safe = []
        for c in live:
            k = (S & M[c]).bit_count()
            if not k:
                safe.append(c)
            elif k < n:
                opts.append((k, c))
        r -= len(safe)
        opts.sort()
        live = [c for k, c in opts]
        parts = [S]
        for c in safe:
            parts = [T for P in parts for b in V[c] if (T := P & b) and T & (T - 1)]
        if parts != [S]:
            best = 0
            for T in parts:
                best += solve(T, live, r, bound - best)
                if best >= bound:
                    break
        else:
            best = bound
            for k, c in opts:
                if k * r >= best:
                    break
                best = min(best, split(S, c, live, r, k * r, best))
        memo[S] = (best, best < bound)
        return best

    best = 10 ** 10
    for _, c in scored:
        if risk[c] * R < best:
            v = split((1 << N) - 1, c, cells, R, risk[c] * R, best)
            if late:
                break
            if v < best:
                best, choice = v, c
    return choice

def policy(board: str) -> str:
    g = parse(board)
    H, W = len(g), len(g[0])
    f = [x for row in g for x in row]
    def act(c):
        return '[%d %d]' % divmod(c, W)
    unknown = {c for c, x in enumerate(f) if x == '.'}
    if len(unknown) == H * W:
        SAFE.clear()
        return act(min(FIRST[0], H - 1) * W + min(FIRST[1], W - 1))
    if SAFE & unknown:
        return act(min(SAFE & unknown))
    nb = [[a * W + b for a in range(max(0, r - 1), min(H, r + 2)) for b in range(max(0, c - 1), min(W, c + 2)) if (a, b) != (r, c)] for r in range(H) for c in range(W)]
    cons = [(s, int(x)) for c, x in enumerate(f) if x != '.' and (s := unknown.intersection(nb[c]))]
    known = set()
    for s, n in cons:
        if len(s) == n:
            known |= s
    cons = [(s - known, n - len(s & known)) for s, n in cons if s - known]
    for s, n in cons:
        if n == 0:
            SAFE.update(s)
    if SAFE & unknown:
        return act(min(SAFE & unknown))
    unknown -= known
    default = {25: 5, 64: 10, 100: 20, 144: 30}.get(H * W, round(H * W * .156)) - len(known)
    for mines in sorted(range(len(unknown)), key=lambda m: abs(m - default)):
        groups, sols = solutions(cons, sorted(unknown), mines)
        if sols:
            break
    for j, grp in enumerate(groups):
        if not any(a[j] for a, w in sols):
            SAFE.update(grp)
    if SAFE & unknown:
        return act(min(SAFE & unknown))
    return act(guess(groups, sols, nb, mines))
