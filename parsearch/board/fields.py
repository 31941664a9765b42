"""The annotations of a compiled board's fields, and what they mean."""

from __future__ import annotations

import inspect
import linecache
import re
import sys
import typing
from dataclasses import KW_ONLY, InitVar, dataclass
from enum import Enum
from typing import Annotated, Any, ClassVar, Final, TypeAlias, TypeVar

from parsearch.board.hashable_array import HashableArray
from parsearch.reflection.annotations import annotations_of
from parsearch.reflection.value_kinds import per_class


@dataclass(frozen=True)
class Storage:
    """How one number is kept in a compiled board: a format character of the `struct` module."""

    code: str


class Role(Enum):
    STATE = "identifies the position"
    DERIVED = "follows from the other fields"
    CONSTANT = "never changes after __init__"


_T = TypeVar("_T")

Int8: TypeAlias = Annotated[int, Storage("b")]
Int16: TypeAlias = Annotated[int, Storage("h")]
Int32: TypeAlias = Annotated[int, Storage("i")]
UInt64: TypeAlias = Annotated[int, Storage("Q")]
Derived: TypeAlias = Annotated[_T, Role.DERIVED]

_ANY_DERIVED: Any = Annotated[Any, Role.DERIVED]


@dataclass(frozen=True)
class Field:
    name: str
    role: Role
    code: str | None = None
    """The storage of the number or of each cell; None where the value itself tells, as a NumPy array does."""
    is_array: bool = False
    is_explicit: bool = False
    """Whether `code` comes from `Int8`, `Int16`, `Int32` or `UInt64`, rather than from `int` or `bool`."""


def read_fields(game: type) -> tuple[Field, ...]:
    """The fields that `game` and its bases annotate. Any annotation will do: most just say nothing."""
    hints = {
        name: _resolve(hint, base)
        for base in reversed(game.__mro__)
        for name, hint in annotations_of(base).items()
    }
    return tuple(_read_field(name, hint) for name, hint in hints.items() if _is_field(hint))


@per_class
def derived_fields(game: type) -> frozenset[str]:
    return frozenset(field.name for field in read_fields(game) if field.role is Role.DERIVED)


def _resolve(hint: Any, owner: type) -> Any:
    """The annotation without its quotes. Of one that cannot be read, only the role is kept."""
    methods = [member for member in vars(owner).values() if inspect.isfunction(member)]
    # The module may have gone, or never have been one.
    names = {name: value for method in methods[:1] for name, value in method.__globals__.items()}
    names = {**vars(owner), **names, **getattr(sys.modules.get(owner.__module__), "__dict__", {})}
    holder = type("Holder", (), {"__annotations__": {"field": hint}})
    try:
        return typing.get_type_hints(holder, names, names, include_extras=True)["field"]
    except Exception:  # an annotation is any expression
        text = getattr(hint, "__forward_arg__", hint)
    if not isinstance(text, str):
        origin = typing.get_origin(hint)
        is_derived = Role.DERIVED in typing.get_args(hint)
        return origin if origin in (ClassVar, Final) else _ANY_DERIVED if is_derived else Any
    head = text.partition("[")[0].rpartition(".")[2].strip("'\" ")
    roles = {"ClassVar": ClassVar, "InitVar": ClassVar, "Final": Final, "Derived": _ANY_DERIVED}
    return roles.get(head, Any)


def _is_field(hint: Any) -> bool:
    is_marker = hint is KW_ONLY or hint is InitVar or isinstance(hint, InitVar)
    return not is_marker and ClassVar not in (hint, typing.get_origin(hint))


def _read_field(name: str, hint: Any) -> Field:
    if Final in (hint, typing.get_origin(hint)):
        return Field(name, Role.CONSTANT)
    role, code, is_array, is_explicit = Role.STATE, None, False, False
    inner = hint
    while True:
        origin, arguments = typing.get_origin(inner) or inner, typing.get_args(inner)
        if origin is Annotated:
            role = Role.DERIVED if Role.DERIVED in arguments else role
            for mark in arguments:
                if isinstance(mark, Storage):
                    code, is_explicit = mark.code, True
            inner = arguments[0]
        elif origin in (int, bool):
            return Field(name, role, code or ("?" if origin is bool else "q"), is_array, is_explicit)
        elif origin is HashableArray and not arguments:
            return Field(name, role, "b", is_array=True)
        elif origin in (list, HashableArray):
            is_array = True
            inner = arguments[0] if arguments else int
        elif origin is bytearray or getattr(origin, "__name__", "") in ("ndarray", "NDArray", "array"):
            return Field(name, role, None, is_array=True)
        else:
            return Field(name, role)


def place_of(game: type, field: str = "") -> str:
    """The file and line of a field's annotation, or else of the class."""
    owner = next((base for base in game.__mro__[:-2] if field in annotations_of(base)), game)
    # By its methods, which know their file even where the class's module has gone.
    functions = [inspect.unwrap(member) for member in vars(owner).values() if inspect.isfunction(member)]
    codes = [each.__code__ for each in functions if each.__code__.co_qualname.startswith(owner.__qualname__)]
    if not codes:
        return f"in the class {owner.__name__}"
    file, first = codes[0].co_filename, codes[0].co_firstlineno
    for number in range(first, 0, -1):
        if re.match(rf"\s*({re.escape(field)}\s*:|class\s)", linecache.getline(file, number)):
            return f"{file}, line {number}"
    return f"{file}, near line {first}"
