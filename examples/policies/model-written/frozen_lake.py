from collections import deque

MOVES = [('down', 1, 0), ('right', 0, 1), ('up', -1, 0), ('left', 0, -1)]


def policy(board: str) -> str:
    text = board.rsplit('Current Board:', 1)[-1]
    grid = [[c.strip() for c in line.strip().split('|')[1:-1]] for line in text.splitlines() if line.strip().startswith('|')]
    cells = {(r, c): v for r, row in enumerate(grid) for c, v in enumerate(row)}
    start = next(p for p, v in cells.items() if v == 'P')
    queue = deque([(start, None)])
    seen = {start}
    while queue:
        (r, c), first = queue.popleft()
        if cells[r, c] == 'G':
            return f'[{first}]'
        for name, dr, dc in MOVES:
            p = (r + dr, c + dc)
            if p in cells and p not in seen and cells[p] != 'H':
                seen.add(p)
                queue.append((p, first or name))
    r, c = start
    legal = [(cells[r + dr, c + dc] == 'H', name) for name, dr, dc in MOVES if (r + dr, c + dc) in cells]
    return f'[{min(legal)[1]}]'
