"""What a worker does with a job."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from parsearch.search.booking import BookLink
from parsearch.search.chance import deepening as expecting
from parsearch.search.deepening import deepen
from parsearch.search.kernel import Kernel, Stopped
from parsearch.search.query import Query, Report
from parsearch.search.solving.solve import solve


def answer(
    kernel: Kernel, job: int, position: Any, moves: Sequence[Any], query: Query, book: BookLink | None = None
) -> Iterator[Report]:
    """Reports until the final one, or until the job is called off or out of nodes."""
    kernel.begin(job, position, moves, query, book)
    try:
        if query.task is not None:
            yield Report(0, (), True, product=query.task(kernel, position))
        elif kernel.traits.has_chance:
            yield from (expecting.solve if query.solve else expecting.deepen)(kernel, len(moves), query)
        else:
            yield from (solve if query.solve else deepen)(kernel, len(moves), query)
    except Stopped:
        return
