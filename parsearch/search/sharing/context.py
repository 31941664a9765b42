"""What a worker is given: its words of shared memory, and its share of the table."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from parsearch.search.sharing.control import CONTROL_WORDS


class TableSize(NamedTuple):
    bytes: int
    may_double: Callable[[int], bool] | None = None
    """Whether a solve may double a full table that has so many bytes, though it passes its share."""


class WorkerContext(NamedTuple):
    control: memoryview
    bounds: memoryview
    """The claims, and then the bounds."""
    entry_rings: memoryview
    bound_rings: memoryview
    table: TableSize
    place: int = 0
    """In its pool."""
    pool_size: int = 1
    first_worker: int | None = None
    """The number of the pool's first, if workers on other hosts search the same jobs."""

    @property
    def worker(self) -> int:
        return (self.first_worker or 1) + self.place

    @property
    def has_peers(self) -> bool:
        return self.first_worker is not None


def lone_context() -> WorkerContext:
    """For a kernel with no table and no engine."""
    words = memoryview(bytearray(8 * CONTROL_WORDS)).cast("q")
    return WorkerContext(words, words[:0], words[:0], words[:0], TableSize(0))
