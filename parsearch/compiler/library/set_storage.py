"""How a set keeps its members: labels, small ints and pairs of them as bits, the rest in a table of keys."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import Any

from parsearch.compiler.library import set_bits
from parsearch.compiler.library.comparing import is_same, never
from parsearch.compiler.library.primitives import (
    are_one,
    commutes,
    digest_of_item,
    has_bit,
    has_bits,
    hash_of,
    holds_only_labels,
    ignores_history,
    in_any_order,
    ints_per_item,
    is_constant_data,
    is_laid_out,
    label_in,
    label_number,
    may_tie,
    one_word,
    order_of_set,
    peek,
    poke,
    put_bit,
    show_order,
    show_order_if_seen,
    shows_order,
    truncate,
    write,
    write_item,
)
from parsearch.compiler.library.set_bits import BITS, NO_BITS, SIDE, SIDE_BITS, WORDS, Bits
from parsearch.compiler.library.set_layout import SetLayout

WRAPS = True


class SetStorage(SetLayout):
    """A member that has a bit is left out of `members`, unless the set is laid out.

    The type of that list tells what the bits stand for, even while it is empty.
    """

    STORED = ("members",)
    IS_UNORDERED = True

    bits: Bits

    def __init__(self, items: Any = (), /) -> None:
        self.members = []
        self.slots = None
        self.reorderings = 0
        self.bits = NO_BITS
        if is_laid_out(self):
            self.empty_table()
            self.finger = 0
        self._include_all(items)

    # Streams, in the format that encoding.py describes

    def restore(self) -> None:
        self.slots = None
        self.reorderings = 0
        self.bits = NO_BITS
        if ints_per_item(self.members) and len(self.members) >= WORDS and not is_constant_data(self):
            self._take_words()
        if has_bits(self):
            self._take_bits()
        if not holds_only_labels(self.members, BITS):
            self.build_index()
        if is_laid_out(self) and not is_constant_data(self):
            self.empty_table()
            self.finger = 0
            for position in range(len(self.members)):
                self.enter(position)

    def _take_words(self) -> None:
        members = self.members
        start = len(members) - WORDS
        self.bits = (
            _word(members, start),
            _word(members, start + 1),
            _word(members, start + 2),
            _word(members, start + 3),
        )
        truncate(members, start)
        if is_laid_out(self):
            for place in range(set_bits.count(self.bits)):
                members.append(self._member_at(set_bits.nth(self.bits, place)))

    def _take_bits(self) -> None:
        members, kept = self.members, 0
        for position in range(len(members)):
            number = self._number_of(peek(members, position))
            if number >= 0:
                put_bit(self, number, True)
            if number < 0 or is_laid_out(self):
                poke(members, kept, peek(members, position))
                kept += 1
        truncate(members, kept)

    def write_key(self) -> None:
        if holds_only_labels(self.members, BITS):
            write(len(self))
            for member in self._unordered():
                write(member)
        elif not ints_per_item(self.members):
            write(len(self))
            self._write_without_bits()
        else:
            in_bits = set_bits.count(self.bits)
            others = len(self) - in_bits
            if others == 0 and in_bits < WORDS:
                write(in_bits)
                for place in range(in_bits):
                    write(self._member_at(set_bits.nth(self.bits, place)))
                return
            write(others + WORDS)
            if others != 0:
                self._write_without_bits()
            for word in self.bits:
                write(word if ints_per_item(self.members) == 1 else (word, 0))

    def _write_without_bits(self) -> None:
        for _, position in self.positions_by_digest():
            if self._number_of(peek(self.members, position)) < 0:
                write_item(self.members, position)

    def count_entries(self) -> int:
        return len(self)

    def digests_of_entry(self, position: int) -> tuple[int]:
        if position >= len(self.members):
            return (set_bits.nth(self.bits, position - len(self.members)),)
        return (digest_of_item(self.members, position),)

    # Bits

    def _number_of(self, item: Any) -> int:
        """The bit of the member that would equal it, or -1 if such a member would have none."""
        if holds_only_labels(self.members, BITS):
            hash_of(item)  # What has no hash is an error, here as in Python.
            number = label_number(item.value if isinstance(item, Enum) and isinstance(item, str) else item)
            return number if number < BITS else -1
        if ints_per_item(self.members) == 1:
            return _equal_int(item)
        if not ints_per_item(self.members):
            return -1
        if type(item) is tuple:
            return set_bits.number_of_pair(_equal_int(item[0]), _equal_int(item[1])) if len(item) == 2 else -1
        if isinstance(item, tuple) and len(item) == 2:  # a named tuple
            number = set_bits.number_of_pair(_equal_int(item[0]), _equal_int(item[1]))
            return number if number >= 0 and is_same(self._member_at(number), item) else -1
        for member in self._unordered():
            if is_same(member, item) and hash_of(member) == hash_of(item):
                return set_bits.number_of_pair(member[0], member[1])
        return -1

    def _member_at(self, number: int) -> Any:
        if ints_per_item(self.members) == 2:
            return number >> SIDE_BITS, number & SIDE - 1
        return number if ints_per_item(self.members) == 1 else label_in(self.members, number)

    def _has_bits_like(self, other: Any) -> bool:
        """Whether a bit means the same in both. A constant."""
        if not isinstance(other, SetStorage):
            return False
        if holds_only_labels(self.members, BITS):
            return holds_only_labels(other.members, BITS)
        return 0 != ints_per_item(self.members) == ints_per_item(other.members)

    def _is_all_in_bits(self) -> bool:
        if holds_only_labels(self.members, BITS):
            return True
        return len(self.members) == (set_bits.count(self.bits) if is_laid_out(self) else 0)

    def _can_take_bits_of(self, other: Any) -> bool:
        return not is_laid_out(self) and self._has_bits_like(other) and other._is_all_in_bits()

    def _set_bits(self, bits: Bits, source: SetStorage) -> None:
        """Some of them may stand for members of `source`."""
        if never(self.members):
            self.members.append(peek(source.members, 0))
        self.bits = bits

    # Reading

    def __len__(self) -> int:
        if holds_only_labels(self.members, BITS):
            return set_bits.count(self.bits)
        if ints_per_item(self.members) and not is_laid_out(self):
            return set_bits.count(self.bits) + len(self.members)
        return len(self.members)

    def __bool__(self) -> bool:
        return not set_bits.is_empty(self.bits) or len(self.members) != 0

    def __contains__(self, item: Any) -> bool:
        if has_bits(self):
            number = self._number_of(item)
            if number >= 0:
                return has_bit(self, number)
            if holds_only_labels(self.members, BITS):
                return False
        return self.position_of(item) >= 0

    def __iter__(self) -> Iterator[Any]:
        walk = self._walk(order_of_set(len(self)) if shows_order(self) else 0)
        show_order_if_seen(self, walk)
        return walk

    def _unordered(self) -> Iterator[Any]:
        return self._walk(None)

    def _in_order_for(self, target: SetStorage) -> Iterator[Any]:
        """For members that go into another set, whose own order depends on theirs."""
        if not is_laid_out(target):
            return self._walk(None)
        show_order(self)
        return self._walk(0)

    def _walk(self, order: int | None) -> Iterator[Any]:
        """Order 0 is Python's, if the set shows its order. None is the quickest."""
        if is_laid_out(self) or not has_bits(self):
            return self._walk_members(order, len(self.members), self.reorderings)
        return self._walk_bits(order, self.bits, len(self.members), self.reorderings)

    def _walk_bits(self, order: int | None, bits: Bits, length: int, reorderings: int) -> Iterator[Any]:
        index, word, step = 0, bits[0], 0
        while True:
            has_same_bits = set_bits.is_empty(set_bits.toggled(self.bits, bits))
            self.check_unchanged(length if has_same_bits else -1, reorderings)
            while word == 0 and index < WORDS - 1:
                index += 1
                word = bits[index & WORDS - 1]
            if word != 0:
                number = 64 * index + set_bits.lowest(word)
                word &= word - 1
                if order is not None and shows_order(self) and order != 0:
                    number = set_bits.nth(bits, _place_at(step, set_bits.count(bits), order))
                    step += 1
                member = self._member_at(number)
            elif not holds_only_labels(self.members, BITS) and step < length:
                member = peek(self.members, step)
                step += 1
            else:
                return
            yield member

    def _walk_members(self, order: int | None, length: int, reorderings: int) -> Iterator[Any]:
        place = -1
        self.check_unchanged(length, reorderings)
        for step in range(length):
            if order is None or not is_laid_out(self):
                position = step
            elif order == 0:
                place = self.next_place(place + 1)
                position = self.position_in(place)
            else:
                position = _place_at(step, length, order)
            yield peek(self.members, position)
            self.check_unchanged(length, reorderings)

    def _first_to_pop(self) -> Any:
        show_order(self)
        order = order_of_set(len(self))
        if is_laid_out(self) and order == 0:
            self.finger = self.next_place(self.finger) + 1
            return peek(self.members, self.position_in(self.finger - 1))
        return next(self._walk(order))

    # Changing

    def _include_bits(self, bits: Bits, source: SetStorage) -> None:
        commutes("add")
        self._set_bits(set_bits.either(self.bits, bits), source)

    def _discard(self, item: Any) -> None:
        if ignores_history(self) and not may_tie(item):
            commutes("discard")
        self._exclude(item)

    def _include(self, item: Any) -> None:
        if never(self.members):
            self.members.append(item)
        if ignores_history(self):
            commutes("add")
        if has_bits(self) and is_laid_out(self):
            if item not in self:
                if (number := self._number_of(item)) >= 0:
                    put_bit(self, number, True)
                self.members.append(item)
                self.enter(len(self.members) - 1)
        elif has_bits(self) and (number := self._number_of(item)) >= 0:
            put_bit(self, number, True)
        elif (
            not holds_only_labels(self.members, BITS)
            and self.position_or_append(item) < 0
            and is_laid_out(self)
        ):
            self.enter(len(self.members) - 1)

    def _include_all(self, items: Any) -> None:
        if not isinstance(items, SetStorage):
            if is_laid_out(self) and type(items) is dict:
                self.make_room(len(items))
            for item in in_any_order(items):
                self._include(item)
        elif self._can_take_bits_of(items):
            self._include_bits(items.bits, items)
        elif not is_laid_out(self):
            for item in items._unordered():
                self._include(item)
        elif len(items) > 0 and not are_one(self, items):
            self._merge(items)

    def _merge(self, other: SetStorage) -> None:
        show_order(other)
        self.make_room(len(other))
        is_clean = is_laid_out(other) and self.filled == 0 and other.filled == len(other)
        if is_clean and len(self.table) == len(other.table):
            self._become(other)
        else:
            for item in other._in_order_for(self):
                self._include(item)

    def _become(self, other: SetStorage) -> None:
        """Take over the members of another set, and their order. This one is empty."""
        if is_laid_out(self):
            show_order(other)
        if is_laid_out(self) and is_laid_out(other):
            self.members.extend(other.members)
            self.build_index()
            self.copy_table(other)
            if ints_per_item(self.members):
                self.bits = other.bits
        elif not is_laid_out(self):
            self._include_all(other)
        else:
            for item in other._unordered():
                self._include(item)

    def _exclude(self, item: Any) -> bool:
        """Whether it was there."""
        if has_bits(self):
            number = self._number_of(item)
            if number >= 0:
                if not has_bit(self, number):
                    return False
                put_bit(self, number, False)
            if holds_only_labels(self.members, BITS) or (number >= 0 and not is_laid_out(self)):
                return number >= 0
        position = self.position_of(item)
        if position >= 0:
            self._remove_at(position)
        return position >= 0

    def _exclude_all(self, items: Any) -> None:
        if not isinstance(items, SetStorage):
            for item in in_any_order(items):
                self._discard(item)
        elif self._can_take_bits_of(items):
            self.bits = set_bits.without(self.bits, items.bits)
        elif are_one(self, items):
            self._remove_all()
        else:
            self._exclude_those_in(items)
        if is_laid_out(self):
            self.purge()

    def _exclude_those_in(self, other: SetStorage) -> None:
        if not is_laid_out(self) and self._has_bits_like(other):
            self.bits = set_bits.without(self.bits, other.bits)
        elif not is_laid_out(self) and has_bits(self):
            for place in range(set_bits.count(self.bits) - 1, -1, -1):
                if (member := self._member_at(set_bits.nth(self.bits, place))) in other:
                    self._exclude(member)
        for position in range(len(self.members) - 1, -1, -1):
            if (member := peek(self.members, position)) in other:
                self._exclude(member)

    def _remove_at(self, position: int) -> None:
        members = self.members
        last = len(members) - 1
        self.reorderings += 1
        self.unindex(position)
        if is_laid_out(self):
            self.vacate(position)
        if position != last:
            self.reindex(last, position)
            if is_laid_out(self):
                self.renumber(last, position)
            poke(members, position, peek(members, last))
        truncate(members, last)

    def _remove_all(self) -> None:
        truncate(self.members, 0)
        self.slots = None
        self.bits = NO_BITS
        self.reorderings += 1
        if is_laid_out(self):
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


def _equal_int(item: Any) -> int:
    """The small int that equals it, or -1."""
    if type(item) is int:
        return one_word(item) if 0 <= item < BITS else -1
    code = hash_of(item)  # a small int is its own hash
    return code if 0 <= code < BITS and is_same(code, item) else -1


def _word(members: list[Any], position: int) -> Any:
    return peek(members, position)[0] if ints_per_item(members) == 2 else peek(members, position)
