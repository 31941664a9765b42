"""A job: one question about one position, and what has come of it so far."""

from __future__ import annotations

import itertools
import queue
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from parsearch.book.client import SendToBook
from parsearch.parallel.deaths import Deaths
from parsearch.search.query import Query, Report

STALL_SECONDS = 1.0  # without progress, after which others first take over a worker's part

_numbers = itertools.count(1)


class Effort(NamedTuple):
    nodes: int = 0
    evaluations: int = 0
    seconds: float = 0.0


class Event(NamedTuple):
    """A new report, or with `is_last` the end of the job with its best report, if any."""

    report: Report | None
    effort: Effort
    is_last: bool = False
    error: Any = None


class Job:
    """`game` and `position` are as in an `Order`. Workers keep their tables while `game_key` stays."""

    def __init__(
        self, game_key: str, game: Any, position: Any, query: Query, *, seconds: float | None, eager: bool
    ) -> None:
        self.number = next(_numbers)
        self.game_key, self.game, self.position, self.query = game_key, game, position, query
        self.seconds, self.eager = seconds, eager
        self.events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self.last: Event | None = None
        self.on_end: Callable[[Event], None] | None = None
        """Gets the last event in place of `events`, on the pool's thread."""
        self.book_server: SendToBook | None = None
        """Serves the book that the query speaks of."""
        self.earlier_seconds = 0.0
        """Of a job that this one replaces. They count in its effort, and no longer against `seconds`."""

        # The rest belongs to the pool's thread.
        self.first_since: float | None = None
        """When no older job was left."""
        self.started: float | None = None
        self.deadline: float | None = None
        self.is_stopping = self.is_over = False
        self.best: Report | None = None
        self.node_shares: list[int] = []
        """The parts of a limit on nodes that no worker has yet. Each worker stops at its own."""
        self.stall_seconds = STALL_SECONDS
        self.nodes = self.evaluations = 0
        """Of the workers that have left it."""
        self.busy_seconds = 0.0
        self.deaths = Deaths()

    def start_clock(self, seconds_ago: float = 0.0) -> None:
        if self.started is None:
            self.started = time.perf_counter() - seconds_ago
            if self.seconds is not None and not self.is_stopping:
                self.deadline = self.started + self.seconds

    def add_effort(self, effort: Effort) -> None:
        self.nodes += effort.nodes
        self.evaluations += effort.evaluations

    def end(self, event: Event) -> None:
        self.last = event
        on_end, self.on_end = self.on_end, None  # or the job and its listener would keep each other
        (on_end or self.events.put)(event)

    def elapsed(self) -> float:
        return self.earlier_seconds + (0.0 if self.started is None else time.perf_counter() - self.started)

    def merge(self, report: Report) -> bool:
        """Keep `report` if it says more than the best so far. Every worker sends its own."""
        best = self.best
        if best is not None and not report.final:
            if report.bounds is None or best.bounds is None:
                if report.depth <= best.depth:
                    return False
            else:
                bounds = max(best.bounds[0], report.bounds[0]), min(best.bounds[1], report.bounds[1])
                says_more = len(report.lines) > len(best.lines) or report.is_winning > best.is_winning
                if bounds == best.bounds and not (says_more or report.standing):
                    return False
                raises_floor = (report.bounds[0], report.is_winning) >= (best.bounds[0], best.is_winning)
                has_the_move = raises_floor and len(report.lines) >= len(best.lines)
                report = (report if has_the_move else best)._replace(bounds=bounds, standing=report.standing)
        self.best = report
        return True
