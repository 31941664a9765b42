"""Checks of what a worker gets: the root, and a plain game's pickle or a compiled one's machine code."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable
from functools import partial

from parsearch.backends.native import crosscheck, faults, limits, prepare
from parsearch.backends.native.kernel import Fault
from parsearch.backends.native.program import Widths
from parsearch.board.protocol import Board
from parsearch.check.subject import NOTE, Flaw, Line, Position, refusals_as
from parsearch.compiler.encoding import Encoder, Misfit
from parsearch.compiler.stops import Refused, Stop
from parsearch.engine.engine import Engine
from parsearch.engine.request import Request
from parsearch.engine.root import Root
from parsearch.errors import GameError, ParsearchError

_WORKER_NODES = 1000


def check_accepted(board: Board, *, compile: bool) -> None:
    """Take the steps that a search or solve takes before its workers start. Each raises its refusal."""
    root = Root(board, Request(solve=True, seed=0), may_compile=compile)
    if root.moves:
        root.query()
        root.for_workers()


def check_in_workers(positions: Iterable[Position]) -> None:
    """Only a fresh process shows whether a plain game's pickle can be loaded."""
    try:
        engine = Engine(2, table_mb=1, compile=False)
    except ParsearchError as error:
        raise Flaw(NOTE, f"The game was not tried in a worker process: {error}.") from None
    with engine:
        for position in positions:
            try:
                engine.search(position.copy(), depth=1, nodes=_WORKER_NODES, seed=0)
            except GameError as error:
                raise Flaw("pickling", str(error), position.line) from None
            except Exception as error:
                message = f"a worker process fails with {error!r}; a search with two workers shows where"
                raise Flaw("pickling", message, position.line) from None


def obstacles_to_compiling(board: Board) -> tuple[str, ...]:
    """For a class without the decorator: why it would be refused."""
    from parsearch.backends.native.build import raise_refusals

    try:
        raise_refusals(board)
    except Refused as refusal:
        return tuple(refusal.reasons)
    return ()


class CompiledChecks:
    def __init__(self, start: Board) -> None:
        self._start = start
        self._compile(None)

    def _compile(self, widths: Widths | None) -> None:
        with refusals_as("compiling"):
            self._program = prepare.untried_program(self._start, widths)
            self._encoder = Encoder(self._program.code.schema, self._start)
        self._comparison = crosscheck.Comparison(self._program, self._start)
        self._explanations: dict[int, str] = {}  # by status; each costs a translation of the game

    def check(self, position: Position) -> None:
        self._check_fields(position)
        with refusals_as("compiled limit"):
            if position.has_choice:
                limits.check_moves(type(position.board), "legal_moves", position.moves)
            limits.check_score(position.copy())
        self._compare(position.line, partial(self._comparison.in_position, position.board))
        for move in position.some_moves():
            self._check_fields(child := position.after(move))
            self._compare(child.line, partial(self._comparison.in_move, position.board, move))

    def check_accepted(self) -> None:
        """The same test as a search gives a new program."""
        with refusals_as("compiled"):
            prepare.accept(self._start, self._program)
            check_accepted(self._start, compile=True)

    def _compare(self, line: Line, difference: Callable[[], str | None]) -> None:
        try:
            found = difference()
        except (crosscheck.GameRaises, Misfit):  # which other checks find
            return
        except Fault as fault:
            if fault.reason is Stop.OUT_OF_STACK:  # a search has far more than this thread may have
                return
            if wider := faults.wider_for(fault, self._start, self._program):
                self._compile(wider)
                return
            if fault.status not in self._explanations:
                self._explanations[fault.status] = faults.explanation(self._start, self._program, fault)
            raise Flaw("compiled", self._explanations[fault.status], line) from None
        if found:
            raise Flaw("compiled", f"{found}. {crosscheck.ADVICE}", line)

    def _check_fields(self, position: Position) -> None:
        with refusals_as("compiled limit", position.line), contextlib.suppress(Misfit):  # as in `_compare`
            self._encoder.position(position.board)
