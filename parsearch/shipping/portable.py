"""Moves on their way back from a worker. Unpickling a game's own class there would overwrite its methods."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from parsearch.board.notation import has_address
from parsearch.board.protocol import Board
from parsearch.reflection.form import form_of


class MoveName(NamedTuple):
    """A move by its name, and by its place among the legal moves in case several have that name."""

    place: int
    name: str


class PortableLine(tuple[Any, ...]):
    """Its class tells it from the words of a compiled line."""


def to_portable(board: Board, first: Any, replies: Sequence[Any]) -> PortableLine:
    """The `replies` to the move `first`: as they are if made of built-in values, else by name."""
    if all(map(is_built_in, replies)):
        return PortableLine(replies)
    board = board.clone()
    board.play(first)
    pv = []
    for move in replies:
        legal = list(board.legal_moves())
        name = _name(board, move)
        places = [place for place, other in enumerate(legal) if other is move or (other == move) is True]
        places = places or [place for place, other in enumerate(legal) if _name(board, other) == name]
        if not places:
            break
        pv.append(MoveName(places[0], _name(board, legal[places[0]])))
        board.play(legal[places[0]])
    return PortableLine(pv)


def from_portable(board: Board, first: Any, replies: Sequence[Any]) -> tuple[Any, ...]:
    """The whole line from `first` on, as moves of this process. It ends at a move that cannot be found."""
    if not replies or not isinstance(replies[0], MoveName):
        return (first, *replies)
    board, pv = board.clone(), [first]
    for reply in replies:
        board.play(pv[-1])
        legal = list(board.legal_moves()) if board.outcome() is None else []
        places = [place for place, move in enumerate(legal) if _name(board, move) == reply.name]
        if not places:
            break
        pv.append(legal[reply.place if reply.place in places else places[0]])
    return tuple(pv)


def is_built_in(value: Any) -> bool:
    if type(value) in (tuple, list, set, frozenset):
        return all(map(is_built_in, value))
    if type(value) is dict:
        return all(map(is_built_in, value.items()))
    return value is None or type(value) in (int, str, float, bool, bytes)


def _name(board: Board, move: Any) -> str:
    text = board.format_move(move)
    return form_of(move) if has_address(text) else text
