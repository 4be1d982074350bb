import re

def policy(board: str) -> str:
    m = re.search(r'between (-?\d+) and (-?\d+)', board)
    lo, hi = (int(m[1]), int(m[2])) if m else (1, 20)
    guess = None
    for line in board.split('Enter your guess.', 1)[-1].splitlines():
        if line.startswith('[GAME]'):
            if guess is not None:
                if 'number is higher' in line:
                    lo = max(lo, guess + 1)
                elif 'number is lower' in line:
                    hi = min(hi, guess - 1)
        else:
            g = re.search(r'\[(\d+)\]', line)
            if g:
                guess = int(g[1])
    return f'[{(lo + hi) // 2}]'
