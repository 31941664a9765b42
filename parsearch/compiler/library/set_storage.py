"""How a set keeps its members: as a bit for each if they are all labels, and else in a table of keys."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import Any

from parsearch.compiler.library.comparing import never
from parsearch.compiler.library.primitives import (
    are_one,
    digest_of_item,
    hash_of,
    holds_only_labels,
    in_any_order,
    is_constant_data,
    label_in,
    label_number,
    order_of_set,
    peek,
    poke,
    show_order,
    truncate,
    write,
    write_item,
)
from parsearch.compiler.library.set_layout import SetLayout

WRAPS = True


class SetStorage(SetLayout):
    """While the members are in `bits`, the list `members` is empty, and serves only to carry their type."""

    STORED = ("members",)
    IS_UNORDERED = True

    bits: int

    def __init__(self, items: Any = (), /) -> None:
        self.members = []
        self.slots = None
        self.reorderings = 0
        self.bits = 0
        if self.is_laid_out():
            self.empty_table()
            self.finger = 0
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
        if self.is_laid_out() and not is_constant_data(self):
            self.empty_table()
            self.finger = 0
            for position in range(len(self.members)):
                self.enter(position)

    def write_key(self) -> None:
        members = self.members
        write(len(self))
        if holds_only_labels(members, 64):
            for member in self._unordered():
                write(member)
        else:
            for _, position in self.positions_by_digest():
                write_item(members, position)

    def count_entries(self) -> int:
        return self.bits.bit_length() if holds_only_labels(self.members, 64) else len(self.members)

    def digests_of_entry(self, position: int) -> tuple[int]:
        if holds_only_labels(self.members, 64):
            return (position if self.bits >> position & 1 else -1,)
        return (digest_of_item(self.members, position),)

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
        show_order(self)
        return self._walk(order_of_set(len(self)), True)

    def _unordered(self) -> Iterator[Any]:
        return self._walk(0, False)

    def _in_order_for(self, target: SetStorage) -> Iterator[Any]:
        """For members that go into another set, whose own order depends on theirs."""
        if target.is_laid_out():
            show_order(self)
        return self._walk(0, target.is_laid_out())

    def _walk(self, order: int, is_shown: bool) -> Iterator[Any]:
        """Order 0 is Python's if it `is_shown`, and otherwise the quickest."""
        if holds_only_labels(self.members, 64):
            return self._walk_bits(order, self.bits)
        return self._walk_members(order, is_shown, len(self.members), self.reorderings)

    def _walk_bits(self, order: int, bits: int) -> Iterator[Any]:
        left, length = bits, bits.bit_count()
        while True:
            if self.bits != bits:
                raise RuntimeError("a set changed during iteration")
            if left == 0:
                return
            step = length - left.bit_count()
            number = _lowest_bit(left) if order == 0 else _nth_bit(bits, _place_at(step, length, order))
            left ^= 1 << number
            yield label_in(self.members, number)

    def _walk_members(self, order: int, is_shown: bool, length: int, reorderings: int) -> Iterator[Any]:
        place = -1
        self.check_unchanged(length, reorderings)
        for step in range(length):
            if self.is_laid_out() and is_shown and order == 0:
                place = self.next_place(place + 1)
                position = self.position_in(place)
            else:
                position = _place_at(step, length, order)
            yield peek(self.members, position)
            self.check_unchanged(length, reorderings)

    def _first_to_pop(self) -> Any:
        show_order(self)
        order = order_of_set(len(self))
        if self.is_laid_out() and order == 0:
            self.finger = self.next_place(self.finger) + 1
            return peek(self.members, self.position_in(self.finger - 1))
        return next(self._walk(order, False))

    def _include(self, item: Any) -> None:
        if holds_only_labels(self.members, 64):
            if never(self.members):
                self.members.append(item)
            self.bits |= _bit_of(item)
        elif self.position_or_append(item) < 0 and self.is_laid_out():
            self.enter(len(self.members) - 1)

    def _include_all(self, items: Any) -> None:
        if not isinstance(items, SetStorage):
            if self.is_laid_out() and type(items) is dict:
                self.make_room(len(items))
            for item in in_any_order(items):
                self._include(item)
        elif holds_only_labels(self.members, 64) and holds_only_labels(items.members, 64):
            if never(self.members):
                self.members.append(peek(items.members, 0))
            self.bits |= items.bits
        elif not self.is_laid_out():
            for item in items._unordered():
                self._include(item)
        elif len(items) > 0 and not are_one(self, items):
            self._merge(items)

    def _merge(self, other: SetStorage) -> None:
        show_order(other)
        self.make_room(len(other))
        is_clean = other.is_laid_out() and self.filled == 0 and other.filled == len(other)
        if is_clean and len(self.table) == len(other.table):
            self._become(other)
        else:
            for item in other._in_order_for(self):
                self._include(item)

    def _become(self, other: SetStorage) -> None:
        """Take over the members of another set, and their order. This one is empty."""
        if self.is_laid_out():
            show_order(other)
        if self.is_laid_out() and other.is_laid_out():
            self.members.extend(other.members)
            self.build_index()
            self.copy_table(other)
        elif holds_only_labels(self.members, 64):
            self._include_all(other)
        else:
            for item in other._unordered():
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
        elif are_one(self, items):
            self._remove_all()
        else:
            self._keep_if_in(items, False)
        if self.is_laid_out():
            self.purge()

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
        self.reorderings += 1
        self.unindex(position)
        if self.is_laid_out():
            self.vacate(position)
        if position != last:
            self.reindex(last, position)
            if self.is_laid_out():
                self.renumber(last, position)
            poke(members, position, peek(members, last))
        truncate(members, last)

    def _remove_all(self) -> None:
        truncate(self.members, 0)
        self.slots = None
        self.bits = 0
        self.reorderings += 1
        if self.is_laid_out():
            self.empty_table()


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
