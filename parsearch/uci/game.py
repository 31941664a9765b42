"""The `position` command: the game as the GUI has it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Sequence
from typing import Any

from parsearch.board.protocol import Board
from parsearch.errors import InputError

NewBoard = Callable[[], Board]
"""Makes a chess board, which must have a `fen()` method too."""

# After a FEN's four fields, the board would pass this over as an operation of EPD, and the moves with it.
_MISSPELT_MOVES = re.compile(r"(?:\d+ ){0,2}([a-z]{3,})(?: [a-h][1-8][a-h][1-8][nbrq]?)+")


class Game:
    """A GUI sends the whole game before every move, so the positions that it has sent before are kept."""

    def __init__(self, new_board: NewBoard) -> None:
        self._new_board = new_board
        self._start: list[str] = []
        self._moves: list[str] = []
        self._boards = [new_board()]
        self._is_known = True

    def forget(self) -> None:
        """There is no position until the next `set`."""
        self._is_known = False

    def set(self, words: Sequence[str]) -> None:
        """Obey the words after `position`. After an `InputError` there is no position."""
        self.forget()
        lowered = [word.lower() for word in words]
        split = lowered.index("moves") if "moves" in lowered else len(words)
        if lowered[:split] != ["startpos"] and (lowered[:1] != ["fen"] or split < 2):
            raise InputError(
                "write: position startpos, or position fen FEN; then moves and the moves, if any"
            )
        if misspelt := _MISSPELT_MOVES.fullmatch(" ".join(lowered[5:split])):
            raise InputError(f"write 'moves' between the FEN and the moves, not {misspelt[1]!r:.40}")
        start, moves = list(words[:split]), words[split + 1 :]
        if start != self._start:
            self._boards, self._start, self._moves = [self._read(start)], start, []
        pairs = enumerate(zip(self._moves, moves, strict=False))
        kept = next((ply for ply, (old, new) in pairs if old != new), min(len(self._moves), len(moves)))
        del self._moves[kept:], self._boards[kept + 1 :]
        for text in moves[kept:]:
            board = self._boards[-1].clone()
            try:
                board.play(board.parse_move(text))
            except InputError as error:
                raise InputError(f"move {len(self._boards)}: {error}") from None
            self._moves.append(text)
            self._boards.append(board)
        self._is_known = True

    def board_to_search(self) -> Board | None:
        """Draws by repetition and by fifty moves must be claimed; if the GUI plays on, so does the engine."""
        if not self._is_known:
            return None
        board: Any = self._boards[-1]
        if board.outcome() != 0:
            return self._boards[-1]
        fields = board.fen().split()
        with contextlib.suppress(InputError):  # the clock may have passed the most that a FEN can say
            if (without_history := self._read(fields[:5])).outcome() is None:
                return without_history
        return self._read(fields[:4])

    def _read(self, words: Sequence[str]) -> Board:
        board = self._new_board()
        board.read_position(" ".join(words))
        return board
