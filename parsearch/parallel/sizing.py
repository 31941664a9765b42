"""How many workers a pool gets, and how large its tables are."""

from __future__ import annotations

import functools
import math

from parsearch.errors import InputError
from parsearch.parallel import machine
from parsearch.search.sharing.context import TableSize

MAX_WORKERS = 255
DEFAULT_TABLE_MB = 256  # for each worker
_SPARED = 4  # one part in so many of the free memory is left to other programs
_WORKER_MB = 25  # what a worker process takes before it has a table


def fit_to_machine(workers: int | None, table_mb: float | None) -> tuple[int, TableSize]:
    """The number of workers and the table of each."""
    count = int(workers or min(machine.usable_cores(), MAX_WORKERS))
    free_mb = machine.free_memory() >> 20
    if count > 1 and count * _WORKER_MB > free_mb:
        raise InputError(f"{count} workers need more than the {free_mb:,} MB of free memory; use fewer")
    if table_mb is None:
        mapped = machine.address_space() or 1 << 60
        share = min(DEFAULT_TABLE_MB << 20, (free_mb << 20) // 4 // count, mapped // 16)
        return count, TableSize(max(1 << 20, share), functools.partial(_has_room, count))
    if isinstance(table_mb, bool) or not isinstance(table_mb, int | float) or not table_mb >= 0:
        raise InputError(f"table_mb must be a number of 0 or more, not {table_mb!r}")
    if table_mb > free_mb:
        raise InputError(
            f"a table of {table_mb:,.0f} MB is larger than the {free_mb:,} MB of free memory; lower table_mb"
        )
    return count, TableSize(math.ceil(table_mb * (1 << 20) / count))


def _has_room(workers: int, table_bytes: int) -> bool:
    """Whether all the workers could add so much at once, as they may be about to."""
    free, mapped = machine.free_memory(), machine.address_space() or math.inf
    return workers * table_bytes <= free - free // _SPARED and 8 * table_bytes <= mapped
