"""Refuses a board whose copy would not go on as the board itself does."""

from __future__ import annotations

import itertools
import sys
import weakref
from collections.abc import Sequence
from types import FunctionType
from typing import Any

from parsearch.board.compiled import compiled_fields, is_supplied
from parsearch.board.fields import derived_fields
from parsearch.board.protocol import Board
from parsearch.board.repetition import History, without_history
from parsearch.errors import GameError
from parsearch.identity.behaviour import random_positions, trace
from parsearch.identity.shared_state import place_of_code, refuse_shared_state
from parsearch.reflection.constants import constants_of
from parsearch.reflection.copying import default_copier
from parsearch.reflection.form import form_of
from parsearch.reflection.parts import is_tied_to, parts_of
from parsearch.reflection.value_kinds import is_array, state_of
from parsearch.reflection.walk import Fingerprint

_PLIES, _SECONDS = range(20, 300), 0.01
_PLIES_FROM_A_REPETITION = range(20)

_indifferent_to_order: weakref.WeakSet[Fingerprint] = weakref.WeakSet()


def check_copy(board: Board, twin: Board, *, is_compiled: bool) -> None:
    """`board` is the caller's own."""
    game, parts = type(board), parts_of(_beyond_numbers(board) if is_compiled else board, _is_history)
    if board.repetition is not None:
        _check_equality(board, twin, parts, is_compiled)
    tied = [part for part in parts if type(part) is FunctionType and is_tied_to(part, board)]
    if tied and is_compiled:  # which takes a function for a constant
        raise GameError(
            f"{place_of_code(tied[0])}: this function holds its {game.__name__} or a part of it, which "
            "cannot be compiled; make it a method, or run it plain"
        )
    if is_compiled:  # the compiler sees to the rest
        return
    kept = set(map(id, parts_of(twin, _is_history, indirect=True)))
    shared = [function for function in tied if id(function) in kept]
    if (shared or id(board) in kept) and _is_copied_wrongly(board):
        raise GameError(
            f"{place_of_code(shared[0] if shared else game.clone)}: a copy of a {game.__name__} reads the "
            "original, through a lambda, a bound method or the like; make it a method, or delete clone()"
        )
    if name := _separated_view(board, twin):
        raise GameError(
            f"{place_of_code(game.play)}: a move changes {game.__name__}.{name}, which shares its cells with "
            "another array, and in a copy does not; make the view a property"
        )


def _beyond_numbers(board: Board) -> list[Any]:
    """Its attributes, without the grids of a declared width. The encoder lets only numbers into those."""
    fields = compiled_fields(type(board)) or {}
    grids = {name for name, field in fields.items() if field.is_array and field.is_explicit}
    return [value for name, value in state_of(board).items() if name not in grids]


def _is_history(part: object) -> bool:
    return type(part) is History


def _is_copied_wrongly(board: Board) -> bool:
    first = trace(board, _PLIES, _SECONDS)
    return first != trace(board, range(first.plies), copy=default_copier(type(board)))


def _separated_view(board: Board, twin: Board) -> str | None:
    ours, theirs = state_of(board), state_of(twin)
    arrays = [name for name, value in ours.items() if is_array(type(value))]
    for pair in itertools.combinations(arrays, 2):
        shares = sys.modules["numpy"].shares_memory
        if shares(*map(ours.get, pair)) and not shares(*map(theirs.get, pair)):
            for later, name in ((x, name) for x in _random_positions(board) for name in pair):
                if form_of(getattr(later, name)) != form_of(ours[name]):
                    return name
    return None


def _random_positions(board: Board) -> itertools.islice[Board]:
    refuse_shared_state(board)
    return itertools.islice(random_positions(board), _PLIES.stop)


def _check_equality(board: Board, twin: Board, parts: Sequence[Any], is_compiled: bool) -> None:
    game = type(board)
    if not is_compiled and without_history(twin) != without_history(board):
        raise GameError(
            f"a copy of {game.__name__} does not equal it, so no repetition would be seen; compare the "
            "values of its fields in __eq__"
        )
    walk, has_dict = constants_of(game).walk, any(isinstance(part, dict) for part in parts)
    if is_supplied(game.__eq__) and has_dict and walk not in _indifferent_to_order:
        if _plays_by_order(board):
            raise GameError(
                f"{game.__name__} plays by the order of a dict, which equality overlooks, so it would see "
                "false repetitions; use an OrderedDict"
            )
        _indifferent_to_order.add(walk)


def _plays_by_order(board: Board) -> bool:
    """Whether random games come to equal positions that go on differently."""
    seen: dict[Board, Board] = {}
    for position in map(without_history, _random_positions(board)):
        earlier = seen.setdefault(position, position)
        for name in (
            derived_fields(type(board)) & state_of(earlier).keys()
        ):  # a count of plies may end it sooner
            object.__setattr__(position, name, getattr(earlier, name))
        if form_of(earlier) != form_of(position):
            first, other, again = (
                trace(each, _PLIES_FROM_A_REPETITION) for each in (earlier, position, earlier)
            )
            if first != other and first == again:
                return True
    return False
