"""What sets and dicts share: a dense list of keys, and an index into it once there are many."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.intrinsics import shift_in_zeros
from parsearch.compiler.library.comparing import is_same
from parsearch.compiler.library.primitives import digest_of_item, give_up, hash_of, peek, poke, zeros
from parsearch.compiler.library.registry import fresh
from parsearch.compiler.library.sequences import GOLDEN_RATIO
from parsearch.compiler.library.sorting import sort

WRAPS = True

_MOST_WITHOUT_INDEX = 8
_FEWEST_SLOTS = 64
_LOW_HALF = (1 << 32) - 1


class KeyTable:
    """`slots` is probed linearly. A slot is 0, or a key's tag in the high half and its position + 1 below."""

    members: list[Any]
    slots: Any
    reorderings: int  # Lets an iterator see that it has lost its place.

    def position_of(self, key: Any) -> int:
        """Where the key is in `members`, or -1."""
        tag = tag_of(key)
        members, slots = self.members, self.slots
        if slots is None:
            return _scan(members, key)
        return int(peek(slots, _probe(slots, members, key, tag)) & _LOW_HALF) - 1

    def position_or_append(self, key: Any) -> int:
        """Where the key was. If nowhere, it is appended, and the answer is -1."""
        tag = tag_of(key)
        members, slots = self.members, self.slots
        if slots is None:
            position = _scan(members, key)
            if position < 0:
                members.append(key)
                if len(members) > _MOST_WITHOUT_INDEX:
                    self.build_index()
            return position
        place = _probe(slots, members, key, tag)
        slot: int = peek(slots, place)
        if slot == 0:
            members.append(key)
            poke(slots, place, tag << 32 | len(members))
            if 2 * len(members) > len(slots):
                self.slots = _enlarged(slots)
        return (slot & _LOW_HALF) - 1

    def build_index(self) -> None:
        members = self.members
        if len(members) <= _MOST_WITHOUT_INDEX:
            self.slots = None
            return
        size = _FEWEST_SLOTS
        while size < 2 * len(members):
            size *= 2
        slots = _empty_slots(size)
        for position in range(len(members)):
            _insert(slots, tag_of(peek(members, position)) << 32 | position + 1)
        self.slots = slots

    def unindex(self, position: int) -> None:
        slots = self.slots
        if slots is not None:
            _vacate(slots, _place_of(slots, tag_of(peek(self.members, position)), position))

    def reindex(self, position: int, new_position: int) -> None:
        slots = self.slots
        if slots is not None:
            place = _place_of(slots, tag_of(peek(self.members, position)), position)
            poke(slots, place, peek(slots, place) + new_position - position)

    def reindex_after(self, removed: int) -> None:
        slots = self.slots
        if slots is not None:
            for place in range(len(slots)):
                slot = peek(slots, place)
                poke(slots, place, slot - 1 if slot & _LOW_HALF > removed + 1 else slot)

    def check_unchanged(self, length: int, reorderings: int) -> None:
        if len(self.members) != length or self.reorderings != reorderings:
            give_up("a set or dict changes during a loop over it; loop over list(...) of it")

    def positions_by_digest(self) -> list[tuple[int, int]]:
        """Each key's digest and position, in an order that does not depend on the table's history."""
        members = self.members
        order = [(digest_of_item(members, position), position) for position in range(len(members))]
        sort(order, None, False)
        return order


def tag_of(key: Any) -> int:
    return shift_in_zeros(hash_of(key) * GOLDEN_RATIO, 32)


def _scan(members: list[Any], key: Any) -> int:
    for position in range(len(members)):
        if is_same(peek(members, position), key):
            return position
    return -1


def _home(slots: list[int], tag: int) -> int:
    return tag * len(slots) >> 32


def _probe(slots: list[int], members: list[Any], key: Any, tag: int) -> int:
    """The place of the key's slot, or of the empty one that it would take."""
    place = _home(slots, tag)
    while True:
        slot = peek(slots, place)
        if slot == 0:
            return place
        if shift_in_zeros(slot, 32) == tag and is_same(peek(members, (slot & _LOW_HALF) - 1), key):
            return place
        place = (place + 1) & (len(slots) - 1)


def _place_of(slots: list[int], tag: int, position: int) -> int:
    place = _home(slots, tag)
    while peek(slots, place) & _LOW_HALF != position + 1:
        if peek(slots, place) == 0:
            give_up("the hash of a key changed while it was in a set or dict; take it out before it changes")
        place = (place + 1) & (len(slots) - 1)
    return place


@fresh
def _empty_slots(size: int) -> list[int]:
    return zeros(size)


def _insert(slots: list[int], slot: int) -> None:
    place = _home(slots, shift_in_zeros(slot, 32))
    while peek(slots, place) != 0:
        place = (place + 1) & (len(slots) - 1)
    poke(slots, place, slot)


def _enlarged(slots: list[int]) -> list[int]:
    larger = _empty_slots(4 * len(slots))
    for slot in slots:
        if slot != 0:
            _insert(larger, slot)
    return larger


def _vacate(slots: list[int], hole: int) -> None:
    """Empty a slot, and move back those that were displaced past it."""
    last = len(slots) - 1
    place = (hole + 1) & last
    while peek(slots, place) != 0:
        slot = peek(slots, place)
        if (place - _home(slots, shift_in_zeros(slot, 32))) & last >= (place - hole) & last:
            poke(slots, hole, slot)
            hole = place
        place = (place + 1) & last
    poke(slots, hole, 0)
