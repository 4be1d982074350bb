import re
from math import comb

def policy(board: str) -> str:
    n = int(re.findall(r'observe (\d+) hidden', board)[-1])
    vals = [float(v) for v in re.findall(r'current value is (-?\d+(?:\.\d+)?)', board)]
    left = n - len(vals)
    x = vals[-1]
    if left <= 0:
        return '[accept]'
    if x < max(vals):
        return '[continue]'
    x = min(1.0, max(0.0, x))
    go = sum(comb(left, k) * (1-x)**k * x**(left-k) / k for k in range(1, left+1))
    return '[accept]' if x**left >= go else '[continue]'
