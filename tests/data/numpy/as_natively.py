"""Each assertion holds for numpy 2.6.0 on 64-bit Linux too: run this file there to see."""

import pickle
import warnings
from copy import copy as shallow_copy

import numpy as np
import numpy.matlib
import numpy.polynomial
from numpy import *

board = np.array([[0, 1, 0], [2, 0, 0]])
assert np.arange(1, 21).prod() == 2432902008176640000
assert np.array([100_000]) ** 2 == np.square(100_000) == np.multiply(10**5, 10**5) == 10**10
assert np.full(3, 2**31 - 1, np.int32).sum() == 3 * (2**31 - 1)
assert repr(np.full(2, 255, np.uint8).prod()) == "np.uint64(65025)"
for integers in (
    board, np.zeros(2, int), np.zeros(2, "int"), np.zeros(2, np.int_), (board > 0) * 2,
    (board > 0).sum(0), board.argmax(), board.argmin(1), board.argsort(), np.argwhere(board),
    np.where(board)[1], np.flatnonzero(board), np.bincount(board[0]), np.searchsorted([1, 2], 2),
    np.count_nonzero(board), np.count_nonzero(board, 0), np.unravel_index(4, (2, 3))[0],
    np.unique(board, return_counts=True)[1], np.histogram(board)[0], np.random.randint(5, size=2),
    np.random.permutation(3), np.random.choice(3, 2, p=[0.5, 0.25, 0.25]),
    np.random.binomial(board, 0.5), np.random.multinomial(5, [0.5, 0.5]),
):
    assert integers.dtype == np.int64, repr(integers)
assert 1 << board.argmax() * 20 == 2**60
small = board.astype(np.int32)
assert np.where(board, small, small).dtype == np.random.permutation(small).dtype == np.int32
assert np.add.reduceat(np.arange(6), np.array([0, 3])).tolist() == [3, 12]
assert str(board) == "[[0 1 0]\n [2 0 0]]" and repr(board[0]) == "array([0, 1, 0])"
assert np.get_printoptions()["legacy"] is False
assert (pickle.loads(pickle.dumps(board)) == board).all()
assert np.append(board[0], 5).tolist() == [0, 1, 0, 5]
assert shallow_copy(board.sum()) == 3
assert np.strings.slice(np.array(["abcd"]), 1, None).tolist() == ["bcd"]
with warnings.catch_warnings(action="ignore"):
    small.dtype = np.uint8
assert small.shape == (2, 12)

assert np.random.default_rng(1).integers(9, size=3).tolist() == [4, 4, 6]
assert np.random.RandomState(0).randint(100, size=3).tolist() == [44, 47, 64]
assert np.random.RandomState(0).rand() == 0.5488135039273248
assert np.allclose(np.fft.ifft(np.fft.fft(board)), board)
assert np.longdouble(1) / 4 + 2 == 2.25 and np.signbit(-np.longdouble(0))
assert np.ma.masked_equal(board, 0).mean() == 1.5
assert np.allclose(np.linalg.solve([[2, 1], [1, 3]], [3, 4]), 1)
assert np.isnan(np.linalg.inv([[np.nan]])).all() and np.linalg.cond(np.zeros((2, 2)), 1) == np.inf
for function in np.linalg.inv, np.linalg.cholesky:
    np.testing.assert_raises(np.linalg.LinAlgError, function, np.zeros((2, 2)))


def policy(board):
    return "[0]"
