"""Says which of Python's functions and classes each part of the library stands for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

_Code = TypeVar("_Code", bound=Callable[..., Any])

REPLACEMENTS: dict[Any, Any] = {}
"""What is called instead of one of Python's functions or classes."""

METHODS: dict[type, type] = {}
"""Where the methods are of a type that the compiler lays out itself, such as list, tuple or range."""

ORIGINALS: dict[type, type] = {}
"""What `isinstance` and `type` take a class of the library for."""

CONVERSIONS: dict[type, Callable[[Any], Any]] = {}
"""For a value that comes from Python, by its class or a base: the `StandIn`, or other value, to use."""

FRESH: set[Any] = set()
ALL_OR_NOTHING: set[Any] = set()

BOARD_CHECKS: list[Callable[[Any, list[str], list[str]], None]] = []
"""Each is given a board bound for compiled code, with the attributes that change and the others in use."""


class StandIn:
    """An instance of a class of the library, as the values of its stored fields."""

    def __init__(self, kind: type, **fields: Any) -> None:
        self.kind, self.fields = kind, fields
        self.code: str | None = None
        """For an array: the `struct` code in which a board may keep the ints of its first field, a list."""
        self.as_constant: Callable[[], dict[str, Any]] = dict
        """Further fields, which only a constant is given."""


def replaces(*originals: Any) -> Callable[[_Code], _Code]:
    def register(code: _Code) -> _Code:
        REPLACEMENTS.update(dict.fromkeys(originals, code))
        if isinstance(code, type) and isinstance(originals[0], type):
            ORIGINALS[code] = originals[0]
        return code

    return register


def methods_of(original: type) -> Callable[[type], type]:
    def register(methods: type) -> type:
        METHODS[original] = methods
        return methods

    return register


def converts(*originals: type) -> Callable[[_Code], _Code]:
    """For a function that runs interpreted, when a constant, a board or a move is given to compiled code."""

    def register(conversion: _Code) -> _Code:
        CONVERSIONS.update(dict.fromkeys(originals, conversion))
        return conversion

    return register


def fresh(function: _Code) -> _Code:
    """For a function that returns a new container. It is compiled for each call, with types of its own."""
    FRESH.add(function)
    return function


def all_or_nothing(function: _Code) -> _Code:
    """For a function that an exception would leave in another state than Python's. None can be caught."""
    ALL_OR_NOTHING.add(function)
    return function
