import re
import numpy as np
BEST = 0.55
LOW = 0.1
HIGH = 0.45
TABLE = {}

def pack(cols):
    k = cols[0].astype(np.int64)
    for c in cols[1:]:
        k = (k << 8) | c
    return k

def unpack(keys, n):
    return [((keys >> (8*(n-1-i))) & 255).astype(np.uint8) for i in range(n)]

def child(cols, a, step):
    x = step[cols[a]]
    out = cols[:a]
    for c in cols[a+1:]:
        out.append(np.minimum(x, c))
        x = np.maximum(x, c)
    return pack(out + [x])

def code(s, f):
    return (s+f)*(s+f+1)//2 + s

def solve(counts, left):
    # Exact Bayesian DP; values are joint probabilities of history and winning.
    n = len(counts)
    arms = [(s, t-s) for t in range(21) for s in range(t+1)]
    p = LOW + (HIGH-LOW)*(np.arange(100)+0.5)/100
    M = np.array([(p**s*(1-p)**f).mean() for s, f in arms])
    L = np.array([BEST**s*(1-BEST)**f for s, f in arms])/M
    steps = [np.array([code(s+w, f+1-w) for s, f in arms], dtype=np.uint8) for w in (0, 1)]
    levels = [pack([np.array([c], dtype=np.uint8) for c in sorted(code(*x) for x in counts)])]
    links = []
    for d in range(left-1):
        cols = unpack(levels[-1], n)
        k = np.concatenate([child(cols, a, st) for a in range(n) for st in steps])
        order = np.argsort(k, kind='stable')
        k = k[order]
        new = np.concatenate(([True], k[1:] != k[:-1]))
        inv = np.empty(len(k), dtype=np.int32)
        inv[order] = np.cumsum(new)-1
        levels.append(k[new])
        links.append(inv.reshape(n, 2, -1))
    cols = unpack(levels[-1], n)
    ls = [L[c] for c in cols]
    ms = [M[c] for c in cols]
    total = np.prod(ms, axis=0)
    Q = []
    for a in range(n):
        other = np.max(ls[:a]+ls[a+1:], axis=0)
        Q.append(total/ms[a]*sum(M[st[cols[a]]]*np.maximum(other, L[st[cols[a]]]) for st in steps))
    Q = np.array(Q)
    for d in range(left-1, -1, -1):
        TABLE[left-d] = (levels[d], Q.argmax(axis=0))
        if d:
            Q = Q.max(axis=0)[links[d-1]].sum(axis=1)
    return Q.max()/n

def policy(board):
    names = re.search(r'buttons: ([^.]+)\.', board).group(1).split(', ')
    turns = int(re.search(r'You have (\d+) time steps', board).group(1))
    counts = [[0, 0] for b in names]
    for b, r in re.findall(r'You pressed the (.+?) button and received a reward of (\d)', board):
        counts[names.index(b)][r == '0'] += 1
    n = len(names)
    left = turns - sum(map(sum, counts))
    if left <= 0 or turns > 20 or n > 5:
        p = LOW + (HIGH-LOW)*(np.arange(100)+0.5)/100
        rank = np.argsort([((p/BEST)**s*((1-p)/(1-BEST))**f).mean() for s, f in counts])
        return '[%s]' % names[rank[1 if left > 0 and left % 2 else 0]]
    if left == turns:
        return '[%s]' % names[0]
    order = sorted(range(n), key=lambda i: code(*counts[i]))
    key = 0
    for i in order:
        key = key*256 + code(*counts[i])
    if left not in TABLE or key not in TABLE[left][0]:
        solve(counts, left)
    keys, acts = TABLE[left]
    return '[%s]' % names[order[acts[np.searchsorted(keys, key)]]]
