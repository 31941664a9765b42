"""The annotations of a compiled board's fields, and what they mean."""

from __future__ import annotations

import inspect
import linecache
import re
import typing
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any, ClassVar, Final, TypeAlias, TypeVar

from parsearch.board.hashable_array import HashableArray
from parsearch.errors import GameError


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


@dataclass(frozen=True)
class Field:
    name: str
    role: Role
    code: str | None = None
    """The storage of the number or of each cell; None where the value itself tells, as a NumPy array does."""
    is_array: bool = False


def read_fields(game: type) -> tuple[Field, ...]:
    """The fields that `game` and its bases annotate."""
    try:
        hints = typing.get_type_hints(game, include_extras=True)
    except (NameError, AttributeError, TypeError) as error:
        raise GameError(
            f"{place_of(game)}: {game.__name__} has an annotation that cannot be read ({error}); "
            "import what it names at the top of the file"
        ) from None
    return tuple(
        _read_field(game, name, hint)
        for name, hint in hints.items()
        if ClassVar not in (hint, typing.get_origin(hint))
    )


def _read_field(game: type, name: str, hint: Any) -> Field:
    if Final in (hint, typing.get_origin(hint)):
        return Field(name, Role.CONSTANT)
    role, code, is_array = Role.STATE, None, False
    inner = hint
    while True:
        origin, arguments = typing.get_origin(inner) or inner, typing.get_args(inner)
        if origin is Annotated:
            role = Role.DERIVED if Role.DERIVED in arguments else role
            code = next((mark.code for mark in arguments if isinstance(mark, Storage)), code)
            inner = arguments[0]
        elif origin in (int, bool) or (isinstance(origin, type) and issubclass(origin, int)):
            return Field(name, role, code or ("?" if origin is bool else "q"), is_array)
        elif origin in (list, HashableArray):
            is_array = True
            inner = arguments[0] if arguments else int if origin is list else Int8
        elif origin is bytearray or getattr(origin, "__name__", "") in ("ndarray", "NDArray", "array"):
            return Field(name, role, None, is_array=True)
        else:
            raise GameError(
                f"{place_of(game, name)}: the field {game.__name__}.{name} cannot be compiled as "
                f"{_name(hint)}; use int, bool, list[int], a NumPy array of ints or HashableArray, "
                "or Final if it never changes"
            )


def _name(hint: Any) -> str:
    return hint.__name__ if isinstance(hint, type) else str(hint)


def place_of(game: type, field: str = "") -> str:
    """The file and line of a field's annotation, or else of the class."""
    owner = next((base for base in game.__mro__[:-2] if field in inspect.get_annotations(base)), game)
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
