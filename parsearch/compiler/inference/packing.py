"""Which cells of a board take so few values that a key can hold each in a bit or two.

A cell's labels are known. Its numbers are a guess from sample boards, so the code stops at any other.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from parsearch.compiler.inference.kinds import (
    BOOL,
    FLOAT,
    LABELS_TAG,
    WIDE,
    Int,
    Labels,
    Type,
    Union,
    identity_of,
)
from parsearch.compiler.inference.widening import Inference
from parsearch.compiler.intrinsics import float_bits

MOST_BITS = 1024  # of all cells together

_MOST_VALUES = 16
_CELLS_A_NUMBER = 3  # a list with fewer is more likely one of counters, which would outgrow the samples
_USUAL_MARKS = range(-1, 3)  # for a lone cell that may also be None, such as the winner

Pattern: TypeAlias = tuple[int, ...]
"""The first stored words of a cell that has some value."""


class Packing(NamedTuple):
    """A cell's code is the place of its pattern. Each bit of the codes has a plane of `cells` bits."""

    cells: int
    patterns: tuple[Pattern, ...]
    is_complete: bool
    """Whether the cells' type allows no other value."""

    @property
    def planes(self) -> int:
        return (len(self.patterns) - 1).bit_length()

    @property
    def bits(self) -> int:
        return self.cells * self.planes


TURN = Packing(1, ((0,), (1,)), is_complete=False)


def packing_of(inference: Inference, cell: Type, count: int, seen: Iterable[Any]) -> Packing | None:
    """For `count` cells of one type. The commonest value, which is mostly "empty", gets the code 0."""
    if not isinstance(cell, Union | Labels | Int) and cell not in (BOOL, FLOAT):
        return None
    members = cell.members if isinstance(cell, Union) else {inference.tag_of(cell): cell}
    if len(members.keys() - {LABELS_TAG}) > 1:  # a rule on repetition finds 1 and True equal
        return None
    values = [value for each in seen for value in _cells_in(each)]
    by_value: dict[Any, Pattern] = {}
    for tag, member in members.items():
        if tag == LABELS_TAG:
            by_value |= {identity_of(x): (inference.number_of(x),) for x in inference.labels_of(member)}
        elif numbers := _numbers_of(member, count, values, may_be_label=len(members) > 1):
            start = (tag,) if len(members) > 1 else ()
            by_value |= {
                identity_of(x): (*start, float_bits(x) if member is FLOAT else int(x)) for x in numbers
            }
        else:
            return None
    if len(by_value) > _MOST_VALUES:
        return None
    counts = Counter(map(identity_of, values))
    patterns = tuple(by_value[value] for value in sorted(by_value, key=lambda value: -counts[value]))
    return Packing(count, patterns, all(tag == LABELS_TAG or each is BOOL for tag, each in members.items()))


def _numbers_of(kind: Type, count: int, values: list[Any], may_be_label: bool) -> list[Any]:
    """Those to expect, or none if the samples do not tell."""
    if kind is BOOL:
        return [False, True]
    if kind is WIDE or not (kind is FLOAT or isinstance(kind, Int)):
        return []
    numbers: list[Any] = [value for value in values if type(value) is (float if kind is FLOAT else int)]
    if kind is FLOAT:
        are_plain = all(x == x and (x != 0 or math.copysign(1, x) > 0) for x in numbers)
        expected: Any = sorted(set(numbers)) if are_plain else []
    elif count == 1:
        return list(_USUAL_MARKS) if may_be_label and set(numbers) <= set(_USUAL_MARKS) else []
    else:
        expected = range(min(numbers), max(numbers) + 1)[: _MOST_VALUES + 1] if numbers else []
    return list(expected) if 2 - may_be_label <= len(expected) <= count // _CELLS_A_NUMBER else []


def _cells_in(value: Any) -> Iterator[Any]:
    if type(value) in (list, tuple):
        for item in value:
            yield from _cells_in(item)
    else:
        yield value
