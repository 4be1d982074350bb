from collections import deque
LIMIT = 31
NODES = 150000
PLAN = {}

def parse(text):
    floor, goals, boxes, p = set(), set(), 0, None
    rows = [l.split() for l in text.splitlines() if l.strip().startswith('#')]
    w = max(map(len, rows))
    for r, row in enumerate(rows):
        for c, ch in enumerate(row):
            i = r*w+c
            if ch != '#': floor.add(i)
            if ch in 'O\u221a': goals.add(i)
            if ch in 'X\u221a': boxes |= 1 << i
            if ch == 'P': p = i
    return w, floor, goals, boxes, p

def policy(board: str) -> str:
    parts = board.split('Current Board:')[1:]
    w, floor, goals, boxes, p = parse(parts[-1])
    start = (p, boxes)
    if start in PLAN:
        return PLAN.pop(start)
    if len(goals) < boxes.bit_count(): goals.add(p)
    gm = sum(1 << g for g in goals)
    dirs = [(-w, '[up]'), (w, '[down]'), (-1, '[left]'), (1, '[right]')]
    live = set(goals)
    todo = list(goals)
    for x in todo:
        for d, a in dirs:
            if x+d in floor and x+2*d in floor and x+d not in live:
                live.add(x+d)
                todo.append(x+d)
    left = LIMIT - len(parts) + 1
    if left < 1: left = LIMIT
    for allowed, limit in ((live, left), (floor, left)):
        prev = {start: None}
        q = deque([(start, 0)])
        best, score, solved = None, -1, False
        while q and len(prev) < NODES and not solved:
            s, n = q.popleft()
            if n >= limit: break
            x, b = s
            for d, a in dirs:
                y = x+d
                if y not in floor: continue
                nb = b
                if b >> y & 1:
                    if y+d not in allowed or b >> (y+d) & 1: continue
                    nb = b ^ (1 << y) ^ (1 << (y+d))
                t = (y, nb)
                if t in prev: continue
                prev[t] = (s, a)
                q.append((t, n+1))
                v = (nb & gm).bit_count()
                if v > score: best, score = t, v
                if not nb & ~gm:
                    solved = True
                    break
        if solved or (best is not None and len(prev) >= NODES): break
    PLAN.clear()
    if best is None: return '[up]'
    while prev[best] is not None:
        best, a = prev[best]
        PLAN[best] = a
    return PLAN.pop(start)
