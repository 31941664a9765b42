"""How the compiler sees a Python value: as a number, a tuple, a list, an object or a label.

A *label* is a value that compiled code never makes or changes, and so knows by a number: None, a text, a
member of an enum, a class, a function, or an object that the game's code names.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import importlib
import inspect
import numbers
import operator
import pkgutil
import sys
from collections.abc import Container, Iterable, Iterator, Mapping
from enum import Enum
from typing import Any

from parsearch.board.compiled import compiled_fields
from parsearch.board.fields import Field, Role, read_fields
from parsearch.board.protocol import Board
from parsearch.compiler import library
from parsearch.compiler.library.registry import CONVERSIONS, StandIn
from parsearch.reflection import constants as named
from parsearch.reflection.constants import records_in_final

NUMBERS = (bool, int, float)
_PYTHON_FRAMES = 5000
_IS_HEAP_TYPE = 1 << 9  # in a class's flags: it was made by a class statement


class Conversions(dict[int, tuple[Any, Any]]):
    """By `id`, so that an array which is met twice has the same cells both times."""

    def __init__(self, keeps_views: bool = False) -> None:
        self.keeps_views = keeps_views  # for what never changes; a copy of a board has no views


class ViewStandIn(StandIn):
    """An array whose items do not lie side by side, which decides how NumPy rounds their sum."""

    as_view: StandIn
    is_layout_known = True
    """Whether compiled code lays out what is made from it as NumPy does."""


class Marker(Enum):
    UNBOUND = "what a variable or field holds before it is assigned"
    NULL = "fills a place on the stack"


def load_library() -> None:
    _load_library(with_numpy="numpy" in sys.modules)


@functools.cache
def _load_library(with_numpy: bool) -> None:
    for module in pkgutil.iter_modules(library.__path__):
        if with_numpy or not module.ispkg:
            importlib.import_module(f"{library.__name__}.{module.name}")


def converted(value: Any, earlier: Conversions | None = None) -> Any:
    """The library's form of a set, a dict, an array and the like. Anything else stays as it is."""
    kind = type(value)
    if kind in (*NUMBERS, str, tuple, list, StandIn, ViewStandIn) or value is None or isinstance(value, Enum):
        return value
    if earlier is not None:
        if id(value) not in earlier:
            earlier[id(value)] = value, converted(value)
        form = earlier[id(value)][1]
        return form.as_view if earlier.keeps_views and isinstance(form, ViewStandIn) else form
    load_library()
    # A subclass that the author wrote may behave otherwise than its base.
    bases = kind.__mro__ if kind.__module__.startswith(("numpy", "parsearch.board")) else (kind,)
    conversion = next((CONVERSIONS[base] for base in bases if base in CONVERSIONS), None)
    return conversion(value) if conversion else value


def field_names(kind: Any) -> tuple[str, ...] | None:
    """For a class whose instances are values, like tuples: a named tuple or a frozen dataclass."""
    if not isinstance(kind, type):
        return None
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return tuple(kind._fields)
    if dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        is_value = kind.__dataclass_params__.eq or is_from_library(kind)  # type: ignore[attr-defined]
        return tuple(field.name for field in dataclasses.fields(kind)) if is_value else None
    return ("start", "stop", "step") if kind in (range, slice) else None


def class_of(value: Any) -> type:
    return value.kind if isinstance(value, StandIn) else type(value)


def items_of(value: Any) -> tuple[Any, ...] | None:
    """The parts of a tuple or of another value that is kept like one."""
    if type(value) is tuple:
        return value
    names = field_names(class_of(value))
    if names is None:
        return None
    return tuple(value.fields[name] if isinstance(value, StandIn) else getattr(value, name) for name in names)


def attributes(value: Any) -> dict[str, Any]:
    if isinstance(value, StandIn):
        return value.fields
    state: Any = object.__getstate__(value) or {}
    return {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else state


def is_from_library(kind: Any) -> bool:
    return isinstance(kind, type) and kind.__module__.startswith(library.__name__)


def is_plain_class(kind: type) -> bool:
    """Whether its instances are no more than their attributes."""
    is_written_in_python = all(base.__flags__ & _IS_HEAP_TYPE for base in kind.__mro__[:-1])
    is_pythons_own = kind.__module__.partition(".")[0] in sys.stdlib_module_names - {"__main__"}
    return kind is object or (is_written_in_python and not is_pythons_own and not issubclass(kind, Enum))


def is_kind_of_text(kind: type) -> bool:
    """Whether it is a subclass of `str` that only adds methods, so that equal instances are one label."""
    return (
        issubclass(kind, str)
        and kind is not str
        and kind.__new__ is str.__new__
        and kind.__init__ is object.__init__
    )


def is_label(value: Any, constants: Container[int] | None) -> bool:
    """Of a converted value. `constants` has the `id` of each that the code names, or is None for all."""
    kind = type(value)
    if kind in (*NUMBERS, tuple, list, StandIn, ViewStandIn) or field_names(kind) is not None:
        return False
    return constants is None or id(value) in constants or not is_plain_class(kind)


def annotations_of(game: type[Board]) -> dict[str, Field]:
    fields = compiled_fields(game)
    return {field.name: field for field in read_fields(game)} if fields is None else fields


def final_values(board: Board) -> list[Any]:
    fields = annotations_of(type(board)).values()
    return [value_at(board, field.name) for field in fields if field.role is Role.CONSTANT]


def constants_of(board: Board) -> Mapping[int, object]:
    """The objects that are labels even where a board holds them, by `id`."""
    in_finals = {id(record): record for value in final_values(board) for record in records_in_final(value)}
    in_code = named.constants_of(type(board)).by_id()
    return {**in_code, **in_finals} if in_finals else in_code


def array_class_at(board: Board, path: str, earlier: Conversions | None = None) -> type | None:
    """For a path with a dot: the class of the array that it is a part of."""
    name, dot, _ = path.partition(".")
    return class_of(converted(value_at(board, name), earlier)) if dot else None


def value_at(board: Board, path: str, as_ints: bool = False, earlier: Conversions | None = None) -> Any:
    """An attribute of the board, or with a dot in `path` a part of the library's form of one."""
    name, _, part = path.partition(".")
    value = attributes(board).get(name, Marker.UNBOUND)
    if value is Marker.UNBOUND:
        value = inspect.getattr_static(type(board), name, value)
        value = Marker.UNBOUND if hasattr(type(value), "__get__") else value
    if part:
        array = converted(value, earlier)
        return array.fields.get(part, Marker.UNBOUND) if isinstance(array, StandIn) else Marker.UNBOUND
    return _as_ints(value) if as_ints else value


def are_ints(items: Iterable[Any]) -> bool:
    """False if there are none."""
    return set(map(type, items)) == {int}


def _as_ints(value: Any) -> Any:
    """An annotation such as Int8 takes a bool, or a member of an IntEnum, for its number."""
    if type(value) is list and not are_ints(value):
        items = list(map(_as_ints, value))
        return value if all(map(operator.is_, items, value)) else items
    return int(value) if type(value) is not int and isinstance(value, numbers.Integral) else value


@contextlib.contextmanager
def deep_recursion() -> Iterator[None]:
    """Each of a game's nested calls, or of its nested objects, takes many of the compiler's frames."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(usual + _PYTHON_FRAMES)
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)
