"""The players that choose by searching. They differ only in the engine that they start."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypedDict, Unpack

from parsearch.board.protocol import Board
from parsearch.engine.analysis import Analysis
from parsearch.engine.dispatcher import pool_size
from parsearch.engine.engine import Engine
from parsearch.engine.request import DEFAULT_SECONDS, Request, check_count, check_seconds
from parsearch.engine.result import Result
from parsearch.engine.root import snapshot
from parsearch.errors import InputError
from parsearch.players.clock import budget
from parsearch.players.player import Player, check_running
from parsearch.search.constants import MAX_DEPTH

_LONGEST_PONDER_SECONDS = 600.0


@dataclass
class _Activity:
    """What changes as a player plays. None of it is pickled."""

    remaining: float | None
    engine: Engine | None = None
    pondering: Analysis | None = None
    last_result: Result | None = None


class ParallelPlayer(Player):
    """Searches on every core, and keeps its workers and their tables from move to move.

    A move ends at the first limit reached: `depth`, `time`, `nodes`, or its share of a `clock` of that many
    seconds for the game, which gains `increment` after each move. With none, it takes a second. `ponder`
    thinks on the opponent's time. The other options are `Engine`'s, which starts at the first move.
    """

    def __init__(
        self,
        depth: int | None = None,
        *,
        time: float | None = None,
        nodes: int | None = None,
        clock: float | None = None,
        increment: float = 0,
        ponder: bool = False,
        seed: int | None = None,
        scoring: Callable[[Any], float] | None = None,
        workers: int | None = None,
        table_mb: float | None = None,
        table_plies: int | None = None,
        compile: bool = True,
    ) -> None:
        Request(depth=depth, time=time, nodes=nodes, seed=seed)
        pool_size(workers, table_mb)
        check_count("table_plies", table_plies, least=0)
        check_seconds("clock", clock)
        check_seconds("increment", increment, allow_zero=True)
        if increment and clock is None:
            raise InputError("an increment needs a clock; give clock too, or use time for a limit per move")
        if ponder and (table_mb == 0 or table_plies == 0):
            raise InputError("pondering works by filling the table; use a player with one, or drop ponder")
        if scoring is not None and not callable(scoring):
            raise InputError(f"scoring must be a function of an easyAI game, not {scoring!r}")
        if depth is None and time is None and nodes is None and clock is None:
            time = DEFAULT_SECONDS
        self.depth, self.time, self.nodes, self.seed = depth, time, nodes, seed
        self.clock, self.increment, self.ponder, self.scoring = clock, increment, ponder, scoring
        self._engine_options: dict[str, Any] = {
            "workers": workers,
            "table_mb": table_mb,
            "table_plies": table_plies,
            "compile": compile,
        }
        self._activity = _Activity(clock)

    @property
    def last_result(self) -> Result | None:
        """The search behind the last move."""
        return self._activity.last_result

    @property
    def remaining(self) -> float | None:
        """The seconds left on the clock, or None without one. Set it to follow somebody else's clock."""
        return self._activity.remaining

    @remaining.setter
    def remaining(self, seconds: float) -> None:
        check_seconds("remaining", seconds, allow_zero=True)
        self._activity.remaining = seconds

    def choose_move(self, board: Board) -> Any:
        started, activity = perf_counter(), self._activity
        self._stop_pondering()
        check_running(board)
        depth, seconds = self._depth_for(board), self.time
        if activity.remaining is not None:
            share = budget(activity.remaining, self.increment)
            seconds = share if seconds is None else min(seconds, share)
            if len(list(board.legal_moves())) == 1:
                depth = 1
        result = activity.last_result = self._engine().search(
            board, depth=depth, time=seconds, nodes=self.nodes, seed=self.seed
        )
        if self.ponder:
            self._start_pondering(board, result)
        if activity.remaining is not None:
            activity.remaining += self.increment - (perf_counter() - started)
        return result.move

    def warm_up(self, board: Board) -> None:
        """Start the workers and compile the game now, so that the first move's clock does not pay for it."""
        self._stop_pondering()
        self._engine().search(board, depth=1)

    def new_game(self) -> None:
        """Stop pondering and wind the clock back. The tables stay."""
        self._stop_pondering()
        self._activity.remaining, self._activity.last_result = self.clock, None

    def close(self) -> None:
        """End the workers. Another move would start new ones."""
        self._stop_pondering()
        engine, self._activity.engine = self._activity.engine, None
        if engine is not None:
            engine.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_activity": _Activity(self.clock)}

    def _engine(self) -> Engine:
        if self._activity.engine is None:
            self._activity.engine = Engine(**self._engine_options)
        return self._activity.engine

    def _depth_for(self, board: Board) -> int | None:
        # Where wins of any length score alike, only deepening tells the quickest, and it does so only
        # while a limit on depth keeps it from taking deeper entries.
        return self.depth or (MAX_DEPTH if getattr(board, "wins_score_alike", False) else None)

    def _start_pondering(self, board: Board, result: Result) -> None:
        """Fill the table for the position in which this player expects to move next."""
        expected = snapshot(board)
        for move in result.pv:
            expected.play(move)
            if expected.turn == board.turn:
                break
        self._activity.pondering = self._engine().analyse(
            expected, depth=self._depth_for(board), time=_LONGEST_PONDER_SECONDS, seed=self.seed
        )

    def _stop_pondering(self) -> None:
        pondering, self._activity.pondering = self._activity.pondering, None
        if pondering is not None:
            pondering.stop()


class _Options(TypedDict, total=False):
    time: float | None
    nodes: int | None
    clock: float | None
    increment: float
    seed: int | None
    scoring: Callable[[Any], float] | None
    compile: bool


class _TableOptions(_Options, total=False):
    ponder: bool
    table_mb: float | None
    table_plies: int | None


class AlphaBetaMemoryPlayer(ParallelPlayer):
    """A `ParallelPlayer` that stays in this process: iterative deepening with a table."""

    def __init__(self, depth: int | None = None, **options: Unpack[_TableOptions]) -> None:
        super().__init__(depth, workers=1, **options)


class AlphaBetaPlayer(ParallelPlayer):
    """A `ParallelPlayer` that stays in this process and has no table."""

    def __init__(self, depth: int | None = None, **options: Unpack[_Options]) -> None:
        super().__init__(depth, workers=1, table_mb=0, **options)
