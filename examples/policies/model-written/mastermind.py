import re, random, itertools
from collections import Counter

def feedback(a, b):
    black = sum(x == y for x, y in zip(a, b))
    return black, sum(min(a.count(x), b.count(x)) for x in set(a)) - black

def policy(board: str) -> str:
    m = re.search(r'is (\d+) digits long, each digit from 1 to (\d+)([^\n]*)', board)
    n, k = int(m[1]), int(m[2])
    unique = 'no duplicates' in m[3]
    hist = [(tuple(map(int, g.split())), (int(b), int(w))) for g, b, w in re.findall(r'Submitted \[([\d ]+)\]\. Feedback: (\d+) black peg\(s\), (\d+) white', board)]
    digits = range(1, k + 1)
    codes = itertools.permutations(digits, n) if unique else itertools.product(digits, repeat=n)
    cands = list(itertools.islice((c for c in codes if all(feedback(c, g) == f for g, f in hist)), 400))
    best = random.choice(cands)
    if len(cands) <= 40:
        best = max(cands, key=lambda g: len({feedback(g, c) for c in cands}))
    return '[' + ' '.join(map(str, best)) + ']'
