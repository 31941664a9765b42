"""A board class for each wrapped game.

The engine tells games apart by their classes, and sends workers whatever code a class refers to. With the
wrapped game's class and functions on a class of their own, both happen as for any other game.
"""

from __future__ import annotations

import functools
from collections.abc import Hashable
from typing import Any, TypeVar

from parsearch.board.protocol import Board

ADAPTED_MODULE = "parsearch_adapted"  # nobody can import it, so its classes travel by value

Base = TypeVar("Base", bound=Board)


class _Member:
    """Lets a value that has no hash, such as a callable dataclass, be part of a cache's key."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self._key = value if isinstance(value, Hashable) else id(value)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Member) and self._key == other._key


def board_class(base: type[Base], name: str, **members: Any) -> type[Base]:
    """A subclass of `base` with these class attributes: the same one every time, so that tables are kept."""
    return _subclass(base, name, **{key: _Member(value) for key, value in members.items()})  # type: ignore[arg-type]


@functools.lru_cache(maxsize=64)
def _subclass(base: type, name: str, **members: _Member) -> type[Any]:
    values = {key: member.value for key, member in members.items()}
    functions = {key: staticmethod(value) for key, value in values.items() if callable(value)}
    return type(name, (base,), {**values, **functions, "__module__": ADAPTED_MODULE})
