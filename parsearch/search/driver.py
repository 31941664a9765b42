"""What a worker does with a job."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from parsearch.search.alphabeta import Searcher
from parsearch.search.booking import BookLink
from parsearch.search.chance import deepening as with_chance
from parsearch.search.deepening import deepen
from parsearch.search.kernel import Kernel, Paused, Stopped
from parsearch.search.query import Query, Report
from parsearch.search.solving.solve import solve


class RootAlgorithm:
    """Answers a job from its root. A subclass is all that a new algorithm takes; a `Request` names it.

    Its entry points are compiled with the game. Its annotated fields are open to them and to Python.
    """

    searcher: Searcher[Any]

    def __init__(self, searcher: Searcher[Any]) -> None:
        self.searcher = searcher

    def answer(self, kernel: Kernel, query: Query) -> Iterator[Report]:
        """The part that stays Python. The usual one deepens or solves."""
        if kernel.traits.has_chance:
            return with_chance.solve(kernel, query) if query.solve else with_chance.deepen(kernel, query)
        return solve(kernel, query) if query.solve else deepen(kernel, query)


def answer(
    kernel: Kernel,
    job: int,
    position: Any,
    moves: Sequence[Any],
    query: Query,
    book: BookLink | None = None,
    tell: Callable[[Report], None] | None = None,
) -> Iterator[Report]:
    """Reports until the final one, or until the job is called off or out of nodes. `tell` gets more."""
    kernel.tell = tell
    kernel.begin(job, position, moves, query, book)
    last = Report(0, (), False)
    try:
        if query.task is not None:
            yield Report(0, (), True, product=query.task(kernel, position))
            return
        for last in kernel.instance_of(query.algorithm or RootAlgorithm).answer(kernel, query):
            yield last
    except Paused:
        yield last._replace(final=True, is_paused=True)
    except Stopped:
        return
