"""Where CPython would put a set's members in its hash table, which is the order that a loop sees.

Only a set whose order can show keeps this. One of a board is laid out as if its members had been added
one by one, which is as good as any other history: equal boards must play alike.
"""

from __future__ import annotations

import ctypes
from collections.abc import Collection, Iterator
from typing import Any

from parsearch.compiler.intrinsics import shift_in_zeros
from parsearch.compiler.library.comparing import is_same
from parsearch.compiler.library.key_table import KeyTable
from parsearch.compiler.library.primitives import (
    exact_hash_of,
    has_bits,
    is_laid_out,
    peek,
    poke,
    zeros,
)

WRAPS = True

_UNUSED, _VACATED = 0, -1
_SMALLEST_TABLE = 8
_LINEAR_PROBES = 9
_PERTURB_SHIFT = 5
_LARGE_SET = 50_000


class SetLayout(KeyTable):
    table: list[int]  # For each entry, a position in `members` + 1, if it is neither unused nor vacated.
    filled: int  # The entries that are not unused.
    finger: int  # Where `pop` looks first.

    # Ints and their pairs compare so quickly that the table serves as the index too.

    def build_index(self) -> None:
        if not (is_laid_out(self) and has_bits(self)):
            super().build_index()

    def position_of(self, key: Any) -> int:
        if not (is_laid_out(self) and has_bits(self)):
            return super().position_of(key)
        for place in _path(exact_hash_of(key), len(self.table) - 1):
            entry: int = peek(self.table, place)
            if entry == _UNUSED or (entry > _UNUSED and is_same(peek(self.members, entry - 1), key)):
                break
        return entry - 1

    def empty_table(self, more_than: int = 0) -> None:
        size = _SMALLEST_TABLE
        while size <= more_than:
            size *= 2
        self.table = zeros(size)
        self.filled = 0

    def enter(self, position: int) -> None:
        """The member there is new, and the last that has no entry yet."""
        self.enter_without_growing(position)
        if self._is_crowded(0):
            self._resize_for(position + 1)

    def enter_without_growing(self, position: int) -> None:
        place, vacated = self._probe_for(position, _UNUSED)
        if vacated < 0:
            self.filled += 1
        poke(self.table, place if vacated < 0 else vacated, position + 1)

    def vacate(self, position: int) -> None:
        poke(self.table, self._probe_for(position, position + 1)[0], _VACATED)

    def renumber(self, position: int, new_position: int) -> None:
        poke(self.table, self._probe_for(position, position + 1)[0], new_position + 1)

    def make_room(self, newcomers: int) -> None:
        if self._is_crowded(newcomers):
            self._resize(2 * (len(self.members) + newcomers))

    def purge(self) -> None:
        if self.filled - len(self.members) > len(self.table) - 1 >> 2:
            self._resize_for(len(self.members))

    def copy_table(self, other: SetLayout) -> None:
        """The two have the same `members`."""
        self.table = other.table[:]
        self.filled = other.filled

    def next_place(self, place: int) -> int:
        """The first from this one on that holds a member. It goes round."""
        table = self.table
        while peek(table, place & len(table) - 1) <= _UNUSED:
            place += 1
        return place & len(table) - 1

    def position_in(self, place: int) -> int:
        return int(peek(self.table, place)) - 1

    def _is_crowded(self, newcomers: int) -> bool:
        return 5 * (self.filled + newcomers) >= 3 * (len(self.table) - 1)

    def _resize_for(self, length: int) -> None:
        self._resize(length * (2 if length > _LARGE_SET else 4))

    def _resize(self, more_than: int) -> None:
        old = self.table
        self.empty_table(more_than)
        self.reorderings += 1
        for entry in old:
            if entry > _UNUSED:
                self.enter_without_growing(entry - 1)

    def _probe_for(self, position: int, wanted: int) -> tuple[int, int]:
        """On the member's path: the place of the `wanted` entry, and of the last vacated one or -1."""
        table, vacated = self.table, -1
        for place in _path(exact_hash_of(peek(self.members, position)), len(table) - 1):
            if peek(table, place) == wanted:
                break
            if peek(table, place) == _VACATED:
                vacated = place
        return place, vacated


def _path(perturb: int, last: int) -> Iterator[int]:
    """The places where a member with this hash may lie, without end."""
    start = place = perturb & last
    while True:
        yield place
        if place < start + _LINEAR_PROBES <= last:
            place += 1
        else:
            perturb = shift_in_zeros(perturb, _PERTURB_SHIFT)
            start = place = 5 * start + 1 + perturb & last


class _SetObject(ctypes.Structure):
    """As CPython's setobject.h declares it, after the header. An entry is a member's address and hash."""

    _fields_ = (
        ("fill", ctypes.c_ssize_t),
        ("used", ctypes.c_ssize_t),
        ("mask", ctypes.c_ssize_t),
        ("table", ctypes.POINTER(ctypes.c_size_t)),
    )


def layout_of(constant: Collection[Any]) -> dict[str, Any]:
    """The fields for a constant set, whose history cannot be told from its members. It runs interpreted."""
    real = _SetObject.from_address(id(constant) + object.__basicsize__)
    entries = {0: _UNUSED} | {id(member): position + 1 for position, member in enumerate(constant)}
    addresses = real.table[: 2 * (real.mask + 1) : 2]
    return {"table": [entries.get(address, _VACATED) for address in addresses], "filled": real.fill}
