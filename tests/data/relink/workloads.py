"""Work for much of CPython. No result depends on an address or on a string's hash."""

import collections
import decimal
import fractions
import functools
import gc
import hashlib
import heapq
import itertools
import json
import math
import random
import re
import struct
import unicodedata
import weakref


def allocation():
    rng, live, total = random.Random(1), {}, hashlib.sha256()
    for step in range(20_000):
        slot = rng.randrange(300)
        total.update(live.get(slot, b""))
        live[slot] = bytearray([step % 251]) * rng.randrange(700)
        live[slot] += b"grown" * rng.randrange(4)
    return total.hexdigest()


def collection():
    class Node:
        pass

    references = []
    for _ in range(2000):
        node = Node()
        node.itself = node
        references.append(weakref.ref(node))
    gc.collect()
    return sum(reference() is not None for reference in references)


def integers():
    return pow(3, 10**40, 2**521 - 1), math.factorial(300) // 7**50, math.isqrt(10**99), -(2**63) >> 5


def floats():
    values = [math.sin(n) * math.exp(n / 9) / math.gamma(n / 7) for n in range(1, 200)]
    exact = decimal.Decimal(2).sqrt(), sum(fractions.Fraction(1, n) for n in range(1, 60))
    return values, exact, struct.pack("<3df", *values[:4])


def containers():
    rng = random.Random(2)
    pairs = [(rng.randrange(500), str(rng.random())) for _ in range(5000)]
    counts = collections.Counter(key for key, _ in pairs)
    last = collections.deque(dict(pairs).items(), 9)
    return sorted(pairs)[::97], counts.most_common(9), heapq.nsmallest(9, pairs), list({*counts}), last


def texts():
    text = " ".join(f"{n:x}é{'♞' * (n % 3)}Straße" for n in range(400))
    found = re.findall(r"(\w+?)(?:♞+|S)", text), re.sub(r"\d+", lambda it: it[0][::-1], text)
    return found, text.upper().split("É"), unicodedata.normalize("NFD", text).encode("utf-16")


def serialization():
    value = {str(n): [n, n / 3, None, {"é": "♞" * n}] for n in range(90)}
    return json.loads(json.dumps(value)), json.dumps(value, ensure_ascii=False, indent=1)


def control_flow():
    @functools.cache
    def paths(across, down):
        return paths(across - 1, down) + paths(across, down - 1) if across and down else 1

    def quotients():
        for a, b in itertools.product(range(-9, 9), repeat=2):
            try:
                yield divmod(a, b)
            except ZeroDivisionError as error:
                yield str(error)

    return paths(60, 60), list(quotients())


def propose_action(board):
    if board in globals():
        return repr(globals()[board]())
    return f"{board} {len(board)} {board.encode().hex()} {board[::-1]}"


def is_legal_action(board, action):
    return True
