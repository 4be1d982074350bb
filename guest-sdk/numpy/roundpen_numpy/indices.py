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
type Wrapper = Callable[[Function], Function]

_METHODS = ("argpartition", "argsort", "nonzero", "searchsorted")
_FUNCTIONS = ("bincount", "count_nonzero", "lexsort", "ravel_multi_index", "unravel_index")
_DRAWS = (
    *("binomial", "geometric", "hypergeometric", "logseries", "multinomial"),
    *("negative_binomial", "poisson", "random_integers", "zipf"),
)
_SAMPLES = ("choice", "permutation")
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


def _narrow(value: Any) -> Any:
    """C refuses an array of 64-bit integers where it wants its own, even if they fit."""
    if isinstance(value, _ARRAY) and value.dtype == _INT64:
        narrow = value.astype(_C_LONG)
        return narrow if (narrow == value).all() else value
    return value


def _widened(function: Function) -> Function:
    return lambda *arguments, **keywords: _wide(function(*arguments, **keywords))


def _widened_where(where: Function) -> Function:
    """With choices, it returns the caller's own items."""
    return lambda mask, /, *choices: where(mask, *choices) if choices else _wide(where(mask))


def _widened_extreme(method: Function) -> Function:
    def call(array: Any, /, axis: Any = None, out: Any = None, **keywords: Any) -> Any:
        if out is None:
            return _wide(method(array, axis, **keywords))
        is_wide = isinstance(out, _ARRAY) and out.dtype == _INT64
        out[...] = method(array, axis, out.astype(_C_LONG) if is_wide else out, **keywords)
        return out

    return call


def _widened_draw(method: Function) -> Function:
    def call(*arguments: Any, **keywords: Any) -> Any:
        keywords = {name: _narrow(value) for name, value in keywords.items()}
        return _wide(method(*map(_narrow, arguments), **keywords))

    return call


def _widened_sample(method: Function) -> Function:
    """Unless they draw from a range, `choice` and `permutation` return the caller's own items."""

    def call(state: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = method(state, *arguments, **keywords)
        population = arguments[0] if arguments else keywords.get("a", keywords.get("x"))
        return _wide(result) if isinstance(population, int | numpy.integer) else result

    return call


def _bounded_choice(choice: Function) -> Function:
    """C would count through a larger range with a 32-bit index, and never finish."""

    def call(
        self: Any, a: Any, size: Any = None, replace: Any = True, *rest: Any, **named: Any
    ) -> Any:
        if not replace and isinstance(a, int | numpy.integer) and a >= 1 << 31:
            raise OverflowError("sizes have 32 bits here, so `replace=False` needs `a < 2**31`")
        return choice(self, a, size, replace, *rest, **named)

    return call


def _replace_methods(owner: type, names: tuple[str, ...], wrap: Wrapper) -> None:
    # A type that C defines refuses `setattr`, and shows only a view of its dictionary.
    [namespace] = gc.get_referents(vars(owner))
    for name in names:
        namespace[name] = functools.update_wrapper(wrap(namespace[name]), namespace[name])


def _replace_everywhere(old: object, new: object) -> None:
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "numpy":
            vars(module).update({key: new for key, it in vars(module).items() if it is old})


def widen() -> None:
    _replace_methods(_ARRAY, _METHODS, _widened)
    _replace_methods(_ARRAY, ("argmax", "argmin"), _widened_extreme)
    _replace_methods(mtrand.RandomState, _DRAWS, _widened_draw)
    _replace_methods(mtrand.RandomState, _SAMPLES, _widened_sample)
    _replace_methods(_generator.Generator, ("choice",), _bounded_choice)
    sys._clear_internal_caches()

    for name in _DRAWS + _SAMPLES:
        _replace_everywhere(getattr(mtrand, name), getattr(mtrand._rand, name))
    for name, wrap in (dict.fromkeys(_FUNCTIONS, _widened) | {"where": _widened_where}).items():
        function = getattr(numpy, name)
        _replace_everywhere(function, functools.update_wrapper(wrap(function), function))

    # These fill arrays of `np.intp` and `np.long` through C pointers, so they need C's own types.
    as_in_c = ModuleType("numpy")
    vars(as_in_c).update(vars(numpy), intp=_C_LONG.type, long=_C_LONG.type)
    for module in (_bounded_integers, _common, _generator, bit_generator, mtrand):
        vars(module)["np"] = as_in_c
