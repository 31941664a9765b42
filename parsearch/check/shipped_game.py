"""Checks of what a worker gets: the pickled board of a plain game, or a compiled game's machine code."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from parsearch.backends.native import cache, crosscheck, prepare
from parsearch.board.compiled import compiled_fields
from parsearch.board.protocol import Board
from parsearch.check.subject import Flaw, Position, outcome_of
from parsearch.errors import GameError
from parsearch.search.score import SCORE_LIMIT
from parsearch.shipping.shipper import Shipper


@contextlib.contextmanager
def _refusals_as(kind: str) -> Iterator[None]:
    try:
        yield
    except GameError as error:
        raise Flaw(kind, str(error)) from None


def check_pickling(position: Position) -> None:
    if compiled_fields(type(position.board)) is None:
        with _refusals_as("pickling"):
            Shipper(type(position.board)).pack(position.copy(), position.moves)


class CompiledGame:
    def __init__(self, start: Board) -> None:
        with _refusals_as("compiling"):
            self._layout = prepare.layout_of(start)
            self._program = prepare.program_for(start, self._layout, crosscheck=False)
        self._comparison = crosscheck.Comparison(self._program, self._layout)
        self._start = start

    def check(self, position: Position) -> None:
        for move in position.subject.sample(position.moves) or [None]:
            self._check_limits(position)
            if move is not None:
                self._check_fields(position.after(move))
            if difference := self._comparison.difference(position.board, move):
                line = (*position.line, move) if difference.startswith("play") else position.line
                message = f"{difference}; compiled ints wrap at 64 bits, so mask or shrink large ones"
                raise Flaw("compiled", message, line)

    def keep(self) -> None:
        """Spare the next search its compile, if the program passes the test that a search would make."""
        with contextlib.suppress(GameError):
            crosscheck.refuse_if_different(self._program, self._layout, self._start)
            cache.save(self._program.key, self._program.code)

    def _check_fields(self, position: Position) -> None:
        try:
            self._layout.pack(position.board)
        except GameError as error:
            raise Flaw("compiled limit", str(error), position.line) from None

    def _check_limits(self, position: Position) -> None:
        self._check_fields(position)
        board = position.copy()
        if position.moves:
            with _refusals_as("compiled limit"):
                crosscheck.check_moves(type(board), "legal_moves", position.moves)
        outcome = outcome_of(board)
        method, score = (
            ("evaluate", board.evaluate()) if outcome is None else ("outcome", outcome * board.scored)
        )
        if abs(score) > SCORE_LIMIT:
            message = (
                f"{method}() returned {score}; scale a compiled game's scores down to {SCORE_LIMIT:,} or less"
            )
            raise Flaw("compiled limit", message)
