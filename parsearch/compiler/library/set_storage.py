"""How a set keeps its members: as a bit for each if they are all labels, and else in a table of keys."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import Any

from parsearch.compiler.library.comparing import never
from parsearch.compiler.library.key_table import KeyTable
from parsearch.compiler.library.primitives import (
    hash_of,
    holds_only_labels,
    in_any_order,
    label_in,
    label_number,
    order_of_set,
    peek,
    poke,
    truncate,
    write,
    write_item,
)

WRAPS = True


class SetStorage(KeyTable):
    """While the members are in `bits`, the list `members` is empty, and serves only to carry their type."""

    STORED = ("members",)
    IS_UNORDERED = True

    bits: int

    def __init__(self, items: Any = (), /) -> None:
        self.members = []
        self.slots = None
        self.reorderings = 0
        self.bits = 0
        self._include_all(items)

    def restore(self) -> None:
        self.slots = None
        self.reorderings = 0
        self.bits = 0
        if holds_only_labels(self.members, 64):
            for member in self.members:
                self.bits |= _bit_of(member)
            truncate(self.members, 0)
        else:
            self.build_index()

    def write_key(self) -> None:
        members = self.members
        write(len(self))
        if holds_only_labels(members, 64):
            for member in self._unordered():
                write(member)
        else:
            for _, position in self.positions_by_digest():
                write_item(members, position)

    def __len__(self) -> int:
        if holds_only_labels(self.members, 64):
            return self.bits.bit_count()
        return len(self.members)

    def __bool__(self) -> bool:
        if holds_only_labels(self.members, 64):
            return self.bits != 0
        return len(self.members) != 0

    def __contains__(self, item: Any) -> bool:
        if holds_only_labels(self.members, 64):
            return self.bits & _bit_of(item) != 0
        return self.position_of(item) >= 0

    def __iter__(self) -> Iterator[Any]:
        return self._walk(order_of_set(len(self)))

    def _unordered(self) -> Iterator[Any]:
        return self._walk(0)

    def _walk(self, order: int) -> Iterator[Any]:
        length = len(self)
        if holds_only_labels(self.members, 64):
            bits = left = self.bits
            while left != 0:
                step = length - left.bit_count()
                number = _lowest_bit(left) if order == 0 else _nth_bit(bits, _place_at(step, length, order))
                left ^= 1 << number
                yield label_in(self.members, number)
                if self.bits != bits:
                    raise RuntimeError("a set changed during iteration")
        else:
            reorderings = self.reorderings
            for step in range(length):
                yield peek(self.members, _place_at(step, length, order))
                self.check_unchanged(length, reorderings)

    def _include(self, item: Any) -> None:
        if holds_only_labels(self.members, 64):
            if never(self.members):
                self.members.append(item)
            self.bits |= _bit_of(item)
        else:
            self.position_or_append(item)

    def _include_all(self, items: Any) -> None:
        if not isinstance(items, SetStorage):
            for item in in_any_order(items):
                self._include(item)
        elif holds_only_labels(self.members, 64) and holds_only_labels(items.members, 64):
            if never(self.members):
                self.members.append(peek(items.members, 0))
            self.bits |= items.bits
        else:
            for item in items._unordered():
                self._include(item)

    def _exclude(self, item: Any) -> bool:
        """Whether it was there."""
        if holds_only_labels(self.members, 64):
            bit = self.bits & _bit_of(item)
            self.bits ^= bit
            return bit != 0
        position = self.position_of(item)
        if position >= 0:
            self._remove_at(position)
        return position >= 0

    def _exclude_all(self, items: Any) -> None:
        if not isinstance(items, SetStorage):
            for item in in_any_order(items):
                self._exclude(item)
        elif holds_only_labels(self.members, 64) and holds_only_labels(items.members, 64):
            self.bits &= ~items.bits
        else:
            self._keep_if_in(items, False)

    def _keep_if_in(self, other: SetStorage, is_in: bool) -> None:
        if holds_only_labels(self.members, 64):
            left = self.bits
            while left != 0:
                number = _lowest_bit(left)
                left ^= 1 << number
                if (label_in(self.members, number) in other) != is_in:
                    self.bits ^= 1 << number
        else:
            position = len(self.members)
            while position > 0:
                position -= 1
                if (peek(self.members, position) in other) != is_in:
                    self._remove_at(position)

    def _remove_at(self, position: int) -> None:
        members = self.members
        last = len(members) - 1
        self.unindex(position)
        if position != last:
            self.reindex(last, position)
            poke(members, position, peek(members, last))
            self.reorderings += 1
        truncate(members, last)

    def _remove_all(self) -> None:
        truncate(self.members, 0)
        self.slots = None
        self.bits = 0


def _place_at(step: int, length: int, order: int) -> int:
    """An odd order goes backwards. From 2 on, each pair of orders zigzags outwards from another member.

    These are Walecki's paths: in `length` + 3 orders, each member comes first, and right after each other.
    """
    if order & 1 != 0:
        step = length - 1 - step
    if order < 2:
        return step
    distance = step + 1 >> 1
    return ((order >> 1) + (distance if step & 1 != 0 else -distance)) % length


def _bit_of(item: Any) -> int:
    hash_of(item)  # What has no hash is an error, here as in Python.
    number = label_number(item.value if isinstance(item, Enum) and isinstance(item, str) else item)
    return 1 << number if 0 <= number < 64 else 0


def _nth_bit(bits: int, place: int) -> int:
    for _ in range(place):
        bits &= bits - 1
    return _lowest_bit(bits)


def _lowest_bit(bits: int) -> int:
    return (~bits & (bits - 1)).bit_count()
