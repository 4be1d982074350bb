import re
import numpy as np
BASE = 1500

DANGER = 25000

RISK = 0.000005

DEATH = 3000000.0

MAXD = 10

U = np.uint64
WIN = 1e6

def tables():
    x = np.arange(65536)
    c = np.stack([(x >> (4*i)) & 15 for i in range(4)], 1)
    def pack(a):
        a = a.copy()
        for i in (0, 1, 2, 0, 1, 0):
            z = a[:, i] == 0
            a[:, i] += a[:, i+1]*z
            a[:, i+1] *= ~z
        return a
    a = pack(c)
    e = (a[:, 1:] == a[:, :-1]) & (a[:, 1:] > 0)
    merges = e.sum(1) + e[:, 0] + (e[:, 1] & ~e[:, 0]) + (e[:, 2] & ~e[:, 1])
    for i in range(3):
        m = (a[:, i] == a[:, i+1]) & (a[:, i] > 0)
        a[:, i] += m
        a[:, i+1] *= ~m
    w = np.array([1, 16, 256, 4096])
    left = np.minimum(pack(a), 15) @ w
    rev = c[:, ::-1] @ w
    right = rev[left[rev]]
    d = np.diff((np.arange(16.)**4)[c], axis=1)
    mono = np.minimum(np.maximum(d, 0).sum(1), np.maximum(-d, 0).sum(1))
    h = 270*(c == 0).sum(1) + 700*merges - 47*mono - 11*(np.arange(16.)**3.5)[c].sum(1)
    return left.astype(np.uint16), right.astype(np.uint16), h, c.max(1)

L, R, H, MX = tables()
SH = np.arange(16, dtype=U)*U(4)
ONE = U(1) << SH
MASK = U(15) << SH

def tr(x):
    t = (x ^ (x >> U(12))) & U(0x0000F0F00000F0F0)
    x = x ^ t ^ (t << U(12))
    t = (x ^ (x >> U(24))) & U(0x00000000FF00FF00)
    return x ^ t ^ (t << U(24))

def moves(s):
    r = s.view(np.uint16)
    t = tr(s).view(np.uint16)
    return np.concatenate((L.take(r).view(U), R.take(r).view(U), tr(np.concatenate((L.take(t), R.take(t))).view(U))))

def evaluate(a):
    h = H.take(a.view(np.uint16)) + H.take(tr(a).view(np.uint16))
    return h[0::4] + h[1::4] + h[2::4] + h[3::4]

def won(a, goal):
    m = MX.take(a.view(np.uint16)) >= goal
    return m.view(np.uint32) != 0

def expand(a):
    p, c = np.nonzero((a[:, None] & MASK) == 0)
    b = a[p]
    o = ONE[c]
    s, si = np.unique(np.concatenate((b | o, b | (o+o))), return_inverse=True)
    m = moves(s)
    ok = np.flatnonzero(m.reshape(4, -1) != s)
    nxt, inv = np.unique(m[ok], return_inverse=True)
    return nxt, (a, p, np.bincount(p), si, len(s), ok, inv)

def backup(levels, v, dead, goal, winval):
    for a, p, cnt, si, n, ok, inv in reversed(levels):
        q = np.full(4*n, dead)
        q[ok] = v[inv]
        q = q.reshape(4, n).max(0)[si]
        k = len(p)
        v = np.bincount(p, weights=0.9*q[:k] + 0.1*q[k:])/cnt
        if goal:
            winval *= 1.0001  # prefer earlier wins
            v[won(a, goal)] = winval
    return v

def policy(board: str) -> str:
    rows = [l for l in board[-1500:].splitlines() if l.startswith('|')][-4:]
    cells = [0 if t == '.' else int(t) for l in rows for t in l.replace('|', ' ').split()]
    g = re.search(r'reach a (\d+)', board[:600])
    target = int(g.group(1)) if g else 2048
    total = sum(cells)
    goal = target.bit_length()-1 if total >= target-32 else 0
    s = np.array([sum((v.bit_length()-1) << (4*i) for i, v in enumerate(cells) if v)], dtype=U)
    m = moves(s)
    legal = np.flatnonzero(m != s)
    names = ['[Left]', '[Right]', '[Up]', '[Down]']
    if len(legal) <= 1:
        return names[legal[0] if len(legal) else 0]
    a = m[legal]
    if goal and won(a, goal).any():
        return names[legal[won(a, goal).argmax()]]
    levels = []
    limit = BASE if total > 300 else 20
    while True:
        a, lev = expand(a)
        levels.append(lev)
        stop = len(levels) >= MAXD or len(a) == 0 or len(a) > DANGER
        if not stop and len(a) <= limit:
            continue
        v = evaluate(a)
        if goal:
            v[won(a, goal)] = WIN
        v = backup(levels, v, -DEATH, goal, WIN)
        best = int(v.argmax())
        if stop:
            break
        risk = -backup(levels, np.zeros(len(a)), -1.0, goal, 0.0)[best]
        if risk < RISK and (cells.count(0) > 3 or len(a) > 4*limit):
            break
    return names[legal[best]]
