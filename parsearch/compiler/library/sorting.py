"""Stable sorting."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.comparing import testify_to_ties
from parsearch.compiler.library.primitives import (
    commutes,
    give_up,
    holds_only_labels,
    in_any_order,
    may_tie,
    peek,
    poke,
    refuse,
    reserve,
)
from parsearch.compiler.library.registry import all_or_nothing, fresh, replaces

WRAPS = True

_LONGEST_INSERTION_SORT = 24


@replaces(sorted)
@fresh
def sorted_list(items: Any, /, *, key: Any = None, reverse: Any = False) -> list[Any]:
    result: list[Any] = []
    witness: list[Any] = []
    if key is None and holds_only_labels(witness, 64):
        for item in in_any_order(items):
            testify_to_ties(witness, item)
            _add_unsorted(result, item)
    else:
        for item in items:
            if key is None:
                testify_to_ties(witness, item)
            result.append(item)
    sort(result, key, reverse)
    return result


def _add_unsorted(result: list[Any], item: Any) -> None:
    if not may_tie(item):
        commutes("add to what is then sorted")
    result.append(item)


def sort(items: list[Any], key: Any, reverse: Any) -> None:
    if key is None:
        _sort(items, _itself, reverse)
        return
    pairs: list[Any] = []
    reserve(pairs, len(items))
    for item in items:
        pairs.append((key(item), item))
    _sort(pairs, _first, reverse)
    for index in range(len(pairs)):
        poke(items, index, peek(pairs, index)[1])


def _itself(entry: Any) -> Any:
    return entry


def _first(entry: Any) -> Any:
    return entry[0]


def _precedes(left: Any, right: Any, reverse: Any) -> Any:
    # Without a total order, the result would depend on the algorithm.
    if isinstance(left, (set, frozenset)):
        refuse("sets are only partly ordered, so they cannot be sorted; give a key, such as key=sorted")
    if (isinstance(left, float) and left != left) or (isinstance(right, float) and right != right):
        give_up("a NaN has no place in a sorted order; leave it out")
    return right < left if reverse else left < right


@all_or_nothing  # Python compares other pairs
def _sort(entries: list[Any], key_of: Any, reverse: Any) -> None:
    length = len(entries)
    start = 0
    while start < length:
        _insertion_sort(entries, start, min(start + _LONGEST_INSERTION_SORT, length), key_of, reverse)
        start += _LONGEST_INSERTION_SORT
    if length > _LONGEST_INSERTION_SORT:
        _merge_runs(entries, key_of, reverse)


def _insertion_sort(entries: list[Any], start: int, stop: int, key_of: Any, reverse: Any) -> None:
    for index in range(start + 1, stop):
        entry = peek(entries, index)
        place = index
        while place > start and _precedes(key_of(entry), key_of(peek(entries, place - 1)), reverse):
            poke(entries, place, peek(entries, place - 1))
            place -= 1
        poke(entries, place, entry)


def _merge_runs(entries: list[Any], key_of: Any, reverse: Any) -> None:
    length = len(entries)
    spare = [entry for entry in entries]  # noqa: C416
    width = _LONGEST_INSERTION_SORT
    while width < length:
        middle = width
        while middle < length:
            left, right, stop = middle - width, middle, min(middle + width, length)
            for index in range(left, middle):
                poke(spare, index, peek(entries, index))
            place = left
            while left < middle:
                entry = peek(spare, left)
                if right < stop and _precedes(key_of(peek(entries, right)), key_of(entry), reverse):
                    poke(entries, place, peek(entries, right))
                    right += 1
                else:
                    poke(entries, place, entry)
                    left += 1
                place += 1
            middle += 2 * width
        width *= 2
