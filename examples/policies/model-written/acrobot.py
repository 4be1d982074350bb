import json, math
import numpy as np
W = 7000

CELL = 0.025

CAP = 34.0
K2 = 0.0
POT = 0.0
REPLAN = ()
PI = math.pi
S = {'plan': [], 't': 0, 'pred': None}

def acc(a, b, u, v, t):
    c = np.cos(b); s = np.sin(b)
    d1 = 3.5 + c; d2 = 1.25 + 0.5*c
    p2 = 4.9*np.sin(a+b)
    p1 = -s*v*(0.5*v+u) + 14.7*np.sin(a) + p2
    r = d2/d1
    y = (t + r*p1 - 0.5*u*u*s - p2)/(1.25-d2*r)
    return -(d2*y+p1)/d1, y

def step(a, b, u, v, t):
    x1, y1 = acc(a, b, u, v, t)
    u2 = u+.1*x1; v2 = v+.1*y1
    x2, y2 = acc(a+.1*u, b+.1*v, u2, v2, t)
    u3 = u+.1*x2; v3 = v+.1*y2
    x3, y3 = acc(a+.1*u2, b+.1*v2, u3, v3, t)
    u4 = u+.2*x3; v4 = v+.2*y3
    x4, y4 = acc(a+.2*u3, b+.2*v3, u4, v4, t)
    h = .2/6
    a = a+h*(u+2*(u2+u3)+u4); b = b+h*(v+2*(v2+v3)+v4)
    return (a-2*PI*np.rint(a/(2*PI)), b-2*PI*np.rint(b/(2*PI)),
            np.clip(u+h*(x1+2*(x2+x3)+x4), -4*PI, 4*PI),
            np.clip(v+h*(y1+2*(y2+y3)+y4), -9*PI, 9*PI))

def search(s, depth, width, cell):
    z = [np.array([x]) for x in s]
    hist = []
    for d in range(depth):
        t = np.tile([-1., 0., 1.], len(z[0]))
        a, b, u, v = step(*[np.repeat(x, 3) for x in z], t)
        c1 = np.cos(a); c12 = np.cos(a+b); c = np.cos(b)
        h = -c1-c12
        i = int(h.argmax())
        if h[i] > 1.00001:
            return trace(hist, i), True
        pe = 19.6-14.7*c1-4.9*c12
        e = pe+.5*(3.5+c)*u*u+(1.25+.5*c)*u*v+.625*v*v
        sc = np.minimum(e, CAP)+.01*e-K2*v*v+POT*pe
        q = 1/(cell*math.sqrt(min(float(e.max()), 30.)+.05))
        key = np.zeros(len(a), np.int64)
        for x, k in ((a, 2.), (b, 1.), (u, .7), (v, .35)):
            key = key*8192+np.floor(x*(k*q)).astype(np.int64)
        o = np.argsort(-sc)
        f = np.unique(key[o], return_index=True)[1]
        f.sort()
        o = o[f[:width]]
        hist.append(o)
        z = [a[o], b[o], u[o], v[o]]
    return trace(hist[:-1], int(hist[-1][0])), False

def trace(hist, i):
    p = [i % 3]
    for o in reversed(hist):
        i = int(o[i//3])
        p.append(i % 3)
    return p[::-1]

def works(s, plan):
    for m in plan:
        s = step(*s, m-1.)
    return -math.cos(s[0])-math.cos(s[0]+s[1]) > 1

def policy(board):
    o = json.loads(board[board.rfind('{'):board.rfind('}')+1])['observation']
    s = (math.atan2(o[1], o[0]), math.atan2(o[3], o[2]), o[4], o[5])
    p = S['plan']
    if not p or (S['t'] % 8 == 7 and S['pred'] and not works(s, p)):
        p, S['pred'] = search(s, 95, W, CELL)
    elif S['t'] in REPLAN and len(p) > 1:
        n, ok = search(s, len(p)-1, W, CELL*(0.7, 1.0, 1.4)[REPLAN.index(S['t']) % 3])
        if ok:
            p = n
            S['pred'] = True
    S['t'] += 1
    S['plan'] = p[1:]
    return str(p[0])
