"""Widens the indices and counts that numpy's C code returns, which have 32 bits here.

Otherwise `1 << board.argmax()` would overflow where natively it does not.
"""

import functools
import gc
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy
from numpy.random import _bounded_integers, _common, _generator, bit_generator, mtrand

type Function = Callable[..., Any]

_METHODS = ("argmax", "argmin", "argpartition", "argsort", "nonzero", "searchsorted")
_FUNCTIONS = ("bincount", "count_nonzero", "lexsort", "ravel_multi_index", "unravel_index")
_DRAWS = (
    *("binomial", "geometric", "hypergeometric", "logseries", "multinomial"),
    *("negative_binomial", "poisson", "zipf"),
)
_C_LONG, _INT64, _ARRAY = numpy.dtype("l"), numpy.int64, numpy.ndarray


def _wide(result: Any) -> Any:
    kind = type(result)
    if kind is _C_LONG.type:
        return _INT64(result)
    if kind is tuple:
        return tuple([_wide(part) for part in result])
    if isinstance(result, _ARRAY) and result.dtype == _C_LONG:
        return _ARRAY.astype(result, _INT64)
    return result


def _widened(function: Function, applies: Function | None = None) -> Function:
    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        result = function(*arguments, **keywords)
        if applies and not applies(*arguments, **keywords):
            return result
        return result if result is keywords.get("out") else _wide(result)

    return call


def _draws_from_a_range(_: object, *arguments: Any, **keywords: Any) -> bool:
    """`choice` and `permutation` otherwise return the caller's own items."""
    population = arguments[0] if arguments else keywords.get("a", keywords.get("x"))
    return isinstance(population, int | numpy.integer)


def _replace_method(owner: type, name: str, applies: Function | None = None) -> None:
    # A type that C defines refuses `setattr`, and shows only a view of its dictionary.
    [namespace] = gc.get_referents(vars(owner))
    namespace[name] = _widened(namespace[name], applies)


def _replace_everywhere(old: object, new: object) -> None:
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "numpy":
            vars(module).update({key: new for key, it in vars(module).items() if it is old})


def widen() -> None:
    for name in _METHODS:
        _replace_method(_ARRAY, name)
    for name in _DRAWS:
        _replace_method(mtrand.RandomState, name)
    for name in ("choice", "permutation"):
        _replace_method(mtrand.RandomState, name, _draws_from_a_range)
    sys._clear_internal_caches()

    for name in (*_DRAWS, "choice", "permutation"):
        _replace_everywhere(getattr(mtrand, name), getattr(mtrand._rand, name))
    for name in _FUNCTIONS:
        _replace_everywhere(getattr(numpy, name), _widened(getattr(numpy, name)))
    _replace_everywhere(numpy.where, _widened(numpy.where, lambda *given: len(given) == 1))

    # These fill arrays of `np.intp` and `np.long` through C pointers, so they need C's own types.
    as_in_c = ModuleType("numpy")
    vars(as_in_c).update(vars(numpy), intp=_C_LONG.type, long=_C_LONG.type)
    for module in (_bounded_integers, _common, _generator, bit_generator, mtrand):
        vars(module)["np"] = as_in_c
