"""A deep copy for game states: faster than `copy.deepcopy`, and right for closures."""

import copy
import random
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from enum import Enum
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any, TypeAlias, TypeVar, cast

from textarena import Wrapper

T = TypeVar("T")
# The copies made so far, by the id of their originals, as `copy.deepcopy` keeps them.
Memo: TypeAlias = dict[int, Any]
Copier: TypeAlias = Callable[[Any, Memo], Any]


class Immutable:
    """Marks a class whose instances never change, so that copies can share them."""


# Grows as enumerations and `Immutable` classes are met.
_shared: set[type] = {NoneType, bool, int, float, str, bytes, range, type, re.Pattern}
_all_shared = _shared.issuperset
# Also works on frozen classes.
_set_attribute = object.__setattr__

# A game that keeps `random.choice` in an attribute must go on drawing from the global generator.
_GLOBAL_GENERATOR = cast(BuiltinFunctionType, random.random).__self__


def clone(value: T, memo: Memo | None = None) -> T:
    """An independent copy, in which whatever was one object is still one object.

    `memo` gives ready copies of some of the parts.
    """
    return cast(T, _clone(value, {id(_GLOBAL_GENERATOR): _GLOBAL_GENERATOR, **(memo or {})}))


def _clone(value: Any, memo: Memo) -> Any:
    kind = type(value)
    if kind in _shared:
        return value
    known = memo.get(id(value))
    if known is not None:
        return known
    return (_copiers.get(kind) or _choose_copier(kind))(value, memo)


def _sequence(items: list[Any] | deque[Any], memo: Memo) -> list[Any] | deque[Any]:
    twin = memo[id(items)] = items.copy()
    if not _all_shared(map(type, items)):
        twin.clear()
        twin.extend([_clone(item, memo) for item in items])
    return twin


def _tuple(items: tuple[Any, ...], memo: Memo) -> tuple[Any, ...]:
    if _all_shared(map(type, items)):
        return items
    return tuple([_clone(item, memo) for item in items])


def _set(items: set[Any], memo: Memo) -> set[Any]:
    plain = _all_shared(map(type, items))
    twin = memo[id(items)] = items.copy() if plain else {_clone(item, memo) for item in items}
    return twin


def _dict(entries: dict[Any, Any], memo: Memo) -> dict[Any, Any]:
    twin = memo[id(entries)] = entries.copy()
    if not _all_shared(map(type, entries)):
        twin.clear()
        for key, value in entries.items():
            twin[_clone(key, memo)] = _clone(value, memo)
    elif not _all_shared(map(type, entries.values())):
        for key, value in entries.items():
            if type(value) not in _shared:
                twin[key] = _clone(value, memo)
    return twin


def _instance(original: object, memo: Memo) -> object:
    twin = memo[id(original)] = object.__new__(type(original))
    # One by one, since CPython reads attributes more slowly from a `__dict__` that was assigned.
    for name, value in original.__dict__.items():
        _set_attribute(twin, name, value if type(value) in _shared else _clone(value, memo))
    return twin


def _method(method: MethodType, memo: Memo) -> MethodType:
    return MethodType(method.__func__, _clone(method.__self__, memo))


def _builtin(function: BuiltinFunctionType, memo: Memo) -> Any:
    """A method such as `self.deck.pop` must act on the copy's deck."""
    owner = function.__self__
    if owner is None or isinstance(owner, ModuleType | type):
        return function
    return getattr(_clone(owner, memo), function.__name__)


def _function(function: FunctionType, memo: Memo) -> FunctionType:
    """A closure such as `lambda: self.board` must see the copy, not the original."""
    if function.__closure__ is None:
        return function
    cells = tuple(memo.setdefault(id(cell), CellType()) for cell in function.__closure__)
    twin = memo[id(function)] = FunctionType(function.__code__, function.__globals__, closure=cells)
    twin.__defaults__ = _clone(function.__defaults__, memo)
    twin.__kwdefaults__ = _clone(function.__kwdefaults__, memo)
    for cell, original in zip(cells, function.__closure__, strict=True):
        if original != CellType():
            cell.cell_contents = _clone(original.cell_contents, memo)
    return twin


def _chess_board(board: Any, memo: Memo) -> Any:
    """The board's own `copy` duplicates every past move, though those never change."""
    twin = memo[id(board)] = board.copy(stack=False)
    twin.move_stack = board.move_stack.copy()
    twin._stack = board._stack.copy()
    return twin


def _same(value: Any, _memo: Memo) -> Any:
    return value


_copiers: dict[type, Copier] = {
    list: _sequence,
    deque: _sequence,
    tuple: _tuple,
    set: _set,
    dict: _dict,
    defaultdict: _dict,
    Counter: _dict,
    MethodType: _method,
    BuiltinFunctionType: _builtin,
    FunctionType: _function,
}

_SPECIAL_COPYING = ("__deepcopy__", "__getstate__", "__reduce__", "__reduce_ex__", "__new__")
# The word games' dictionary, which is large and never changes.
_DICTIONARY = "textarena.envs.utils.word_lists", "EnglishDictionary"


def _is_plain(kind: type) -> bool:
    """Whether an instance is its `__dict__` and nothing more."""
    bases = [vars(base) for base in kind.__mro__[:-1]]
    return any("__dict__" in base for base in bases) and not any(
        base.get("__slots__") or not base.keys().isdisjoint(_SPECIAL_COPYING) for base in bases
    )


def _choose_copier(kind: type) -> Copier:
    copier: Copier
    name = kind.__module__, kind.__name__
    if issubclass(kind, Immutable | Enum | type | ModuleType) or name == _DICTIONARY:
        _shared.add(kind)
        copier = _same
    elif name == ("chess", "Board"):
        copier = _chess_board
    # The `__deepcopy__` of TextArena's wrappers fails for those that take arguments.
    elif _is_plain(kind) or issubclass(kind, Wrapper):
        copier = _instance
    else:
        copier = copy.deepcopy
    _copiers[kind] = copier
    return copier
