"""Moves on their way back from a worker. Unpickling a game's own class there would overwrite its methods."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from parsearch.board.protocol import Board


class MoveName(NamedTuple):
    """A move by its text, and by its place among the legal moves in case the text is no help."""

    place: int
    text: str


def to_portable(board: Board, first: Any, replies: Sequence[Any]) -> tuple[Any, ...]:
    """The `replies` to the move `first`: as they are if made of built-in values, else by name."""
    if all(map(_is_built_in, replies)):
        return tuple(replies)
    board = board.clone()
    board.play(first)
    names = []
    for move in replies:
        legal = list(board.legal_moves())
        texts = [board.format_move(candidate) for candidate in legal]
        text = board.format_move(move)
        places = [i for i, candidate in enumerate(legal) if candidate == move or texts[i] == text]
        if not places:
            break
        names.append(MoveName(places[0], texts[places[0]]))
        board.play(legal[places[0]])
    return tuple(names)


def from_portable(board: Board, first: Any, replies: Sequence[Any]) -> tuple[Any, ...]:
    """The whole line from `first` on, as moves of this process."""
    if not replies or not isinstance(replies[0], MoveName):
        return (first, *replies)
    board, line = board.clone(), [first]
    for name in replies:
        board.play(line[-1])
        legal = list(board.legal_moves()) if board.outcome() is None else []
        named = [move for move in legal if board.format_move(move) == name.text]
        if not named and name.place >= len(legal):
            break
        line.append(named[0] if len(named) == 1 else legal[name.place])
    return tuple(line)


def _is_built_in(move: Any) -> bool:
    if type(move) in (tuple, list, frozenset):
        return all(map(_is_built_in, move))
    return move is None or type(move) in (int, str, float, bool, bytes)
