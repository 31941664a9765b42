"""The memory that compiled code works in."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import sys

WORD = 8
PACKED_NEGATIVES = range(0x6A09_E667_F300_0000, 0x6A09_E667_F400_0000)
"""The words that stand for small negative ints where bitboards may stand too. A game seldom meets them."""

_HUGE_PAGE = 2 << 20


def signed(number: int, bits: int = 64) -> int:
    """The int with the same low bits."""
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def allocate(size: int, huge_pages: bool = False) -> memoryview:
    """Zeroed bytes that the system provides only as they are touched. Windows counts them all at once."""
    slack = _HUGE_PAGE if huge_pages and size >= 4 * _HUGE_PAGE else 0
    if sys.platform == "win32":
        pages = mmap.mmap(-1, size + slack)
    else:
        pages = mmap.mmap(-1, size + slack, flags=mmap.MAP_PRIVATE)
    if sys.platform == "linux" and slack:
        with contextlib.suppress(OSError):  # a table's random reads otherwise miss the TLB every time
            pages.madvise(mmap.MADV_HUGEPAGE)
    everything = memoryview(pages)
    start = -address_of(everything) % slack if slack else 0
    return everything[start : start + size]


def allocate_words(count: int, huge_pages: bool = False) -> memoryview:
    return allocate(count * WORD, huge_pages).cast("q")


def address_of(memory: memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory)) if len(memory) else 0


def packed(number: int) -> int | None:
    """One word for an int that may be a bitboard or a small negative number. None if it has none."""
    if -len(PACKED_NEGATIVES) <= number < 0:
        return PACKED_NEGATIVES[number]
    return number if 0 <= number < 1 << 64 and number not in PACKED_NEGATIVES else None


def unpacked(word: int) -> int:
    return word - PACKED_NEGATIVES.stop if word in PACKED_NEGATIVES else word
