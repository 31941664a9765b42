"""A worker's list of what it has written to shared memory for other hosts: a ring in its control block.

An export is one word: the place, then 16 bits of size, which is 0 for a bound, then 5 of work.
"""

from __future__ import annotations

from parsearch.compiler.intrinsics import Words
from parsearch.search.entry import MAX_WORK
from parsearch.search.sharing import control

_MOST_WORDS = 0xFFFF


def list_bound(block: Words, place: int) -> None:
    list_entry(block, place, 0, MAX_WORK)


def list_entry(block: Words, place: int, size: int, work: int) -> None:
    """Of the shared table, whose own words `place` counts."""
    if size <= _MOST_WORDS:
        count = block[control.EXPORTS]
        block[control.EXPORT_RING + count % control.EXPORT_SLOTS] = place << 21 | size << 5 | work
        block[control.EXPORTS] = count + 1


def place_of(export: int) -> int:
    return export >> 21


def size_of(export: int) -> int:
    return export >> 5 & _MOST_WORDS


def work_of(export: int) -> int:
    return export & MAX_WORK
