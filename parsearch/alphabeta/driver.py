"""What a worker does with a job."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from parsearch.alphabeta.deepening import deepen
from parsearch.alphabeta.kernel import Kernel, Stopped
from parsearch.alphabeta.query import Query, Report
from parsearch.alphabeta.solving import solve


def answer(kernel: Kernel, job: int, position: Any, moves: Sequence[Any], query: Query) -> Iterator[Report]:
    """Reports until the final one, or until the job is called off or out of nodes."""
    kernel.begin(job, position, moves, query)
    try:
        yield from (solve if query.solve else deepen)(kernel, len(moves), query)
    except Stopped:
        return
