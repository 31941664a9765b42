"""While a tablebase is listed, a plain board travels as its *way*: a word for each move from the root."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from typing import Any

from parsearch.backends.plain.move_names import name_of_value
from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.errors import GameError
from parsearch.reflection.form import form_of

_PLACE_BITS = 24
_REMEMBERED = 1 << 16


class Replays:
    def __init__(self, root: Board, play: Callable[[Board, Any], None]) -> None:
        self._root, self._play = root, play
        self._recent: dict[tuple[int, ...], tuple[Board, list[Any]]] = {}  # with their moves
        self._older: dict[tuple[int, ...], tuple[Board, list[Any]]] = {}

    def board_after(self, way: tuple[int, ...]) -> Board:
        """A copy."""
        known = len(way)
        while known and way[:known] not in self._recent and way[:known] not in self._older:
            known -= 1
        board, moves = self._recent.get(way[:known]) or self._older.get(way[:known]) or (self._root, [])
        for length in range(known, len(way) + 1):
            self._recent[way[:length]] = board, moves
            if length < len(way):
                moves += () if moves else options_of(board)
                move, board = moves[place_of(way[length], moves)], board.clone()
                self._play(board, move)
                moves = []
        if len(self._recent) * (1 + len(way) // 64) > _REMEMBERED:
            self._older, self._recent = self._recent, {}
        return board.clone()


def word_of(move: Any, place: int) -> int:
    """With a digest, since moves that come from a set may have another order in another process."""
    return _digest(move) << _PLACE_BITS | place % (1 << _PLACE_BITS)


def place_of(word: int, moves: Sequence[Any]) -> int:
    digest, usual = divmod(word, 1 << _PLACE_BITS)
    if usual < len(moves) and _digest(moves[usual]) == digest:
        return usual
    for place, move in enumerate(moves):
        if _digest(move) == digest:
            return place
    raise GameError(
        "legal_moves() gave other moves when it was asked again; make it depend on the position alone"
    )


def _digest(move: Any) -> int:
    return zlib.crc32(name_of_value(move) or form_of(move).encode())
