"""The `@compiled` decorator. It only reads the class: the first search does the compiling."""

from __future__ import annotations

import copy
import inspect
from typing import Any, TypeVar

from parsearch.board.fields import Field, Role, place_of, read_fields
from parsearch.board.hashable_array import HashableArray
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import HISTORY
from parsearch.errors import GameError

Game = TypeVar("Game", bound=type[Board])

_FIELDS = "_compiled_fields"


def compiled(game: Game) -> Game:
    """Search this board as machine code. Its fields must be annotated, and its moves must be ints.

    `clone`, equality and the hash are derived from the fields, unless the class defines them. The class
    still works as plain Python.
    """
    if not (isinstance(game, type) and issubclass(game, Board)):
        raise GameError("@compiled goes on a class that derives from parsearch.Board")
    if not game.__dictoffset__:
        raise GameError(f"{place_of(game)}: a compiled board cannot have __slots__; remove them")
    setattr(game, _FIELDS, {field.name: field for field in read_fields(game)})
    for name, derived in (("clone", _clone), ("__eq__", _equals), ("__hash__", _hash)):
        if not defines(game, name) or _is_from_dataclass(getattr(game, name)):
            setattr(game, name, derived)
    return game


def compiled_fields(game: type[Board]) -> dict[str, Field] | None:
    """The fields of a class that carries the decorator itself. An undecorated subclass runs plain."""
    fields: dict[str, Field] | None = vars(game).get(_FIELDS)
    return fields


def _is_from_dataclass(method: Any) -> bool:
    """Its `==` would compare Derived fields too, and fail on NumPy arrays."""
    return inspect.isfunction(method) and "__create_fn__" in method.__code__.co_qualname


def _clone(board: Board) -> Board:
    fields = getattr(board, _FIELDS)
    twin = object.__new__(type(board))
    state = vars(twin)
    state.update(vars(board))
    for name, value in state.items():
        if type(value) is int:
            continue
        if name not in fields:
            state[name] = copy.deepcopy(value)
        elif fields[name].is_array:
            nested = type(value) is list and value and type(value[0]) is list
            state[name] = [row.copy() for row in value] if nested else copy.copy(value)
    return twin


def _equals(board: Board, other: object) -> bool:
    if type(board) is not type(other):
        return False
    fields, ours, theirs = getattr(board, _FIELDS), vars(board), vars(other)
    if ours.keys() != theirs.keys():  # one of them still has the class's default
        names = ours.keys() | theirs.keys()
        ours, theirs = ({name: getattr(each, name, None) for name in names} for each in (board, other))
    for name, value in ours.items():
        twin = theirs[name]
        if value is twin or name == HISTORY or (name in fields and fields[name].role is Role.DERIVED):
            continue
        if (_frozen(value) != _frozen(twin)) if hasattr(value, "dtype") else value != twin:
            return False
    return True


def _hash(board: Board) -> int:
    fields = getattr(board, _FIELDS).values()
    return hash(tuple(_frozen(getattr(board, field.name)) for field in fields if field.role is Role.STATE))


def _frozen(value: Any) -> Any:
    if isinstance(value, int | HashableArray):
        return value
    if hasattr(value, "tolist"):
        return _frozen(value.tolist())
    if isinstance(value, list | bytearray):
        return tuple(map(_frozen, value)) if value and isinstance(value[0], list) else tuple(value)
    return value
