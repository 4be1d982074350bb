import json
import numpy as np
BINS = 5000

PLAN = []

def search(x0, v0):
    # Breadth-first search, keeping the extreme velocities in each position bin.
    x = np.array([x0]); v = np.array([v0])
    hist = []
    force = np.array([[-0.001], [0.0], [0.001]])
    for t in range(250):
        n = len(x)
        nv = np.clip(v + (force - 0.0025*np.cos(3*x)), -0.07, 0.07)
        nx = np.clip(x + nv, -1.2, 0.6).ravel()
        nv = nv.ravel()
        nv[(nx <= -1.2) & (nv < 0)] = 0
        if nx.max() >= 0.5:
            i = int(nx.argmax())
            plan = [(float(x[i % n]), float(v[i % n]), i // n)]
            for px, pv, keep in reversed(hist):
                i = int(keep[i % n]); n = len(px)
                plan.append((float(px[i % n]), float(pv[i % n]), i // n))
            return plan
        b = np.floor((nx - nx.min()) / (np.ptp(nx) + 1e-9) * BINS)
        order = np.argsort(b + nv)
        d = np.diff(b[order]) != 0
        keep = order[np.r_[True, d] | np.r_[d, True]]
        hist.append((x, v, keep))
        x = nx[keep]; v = nv[keep]
    return [(x0, v0, 2 if v0 >= 0 else 0)]

def switches(x0, v0):
    # Every plan of the form right a times, left b times, then right.
    a, b = [g.ravel() for g in np.meshgrid(np.arange(60), np.arange(70))]
    x = np.full(len(a), float(x0)); v = np.full(len(a), float(v0))
    hist = []
    for t in range(200):
        act = np.where((t >= a) & (t < a+b), 0, 2)
        hist.append((x, v, act))
        v = np.clip(v + ((act-1)*0.001 - 0.0025*np.cos(3*x)), -0.07, 0.07)
        x = np.maximum(x+v, -1.2)
        v[x <= -1.2] = 0
        if x.max() >= 0.5:
            i = int(x.argmax())
            return [(float(p[i]), float(q[i]), int(r[i])) for p, q, r in reversed(hist)]
    return []

def policy(board):
    global PLAN
    s = board[board.rfind('"observation"'):]
    x, v = json.loads(s[s.index('['):s.index(']')+1])
    if not PLAN or abs(PLAN[-1][0]-x) > 1e-5 or abs(PLAN[-1][1]-v) > 1e-6:
        PLAN = min((p for p in (switches(x, v), search(x, v)) if p), key=len)
    return str(PLAN.pop()[2])
