"""Names for a plain game's moves, from which workers make the same key for the same path.

Two workers must never give one name to different moves of a position. If they give two names to one move,
each only searches below it for itself.
"""

from __future__ import annotations

import functools
import marshal
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from types import FunctionType
from typing import Any

from parsearch.reflection.form import form_of
from parsearch.reflection.parts import parts_of
from parsearch.reflection.value_kinds import state_of

ObjectNames = Callable[[], Mapping[int, str]]
"""Gives, by `id`, a name for each object that every worker of the job has a counterpart of."""

_FEW_MOVES = 256


class MoveNames:
    """For one job."""

    def __init__(self, root_moves: Sequence[Any], object_names: ObjectNames) -> None:
        self._root_moves, self._object_names = root_moves, functools.cache(object_names)

    @functools.cached_property
    def _root_places(self) -> dict[int, int]:
        return {id(move): place for place, move in reversed(list(enumerate(self._root_moves)))}

    def of_root_move(self, move: Any) -> bytes:
        return b"%d" % self._root_places[id(move)]

    def read(self, move: Any) -> tuple[bytes, list[object]]:
        """What can be seen of a move, and those of its parts that may have look-alikes all the same."""
        data, known = form_of(move).encode(), self._object_names()
        parts = [part for part in parts_of(move) if type(part) not in (tuple, list, dict, set, frozenset)]
        anonymous = [part for part in parts if id(part) not in known and _has_identity(part)]
        return data + repr([known.get(id(part)) for part in parts]).encode(), anonymous

    def is_evident(self, part: object) -> bool:
        """Whether `read` tells `part` from everything else."""
        if isinstance(part, tuple):
            return all(map(self.is_evident, part))
        return _is_value(part) or isinstance(part, Enum) or id(part) in self._object_names()


class Siblings:
    """The moves of one position. A move that has a look-alike among them gets a name that matches none."""

    def __init__(self, names: MoveNames, moves: Sequence[Any], is_complete: bool, may_change: bool) -> None:
        """With `may_change`, a move that has been played may hold what it takes to undo it."""
        self._names, self._moves = names, moves
        self._is_complete, self._may_change = is_complete, may_change

    def name_of(self, move: Any) -> bytes:
        name, anonymous = self._names.read(move)
        has_address = b" at 0x" in name  # of a part that cannot be read; another may take the address over
        if has_address or (self._may_change and self._could_hide_a_twin(move, anonymous)):
            is_unique = False
        elif anonymous:
            is_unique = self._is_complete and self._counts[name] <= 1
        else:
            is_unique = self._equals_no_other(move) or self._counts[name] <= 1
        return name if is_unique else os.urandom(16)

    def _could_hide_a_twin(self, move: Any, anonymous: list[object]) -> bool:
        """Once changed, a move no longer looks like its twin. So all that it holds must be evident."""
        if isinstance(move, tuple) or getattr(getattr(move, "__dataclass_params__", None), "frozen", False):
            return bool(anonymous)
        if isinstance(move, list | dict):
            return not self._names.is_evident(tuple(move.values() if isinstance(move, dict) else move))
        return not self._names.is_evident(move) and not self._names.is_evident(tuple(state_of(move).values()))

    def _equals_no_other(self, move: Any) -> bool:
        """A shortcut: comparing with a few is far quicker than reading them all once."""
        try:
            return len(self._moves) <= _FEW_MOVES and self._moves.count(move) <= 1
        except Exception:  # arrays have no truth value
            return False

    @functools.cached_property
    def _counts(self) -> Counter[bytes]:
        return Counter(self._names.read(move)[0] for move in self._moves)


def name_of_value(move: Any) -> bytes | None:
    """The name of a move that is a number, a text or a tuple of those, and so is all that it shows."""
    return marshal.dumps(move, 2) if _is_value(move) else None  # later versions note which parts are shared


def _is_value(move: Any) -> bool:
    kind = type(move)
    return all(map(_is_value, move)) if kind is tuple else move is None or kind in (int, str, bool, float)


def _has_identity(part: object) -> bool:
    if isinstance(part, type | FunctionType):
        return "<" in part.__qualname__  # or its name is its own
    return type(part).__eq__ is object.__eq__
