"""The objects that a value holds, at any depth."""

from __future__ import annotations

import gc
import weakref
from collections.abc import Callable, Sequence
from types import CellType, CodeType, FunctionType
from typing import Any

from parsearch.reflection.anatomy import CODE, held_by, take_apart
from parsearch.reflection.bulk_data import ATOMS
from parsearch.reflection.value_kinds import cells_of, is_atom

WEAK_REFERENCES: tuple[type, ...] = (weakref.ref, *weakref.ProxyTypes)

_tied_code: weakref.WeakSet[CodeType] = weakref.WeakSet()
_free_functions: weakref.WeakSet[FunctionType] = weakref.WeakSet()
_bare_functions: dict[tuple[CodeType, int], FunctionType] = {}


def parts_of(
    value: object, leave: Callable[[Any], bool] | None = None, *, indirect: bool = False
) -> list[Any]:
    """`value` and all in it but plain values, outermost first: containers, instances, and their classes.

    A class, function, module or member of an enum is listed and not entered. Nor is a part to `leave`.
    `indirect` adds what functions hold, with their cells, and what weak references lead to.
    """
    found: dict[int, Any] = {}
    waiting: list[Any] = [value]
    for part in waiting:
        if type(part) not in ATOMS and id(part) not in found:
            found[id(part)] = part
            if not (leave and leave(part)):
                inner = part if type(part) in (list, tuple) else _right_in(part, indirect)
                waiting += () if ATOMS.issuperset(map(type, inner)) or _are_flat_tuples(inner) else inner
    return list(found.values())


def _right_in(part: Any, indirect: bool) -> list[Any]:
    if type(part) in WEAK_REFERENCES:
        return [target_of(part)] if indirect else []
    if indirect and type(part) is FunctionType:
        return [*(part.__closure__ or ()), *held_by(part)]
    if _is_leaf(part):
        return []
    anatomy = take_apart(part)
    return [*anatomy.parts, *anatomy.members]


def target_of(reference: Any) -> Any:
    """Of a weak reference or proxy. None if it is dead."""
    try:
        return reference() if type(reference) is weakref.ref else reference.__getattribute__.__self__
    except (ReferenceError, AttributeError):  # the latter for a class, which is never copied
        return None


def _are_flat_tuples(items: Sequence[Any]) -> bool:
    """Which a large table may have millions of."""
    return set(map(type, items)) == {tuple} and ATOMS.issuperset(map(type, cells_of(items)))


def _is_leaf(value: object) -> bool:
    return isinstance(value, (*CODE, CellType)) or is_atom(value)


def is_tied_to(function: FunctionType, board: object) -> bool:
    """Whether it holds the board or a part of it, as a lambda over `self` does. A copy then needs its own."""
    if not (function.__closure__ or function.__defaults__ or function.__kwdefaults__) or board is None:
        return False
    if function.__code__ in _tied_code or function in _free_functions:
        return function not in _free_functions
    own = {id(part): part for part in parts_of(board) if not _is_fixed(part)}
    is_tied = any(id(part) in own or type(part) is type(board) for part in parts_of(function, indirect=True))
    _tied_code.add(function.__code__) if is_tied else _free_functions.add(function)
    return is_tied


def without_holdings(function: FunctionType) -> FunctionType:
    """One function that stands for all with this code and these globals."""
    key = function.__code__, id(function.__globals__)
    if key not in _bare_functions:
        cells = tuple(CellType() for _ in function.__closure__ or ())
        _bare_functions[key] = FunctionType(function.__code__, function.__globals__, closure=cells)
    return _bare_functions[key]


def _is_fixed(value: object) -> bool:
    return _is_leaf(value) or isinstance(value, tuple | frozenset | range) or type(value) is object


def cache_entries(function: Any) -> dict[Any, Any]:
    """The results that a function with `functools.cache` or `lru_cache` holds, by their keys.

    A key is the tuple of the arguments, or a single int or text itself. Without a `maxsize` the mapping is
    the live one, so it must not be changed.
    """
    held = gc.get_referents(function)  # it has no other way to show them
    if function.cache_parameters()["maxsize"] is None:
        return next((each for each in held if type(each) is dict and each is not vars(function)), {})
    count = function.cache_info().currsize
    links = held[1 : 1 + 3 * count]  # after its class: the key, the result and the class of each link
    return dict(zip(links[::3], links[1::3], strict=True))
