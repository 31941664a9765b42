"""Slices and indices of sequences."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.comparing import item_at
from parsearch.compiler.library.primitives import peek, poke, reserve, truncate
from parsearch.compiler.library.registry import fresh
from parsearch.compiler.library.rounding import whole

WRAPS = True


def checked_index(index: Any, length: int) -> int:
    place = whole(index) + (length if index < 0 else 0)
    if place < 0 or place >= length:
        raise IndexError("index out of range")
    return place


def clamped(bound: Any, length: int, lowest: int, highest: int) -> int:
    bound = whole(bound)
    return max(bound + length, lowest) if bound < 0 else min(bound + 0, highest)


def span(part: Any, length: int) -> tuple[int, int, int]:
    """The first index, the step and the number of items."""
    if not isinstance(part, slice):
        raise TypeError("indices must be ints or slices")
    start, stop, given_step = part.start, part.stop, part.step
    step = 1 if given_step is None else whole(given_step)
    if step > 0:
        first = 0 if start is None else clamped(start, length, 0, length)
        end = length if stop is None else clamped(stop, length, 0, length)
        return first, step, (end - first - 1) // step + 1 if end > first else 0
    if step == 0:
        raise ValueError("slice step cannot be zero")
    first = length - 1 if start is None else clamped(start, length, -1, length - 1)
    end = -1 if stop is None else clamped(stop, length, -1, length - 1)
    return first, step, (end - first + 1) // step + 1 if end < first else 0


@fresh
def sliced(items: Any, part: Any) -> list[Any]:
    first, step, count = span(part, len(items))
    result: list[Any] = []
    reserve(result, count)
    for index in range(count):
        result.append(item_at(items, first + index * step))
    return result


def assign_slice(items: list[Any], part: Any, source: Any) -> None:
    new = [item for item in source]  # noqa: C416
    first, step, count = span(part, len(items))
    if step != 1 and len(new) != count:
        raise ValueError("an extended slice takes a sequence of its own size")
    if len(new) < count:
        close_gap(items, first + len(new), count - len(new))
    elif len(new) > count:
        open_gap(items, first + count, len(new) - count, peek(new, 0))
    for index in range(len(new)):
        poke(items, first + index * step, peek(new, index))


def delete_slice(items: list[Any], part: Any) -> None:
    first, step, count = span(part, len(items))
    if count == 0:
        return
    if step < 0:
        first, step = first + (count - 1) * step, -step
    deleted = 0
    for index in range(first, len(items)):
        if deleted < count and index == first + deleted * step:
            deleted += 1
        else:
            poke(items, index - deleted, peek(items, index))
    truncate(items, len(items) - count)


def close_gap(items: list[Any], start: int, width: int) -> None:
    length = len(items) - width
    for index in range(start, length):
        poke(items, index, peek(items, index + width))
    truncate(items, length)


def open_gap(items: list[Any], start: int, width: int, filler: Any) -> None:
    index = len(items)
    for _ in range(width):
        items.append(filler)
    while index > start:
        index -= 1
        poke(items, index + width, peek(items, index))
