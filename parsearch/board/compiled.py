"""The `@compiled` decorator. It only reads the class: the first search does the compiling."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from parsearch.board.fields import Field, Role, read_fields
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import HISTORY
from parsearch.errors import GameError
from parsearch.reflection.constants import constants_of, records_in_final
from parsearch.reflection.copying import make_copier
from parsearch.reflection.fingerprint import COMPILED_MARK
from parsearch.reflection.form import Form, LooseForm, is_code
from parsearch.reflection.loose_hash import loose_hash
from parsearch.reflection.value_kinds import per_class, state_of

Game = TypeVar("Game", bound=type[Board])


def compiled(game: Game) -> Game:
    """Search this board as machine code.

    `clone`, equality and the hash are derived from the attributes, unless the class defines them. The class
    still works as plain Python.
    """
    if not (isinstance(game, type) and issubclass(game, Board)):
        raise GameError("@compiled goes on a class that derives from parsearch.Board")
    setattr(game, COMPILED_MARK, {field.name: field for field in read_fields(game)})
    for name, derived in (("clone", _clone), ("__eq__", _equals), ("__hash__", _hash)):
        if not defines(game, name) or _is_from_dataclass(getattr(game, name)):
            setattr(game, name, derived)
    return game


def compiled_fields(game: type[Board]) -> dict[str, Field] | None:
    """The fields of a class that carries the decorator itself. An undecorated subclass runs plain."""
    fields: dict[str, Field] | None = vars(game).get(COMPILED_MARK)
    return fields


def is_supplied(method: object) -> bool:
    """Whether this `clone`, `__eq__` or `__hash__` is one that the decorator supplied."""
    function = getattr(method, "__func__", method)
    return function is _clone or function is _equals or function is _hash


def _is_from_dataclass(method: Any) -> bool:
    """Its `==` would compare Derived fields too, and fail on NumPy arrays."""
    return inspect.isfunction(method) and "__create_fn__" in method.__code__.co_qualname


class _Roles(NamedTuple):
    final: tuple[str, ...]
    cached: frozenset[str]
    """The cached properties, which a board may or may not have worked out yet."""
    not_compared: frozenset[str]
    copy: Callable[[Board], Board]


@per_class
def _roles(game: type) -> _Roles:
    fields: dict[str, Field] = getattr(game, COMPILED_MARK)
    final = tuple(name for name, field in fields.items() if field.role is Role.CONSTANT)
    apart = frozenset({HISTORY, *(name for name, field in fields.items() if field.role is not Role.STATE)})
    members = {name: member for base in reversed(game.__mro__) for name, member in vars(base).items()}
    cached = {name for name, member in members.items() if isinstance(member, functools.cached_property)}
    hook = getattr(members.get("__deepcopy__"), "__code__", None)
    calls_back = hook is not None and "clone" in hook.co_names
    of_numbers = [name for name, field in fields.items() if field.is_array and field.is_explicit]
    copy = make_copier(game, final, of_numbers, use_hooks=not calls_back)
    return _Roles(final, frozenset(cached - apart), apart, copy)


def final_fields(game: type[Board]) -> tuple[str, ...]:
    return _roles(game).final if hasattr(game, COMPILED_MARK) else ()


def names_not_compared(game: type[Board]) -> frozenset[str]:
    return _roles(game).not_compared


def form_of_position(board: Board, form: Form) -> str:
    """Without what is `Derived` or `Final`. The instances in the latter are known by their places."""
    roles = _roles(type(board))
    for name in roles.final:
        form.know(records_in_final(getattr(board, name, None)))
    state = dict(state_of(board))
    for name in roles.not_compared:
        state.pop(name, None)
    return form.of_attributes(state)


def _clone(board: Board) -> Board:
    return _roles(type(board)).copy(board)


def _equals(board: Board, other: Any) -> bool:
    if type(board) is not type(other):
        return False
    final, cached, left_out, _ = _roles(type(board))
    ours, theirs = state_of(board), state_of(other)
    for name in ours.keys() & theirs.keys() - left_out:  # most boards differ in a number
        if type(ours[name]) is int and type(theirs[name]) is int and ours[name] != theirs[name]:
            return False
    for name in final:
        first, second = getattr(board, name, None), getattr(other, name, None)
        if first is not second and _loose_form(board).of(first) != _loose_form(other).of(second):
            return False
    if one_sided := cached & (ours.keys() ^ theirs.keys()):
        board, other = _clone(board), _clone(other)  # a value that is cached too soon could go stale
        for name in one_sided:
            getattr(board, name), getattr(other, name)
    return form_of_position(board, _loose_form(board)) == form_of_position(other, _loose_form(other))


def _hash(board: Board) -> int:
    roles = _roles(type(board))
    return loose_hash(board, roles.not_compared | roles.cached)


def _loose_form(board: Board) -> Form:
    """Code and constants count by their identity."""
    constants = constants_of(type(board))
    return LooseForm(
        board, lambda value: f"{id(value)}" if is_code(value) or id(value) in constants else None
    )
