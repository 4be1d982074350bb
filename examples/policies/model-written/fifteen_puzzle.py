import random
from collections import deque
LIMIT=201
GOAL=tuple(range(1,16))+(0,)
ADJ=[[q for q in range(16) if abs(p//4-q//4)+abs(p%4-q%4)==1] for p in range(16)]
NAME={4:'[up]',-4:'[down]',1:'[left]',-1:'[right]'}
PLAN={}
def parse(t):
    return tuple(0 if x=='__' else int(x) for x in t.split()[:16])
def parity(s):
    a=[x for x in s if x]
    return (sum(x>y for i,x in enumerate(a) for y in a[i+1:])+s.index(0)//4)%2
def swap(s,a,b):
    s=list(s)
    s[a],s[b]=s[b],s[a]
    return tuple(s)
def solve(s,t):
    path=[]
    locked=set()
    for cells in ((0,1),(2,3),(4,5),(6,7),(8,12),(9,10,11,13,14,15)):
        tiles=[t[c] for c in cells if t[c]]
        goal=bytes(t.index(x) for x in tiles)
        start=bytes(s.index(x) for x in [0]+tiles)
        moves=[[bytes.maketrans(bytes((p,q)),bytes((q,p))) for q in ADJ[p] if q not in locked] for p in range(16)]
        prev={start:None}
        queue=deque([start])
        while True:
            u=queue.popleft()
            if u[1:]==goal: break
            for m in moves[u[0]]:
                v=u.translate(m)
                if v not in prev:
                    prev[v]=u
                    queue.append(v)
        part=[]
        while u!=start:
            part.append(u[0])
            u=prev[u]
        for q in reversed(part):
            s=swap(s,s.index(0),q)
            path.append(q)
        locked.update(cells)
    return path

def colour(p):
    return (p//4+p%4)%2

def plan(s,first,left):
    if parity(s)==parity(GOAL): return solve(s,GOAL)
    # Unsolvable: be on the best reachable layout at the last move.
    end=(colour(s.index(0))+left)%2
    options=[swap(GOAL,a,b) for a in range(16) for b in range(a)]
    options+=[swap(swap(GOAL,15,a),15,b) for a in range(15) for b in range(15) if a!=b]
    options=[t for t in options if colour(t.index(0))==end and parity(t)==parity(s)]
    t=min(options,key=lambda t:sum(t[i]!=GOAL[i] and first[i]!=GOAL[i] for i in range(16)))
    tail=[]
    while t[15]:
        p=t.index(0)
        tail.append(p)
        t=swap(t,p,p+4 if p<12 else p+1)
    return solve(s,t)+tail[::-1]

def policy(board):
    s=parse(board.rsplit('Current Board:',1)[1])
    n=board.count('Game Board:')
    b=s.index(0)
    if (n,s) not in PLAN:
        first=parse(board.split('Current Board:',2)[1])
        path=plan(s,first,LIMIT-n)
        u=s
        last=ADJ[b][0]
        for i in range(max(1,LIMIT-n)):
            p=u.index(0)
            q=path[i] if i<len(path) else last
            PLAN[n+i,u]=q
            u=swap(u,p,q)
            last=p
    return NAME[PLAN[n,s]-b]
