"""Checks of what a worker gets: the root, and a plain game's pickle or a compiled one's machine code."""

from __future__ import annotations

from parsearch.backends.native import cache, crosscheck, prepare
from parsearch.board.compiled import compiled_fields
from parsearch.board.protocol import Board
from parsearch.check.subject import Flaw, Position, refusals_as
from parsearch.engine.request import Request
from parsearch.engine.root import Root
from parsearch.errors import GameError
from parsearch.shipping.shipper import Shipper


def check_accepted(board: Board, *, compile: bool) -> None:
    """Take the steps that a search or solve takes before its workers start. Each raises its refusal."""
    root = Root(board, Request(solve=True, seed=0), may_compile=compile)
    if root.moves:
        root.query()
        root.for_workers()


def check_pickling(position: Position) -> None:
    if compiled_fields(type(position.board)) is None:
        with refusals_as("pickling"):
            Shipper(type(position.board)).pack(position.copy(), position.moves)


class CompiledGame:
    def __init__(self, start: Board) -> None:
        with refusals_as("compiling"):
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

    def check_accepted(self) -> None:
        """The same test as a search gives a new program. Passing it spares the next search its compile."""
        with refusals_as("compiled"):
            crosscheck.refuse_if_different(self._program, self._layout, self._start)
            cache.save(self._program.key, self._program.code)
            check_accepted(self._start, compile=True)

    def _check_fields(self, position: Position) -> None:
        try:
            self._layout.pack(position.board)
        except GameError as error:
            raise Flaw("compiled limit", str(error), position.line) from None

    def _check_limits(self, position: Position) -> None:
        self._check_fields(position)
        board = position.copy()
        if position.moves:
            with refusals_as("compiled limit"):
                crosscheck.check_moves(type(board), "legal_moves", position.moves)
        with refusals_as("compiled limit"):
            crosscheck.check_score(board)
