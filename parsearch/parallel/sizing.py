"""How many workers a pool gets, and how large its tables are."""

from __future__ import annotations

from parsearch.errors import InputError
from parsearch.parallel import machine

MAX_WORKERS = 255
DEFAULT_TABLE_MB = 256
_WORKER_MB = 25  # what a worker process takes before it has a table


def fit_to_machine(workers: int | None, table_mb: float | None) -> tuple[int, int]:
    """The number of workers and the bytes of all their tables."""
    count = int(workers or min(machine.usable_cores(), MAX_WORKERS))
    free_mb = machine.free_memory() >> 20
    if count > 1 and count * _WORKER_MB > free_mb:
        raise InputError(f"{count} workers need more than the {free_mb:,} MB of free memory; use fewer")
    if table_mb is None:
        mapped_mb = count * ((machine.address_space() or 1 << 60) >> 20)
        return count, max(1, min(DEFAULT_TABLE_MB, free_mb // 4, mapped_mb // 16)) << 20
    if isinstance(table_mb, bool) or not isinstance(table_mb, int | float) or not table_mb >= 0:
        raise InputError(f"table_mb must be a number of 0 or more, not {table_mb!r}")
    if table_mb > free_mb:
        raise InputError(
            f"a table of {table_mb:,.0f} MB is larger than the {free_mb:,} MB of free memory; lower table_mb"
        )
    return count, int(table_mb * (1 << 20)) or int(table_mb > 0)
