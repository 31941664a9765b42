"""The bits in which a set keeps its labels, its small ints, or its pairs of small ints."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

WRAPS = True

Bits = tuple[int, int, int, int]

WORDS, BITS = 4, 256
SIDE_BITS = 4
SIDE = 1 << SIDE_BITS  # the ints of a pair are below this
NO_BITS = 0, 0, 0, 0


def either(left: Bits, right: Bits) -> Bits:
    return left[0] | right[0], left[1] | right[1], left[2] | right[2], left[3] | right[3]


def both(left: Bits, right: Bits) -> Bits:
    return left[0] & right[0], left[1] & right[1], left[2] & right[2], left[3] & right[3]


def toggled(left: Bits, right: Bits) -> Bits:
    return left[0] ^ right[0], left[1] ^ right[1], left[2] ^ right[2], left[3] ^ right[3]


def without(left: Bits, right: Bits) -> Bits:
    return left[0] & ~right[0], left[1] & ~right[1], left[2] & ~right[2], left[3] & ~right[3]


def is_empty(bits: Bits) -> bool:
    return bits[0] | bits[1] | bits[2] | bits[3] == 0


def count(bits: Bits) -> int:
    return bits[0].bit_count() + bits[1].bit_count() + bits[2].bit_count() + bits[3].bit_count()


def lowest(word: int) -> int:
    return (~word & word - 1).bit_count()


def nth(bits: Bits, place: int) -> int:
    """The number of the bit that has `place` set bits below it."""
    index = 0
    while place >= bits[index].bit_count():
        place -= bits[index].bit_count()
        index += 1
    word = bits[index]
    for _ in range(place):
        word &= word - 1
    return 64 * index + lowest(word)


def number_of_pair(first: int, second: int) -> int:
    """Its bit, or -1."""
    return first * SIDE + second if 0 <= first < SIDE and 0 <= second < SIDE else -1


def split_up(members: Collection[Any], are_pairs: bool) -> tuple[list[int], list[Any]]:
    """The words of the members that have a bit, and the other members. It runs interpreted."""
    words, others = [0] * WORDS, []
    for member in members:
        if not are_pairs:
            number = member if type(member) is int and member < BITS else -1
        else:
            is_plain = type(member) is tuple and list(map(type, member)) == [int, int]
            number = number_of_pair(*member) if is_plain else -1
        if number < 0:
            others.append(member)
        else:
            words[number >> 6] |= 1 << (number & 63)
    return words, others
