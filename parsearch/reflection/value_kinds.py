"""The kinds of value that a board may hold, as copying and comparing must tell them apart."""

from __future__ import annotations

import copy
import copyreg
import functools
import itertools
from collections.abc import Callable, Collection
from enum import Enum
from types import CodeType, MemberDescriptorType
from typing import Any, TypeVar

_T = TypeVar("_T")

_BUILT_IN_ATOMS = (
    *(int, float, complex, bool, str, bytes, range, type(None), type(...)),
    *(type, CodeType),
)
_CONTAINERS = frozenset({list, tuple, set, frozenset, dict})
_MOST_ATOMS = 1024
_COPY_HOOKS = (
    *("__deepcopy__", "__reduce_ex__", "__reduce__", "__getstate__", "__setstate__"),
    *("__getnewargs__", "__getnewargs_ex__", "__getattr__"),
)

ATOMS: set[type] = set(_BUILT_IN_ATOMS)
"""Types whose values are their own copies. `is_atom` adds enums and NumPy's numbers as it meets them."""

are_atoms = ATOMS.issuperset
are_lists = frozenset({list}).issuperset
cells_of = itertools.chain.from_iterable


def per_class(function: Callable[[type], _T]) -> Callable[[type], _T]:
    """Remember the answer for each class."""
    return functools.lru_cache(maxsize=1024)(function)


def is_atom(value: Any) -> bool:
    kind = type(value)
    if kind in ATOMS:
        return True
    if kind in _CONTAINERS:
        return False
    is_member = isinstance(value, Enum) and copy.deepcopy(value) is value
    is_number = kind.__module__ == "numpy" and any(
        base.__name__ in ("number", "bool", "bool_", "character") for base in kind.__mro__
    )
    if not (is_member or is_number or isinstance(value, type)):
        return False
    if len(ATOMS) >= _MOST_ATOMS:  # classes that are made again and again must not pile up
        ATOMS.intersection_update(_BUILT_IN_ATOMS)
    ATOMS.add(kind)
    return True


def are_values(items: Collection[Any]) -> bool:
    """Whether each item is an atom or a tuple of atoms."""
    if are_atoms(map(type, items)):
        return True
    for item in items:
        if type(item) is tuple:
            if not (are_atoms(map(type, item)) or all(map(is_atom, item))):
                return False
        elif not is_atom(item):
            return False
    return True


def is_array(kind: type) -> bool:
    """NumPy's, which a game without one should not have to import."""
    return kind.__name__ == "ndarray" and kind.__module__ == "numpy"


@per_class
def is_cell_array(kind: type) -> bool:
    """A `HashableArray`."""
    return any(
        base.__module__ == "parsearch.board.hashable_array" and hasattr(base, "clone")
        for base in kind.__mro__
    )


def is_frozen(kind: type) -> bool:
    return getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)


def is_named_tuple(kind: type) -> bool:
    hooks = set(_COPY_HOOKS) - {"__getnewargs__"}
    return issubclass(kind, tuple) and hasattr(kind, "_fields") and not _customises_copying(kind, hooks)


@per_class
def is_record(kind: type) -> bool:
    """Whether an instance is no more than its attributes."""
    is_written_in_python = 1 << 9  # a heap type
    is_immutable = 1 << 8
    return not _overrides(kind, "__new__") and all(
        base.__flags__ & (is_written_in_python | is_immutable) == is_written_in_python
        for base in kind.__mro__[:-1]
    )


def has_copy_hooks(kind: type) -> bool:
    """Whether `deepcopy` would run code of the class's own."""
    setters = ("__setattr__",) if slots_of(kind) else ()
    return _customises_copying(kind, (*_COPY_HOOKS, "__getattribute__", *setters))


def _customises_copying(kind: type, hooks: Collection[str]) -> bool:
    return kind in copyreg.dispatch_table or any(_overrides(kind, name) for name in hooks)


def _overrides(kind: type, method: str) -> bool:
    return getattr(kind, method, None) is not getattr(object, method, None)


@per_class
def slots_of(kind: type) -> dict[str, MemberDescriptorType]:
    return {
        name: member
        for base in reversed(kind.__mro__)
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType)
    }


def state_of(record: object) -> dict[str, Any]:
    """The attributes in its dict and in its slots. The caller must not change the result."""
    kind: type = type(record)
    state: dict[str, Any] = record.__dict__ if kind.__dictoffset__ else {}
    if slots := slots_of(kind):
        state = dict(state)
        for name, slot in slots.items():
            try:
                state[name] = slot.__get__(record)
            except AttributeError:  # not set
                continue
    return state
