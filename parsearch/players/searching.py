"""The players that choose by searching. They differ only in the engine that they start."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from time import perf_counter
from types import SimpleNamespace
from typing import Any, Self, TypedDict, Unpack

from parsearch.board.protocol import Board
from parsearch.book.open_book import BookPath, checked_path
from parsearch.engine.analysis import Analysis
from parsearch.engine.dispatcher import pool_size
from parsearch.engine.engine import Engine, look_up
from parsearch.engine.request import DEFAULT_SECONDS, Request, check_count, check_seconds
from parsearch.engine.result import Line, Result
from parsearch.engine.root import snapshot
from parsearch.engine.tablebase import TablebaseOrPath, opened
from parsearch.errors import InputError
from parsearch.network.learned import EvaluationOrPath, loaded
from parsearch.players.clock import budget
from parsearch.players.player import Player, check_choice
from parsearch.players.skill import Skill, check_skill
from parsearch.search.constants import MAX_DEPTH

_LONGEST_PONDER_SECONDS = 600.0


class _Activity(SimpleNamespace):
    """What changes as a player plays. A board that holds the player stays the same board all the while.

    So it pickles as new; and with this base, boards are compared by that and not by its attributes.
    """

    def __init__(self, clock: float | None) -> None:
        self.clock = self.remaining = clock
        self.engine: Engine | None = None
        self.pondering: Analysis | None = None
        self.last_result: Result | None = None
        self.skill = Skill()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Activity, (self.clock,)


class ParallelPlayer(Player):
    """Searches on every core, and keeps its workers and their tables from move to move.

    A move ends at the first limit reached: `depth`, `time`, `nodes`, or its share of a `clock` of that many
    seconds for the game, which gains `increment` after each move. With none, it takes a second. `ponder`
    thinks on the opponent's time. The search is `selective` by default unless there is a `depth`. `skill`,
    from 0 to 10, makes a weaker and more varied opponent. The other options are `Engine`'s, which starts at
    the first move.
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
        selective: bool | None = None,
        skill: int | None = None,
        seed: int | None = None,
        scoring: Callable[[Any], float] | None = None,
        workers: int | None = None,
        table_mb: float | None = None,
        table_plies: int | None = None,
        compile: bool = True,
        evaluation: EvaluationOrPath | None = None,
        book: BookPath | None = None,
        tablebase: TablebaseOrPath | None = None,
    ) -> None:
        Request(depth=depth, time=time, nodes=nodes, selective=selective or False, seed=seed)
        pool_size(workers, table_mb)
        check_count("table_plies", table_plies, least=0)
        check_skill(skill)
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
        self.selective, self.skill = selective, skill
        self._engine_options: dict[str, Any] = {
            "workers": workers,
            "table_mb": table_mb,
            "table_plies": table_plies,
            "compile": compile,
            "evaluation": loaded(evaluation),
            "book": None if book is None else checked_path(book),
            "tablebase": opened(tablebase),
        }
        self._activity = _Activity(clock)

    @property
    def workers(self) -> int | None:
        """As given."""
        count: int | None = self._engine_options["workers"]
        return count

    def with_workers(self, workers: int) -> Self:
        """A new player like this one, on so many workers."""
        twin = copy.copy(self)
        twin._engine_options = self._engine_options | {"workers": workers}
        return twin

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
        started, limits = perf_counter(), self._begin_move(board)
        result = self._look_up(board, limits) or self._engine().search(board, **limits)
        return self._end_move(board, result, started)

    async def choose_move_async(self, board: Board) -> Any:
        """`choose_move` for asyncio. Cancelling it stops the search. Several at once share the workers."""
        started, limits, board = perf_counter(), self._begin_move(board), snapshot(board)
        result = self._look_up(board, limits) or await self._engine().search_async(board, **limits)
        return self._end_move(board, result, started)

    def warm_up(self, board: Board) -> None:
        """Start the workers and compile the game now, so that the first move's clock does not pay for it."""
        self._stop_pondering()
        self._engine().search(board, depth=1)

    def new_game(self) -> None:
        """Stop pondering and wind the clock back. The tables stay."""
        self._stop_pondering()
        self._activity.remaining, self._activity.last_result = self.clock, None
        self._activity.skill = Skill()

    def forget(self) -> None:
        """Empty the tables, so that earlier games have no part in the next."""
        if self._activity.engine is not None:
            self._activity.engine.forget()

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

    def _look_up(self, board: Board, limits: dict[str, Any]) -> Result | None:
        """An exact search to a depth does not read the book, but its player does."""
        if self._engine_options["book"] is None or limits["depth"] is None or limits["selective"]:
            return None
        return look_up(self._engine(), board, multipv=limits["multipv"], seed=self.seed)

    def _begin_move(self, board: Board) -> dict[str, Any]:
        """The search's arguments."""
        self._stop_pondering()
        check_choice(board)
        limits, remaining = self._question(board) | {"time": self.time, "nodes": self.nodes}, self.remaining
        if remaining is not None:
            limits["time"] = min(budget(remaining, self.increment), self.time or math.inf)
            if len(list(board.legal_moves())) == 1:
                limits["depth"] = 1
        return limits

    def _end_move(self, board: Board, result: Result, started: float) -> Any:
        activity, line = self._activity, result.lines[0]
        activity.last_result = result
        if self.skill is not None:
            line = activity.skill.choose(self.skill, result.lines, self.seed)
        if self.ponder:
            self._start_pondering(board, line)
        if activity.remaining is not None:
            activity.remaining += self.increment - (perf_counter() - started)
        return line.move

    def _question(self, board: Board) -> dict[str, Any]:
        # Where wins of any length score alike, only deepening tells the quickest, and it does so only
        # while a limit on depth keeps it from taking deeper entries.
        depth, lines = self.depth or (MAX_DEPTH if getattr(board, "wins_score_alike", False) else None), 1
        selective = depth is None if self.selective is None else self.selective
        if self.skill is not None:
            check_skill(self.skill)
            depth, lines = Skill.depth(self.skill, depth), self._activity.skill.candidates(self.skill)
        return {"depth": depth, "multipv": lines, "selective": selective, "seed": self.seed}

    def _start_pondering(self, board: Board, line: Line) -> None:
        """Fill the table for the position in which this player expects to move next."""
        expected = snapshot(board)
        for move in line.pv:
            expected.play(move)
            if expected.turn == board.turn:
                break
        self._activity.pondering = self._engine().analyse(
            expected, time=_LONGEST_PONDER_SECONDS, **self._question(board)
        )

    def _stop_pondering(self) -> None:
        pondering, self._activity.pondering = self._activity.pondering, None
        if pondering is not None:
            pondering.stop()


def engine_of(player: ParallelPlayer) -> Engine:
    """It is started if need be."""
    return player._engine()


class _Options(TypedDict, total=False):
    time: float | None
    nodes: int | None
    clock: float | None
    increment: float
    selective: bool | None
    skill: int | None
    seed: int | None
    scoring: Callable[[Any], float] | None
    compile: bool
    evaluation: EvaluationOrPath | None
    book: BookPath | None
    tablebase: TablebaseOrPath | None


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
