"""Prints the same text on a 64-bit machine as its policy returns in the sandbox."""

import array, bisect, collections, csv, functools, heapq, io, itertools, random, re, sys, zlib

M = sys.maxsize


class Vast:
    def __len__(self): return 1 << 40
    def __getitem__(self, index): return index * 3


class Padded(list):
    def __len__(self): return 7


def inserted(sequence, index):
    sequence.insert(index, 9)
    return list(sequence)


def summed_lengths(*values):
    """Often enough for CPython to specialize the call."""
    return sum(len(value) for _ in range(100) for value in values)


EXPRESSIONS = """
M, -M - 1, M.bit_length(), M > 10**12, min(M, 10**15), float(M)
list(itertools.islice('abc', M)), list(itertools.islice('abc', 1, M, M)), list(itertools.islice('abc', M, None))
list(itertools.islice('abc', -M))
list(itertools.islice('abc', M + 1))
list(zip('ab', itertools.repeat(0, M))), list(zip('ab', itertools.count(M))), list(enumerate('ab', M))
'a b c'.split(None, M), 'a,b'.rsplit(',', maxsplit=M), b'a b'.split(b' ', M), 'a b'.split(' ', -M)
'a b c'.split(' ', 1), 'a b c'.split(' ', True), 'a b c'.split(' ', 0), 'a b c'.split(' ', 1 << 30)
'a b'.split(' ', M + 1)
'a b'.split(' ', 1.5)
'aaa'.replace('a', 'b', M), bytearray(b'aa').replace(b'a', b'b', M), 'abc'[-M:M], 'abc'.find('c', 0, M)
list(collections.deque('abc', M)), collections.deque('abc', maxlen=M).maxlen, collections.deque('abc', 2)
collections.deque('abc', -M)
inserted([1], M), inserted([1], -M), inserted(collections.deque([1]), M), inserted(array.array('b', [1]), M)
[1].pop(M)
[1][M]
[1, 2].index(2, 0, M), heapq.nsmallest(M, [2, 1]), collections.Counter('aab').most_common(M)
re.compile('a').findall('aba', 0, M), re.sub('a', 'b', 'aa', count=M), re.split('b', 'aba', maxsplit=M)
io.StringIO('ab').read(M), io.BytesIO(b'a\\nb').readline(M), io.StringIO('ab').read(None), io.StringIO('ab').read(-1)
functools.lru_cache(M)(abs)(-1), csv.field_size_limit(M), zlib.decompressobj().decompress(zlib.compress(b'a'), M)
len(range(M)), len(range(1 << 48, 0, -7)), len(range(1 << 31)), len(range(0)), len(Vast()), len(Padded())
len(range(M + 1))
len(5)
summed_lengths(range(1 << 40), [1], (1, 2), 'é♞', b'abc', {1: 2}, {1}, Padded(), collections.OrderedDict(a=1))
range(M)[-1], next(reversed(range(M))), M - 1 in range(M), range(M).index(1 << 40)
random.Random(1).sample(range(1 << 48), 3), random.Random(1).choice(range(M)), random.Random(1).choice(Vast())
random.Random(1).choices(range(10**12), k=2), random.Random(1).randint(-M, M), random.Random(1).randrange(M)
bisect.bisect_left(range(10**18), 10**24, key=lambda n: n * n), bisect.bisect(Vast(), 3 << 35)
bisect.bisect_left([1, 2, 2], 2), bisect.bisect_right([1, 2, 2], 2), bisect.bisect(Vast(), 9, 0, 1 << 36)
"""


def outcome(expression):
    try:
        return repr(eval(expression))
    except Exception as error:
        return type(error).__name__


def policy(board):
    lines = [f"{it} -> {outcome(it)}" for it in EXPRESSIONS.strip().splitlines()]
    return "\n".join(lines)


if __name__ == "__main__":
    print(policy(""), end="")
