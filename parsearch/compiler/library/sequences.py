"""Lists and tuples: their methods, and the functions that make them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from parsearch.compiler.intrinsics import shift_in_zeros
from parsearch.compiler.library.comparing import first_difference, is_same, item_at
from parsearch.compiler.library.primitives import (
    are_one,
    as_tuple,
    give_up,
    hash_of,
    hashes_exactly,
    peek,
    poke,
    refuse,
    reserve,
    truncate,
)
from parsearch.compiler.library.registry import all_or_nothing, fresh, methods_of, replaces
from parsearch.compiler.library.rounding import size
from parsearch.compiler.library.slicing import (
    assign_slice,
    checked_index,
    clamped,
    close_gap,
    delete_slice,
    open_gap,
    sliced,
)
from parsearch.compiler.library.sorting import sort

WRAPS = True

GOLDEN_RATIO = 0x9E3779B97F4A7C15 - (1 << 64)
TUPLE_HASH_START = 0x27D4EB2F165667C5
_XXHASH_PRIME_1, _XXHASH_PRIME_2 = 0x9E3779B185EBCA87 - (1 << 64), 0xC2B2AE3D27D4EB4F - (1 << 64)
_MOST_REPEATS = 1 << 31


@replaces(list)
@fresh
def new_list(items: Any = (), /) -> list[Any]:
    result: list[Any] = []
    if isinstance(items, (list, tuple)):
        reserve(result, len(items))
    for item in items:
        result.append(item)
    return result


@replaces(tuple)
@fresh
def new_tuple(items: Any = (), /) -> Any:
    if type(items) is tuple:
        return items
    return as_tuple(new_list(items))


@fresh
def transpose(rows: Any) -> Iterator[Any]:
    """`zip(*rows)`, where the number of rows is known only at run time."""
    return _columns([_indexable(row) for row in rows])


def _indexable(row: Any) -> Any:
    if isinstance(row, (list, tuple)):
        return row
    if not hasattr(row, "__len__"):
        refuse("zip(*rows) cannot be compiled where the rows are iterators; make each row a list")
    return new_list(row)


def _columns(rows: list[Any]) -> Iterator[Any]:
    index = 0
    while rows:
        column: list[Any] = []
        reserve(column, len(rows))
        for row in rows:
            if index >= len(row):
                return
            column.append(item_at(row, index))
        yield as_tuple(column)
        index += 1


@fresh
def _joined(left: Any, right: Any) -> list[Any]:
    result: list[Any] = []
    reserve(result, len(left) + len(right))
    for item in left:
        result.append(item)
    for item in right:
        result.append(item)
    return result


def _repeat_into(result: list[Any], items: Any, times: Any) -> None:
    times = size(times)
    if times > _MOST_REPEATS:
        give_up("a list or tuple is repeated too often to fit in memory; make it shorter")
    length = len(items)
    reserve(result, len(result) + length * max(times + 0, 0))
    for _ in range(times):
        for index in range(length):
            result.append(item_at(items, index))


@fresh
def _repeated(items: Any, times: Any) -> list[Any]:
    result: list[Any] = []
    _repeat_into(result, items, times)
    return result


def _backwards(items: Any, index: int) -> Iterator[Any]:
    while 0 < index <= len(items):
        index -= 1
        yield item_at(items, index)


def _are_alike(left: Any, right: Any) -> bool:
    return isinstance(right, list) if isinstance(left, list) else isinstance(right, tuple)


def _deciding_place(left: Any, right: Any) -> int:
    if not _are_alike(left, right):
        give_up("compiled code orders only two lists, or two tuples; convert one of them")
    return first_difference(left, right)


class _SequenceMethods:
    def __contains__(self: Any, wanted: Any) -> bool:
        for item in self:
            if is_same(item, wanted):
                return True
        return False

    def count(self: Any, wanted: Any, /) -> int:
        total = 0
        for item in self:
            if is_same(item, wanted):
                total += 1
        return total

    def index(self: Any, wanted: Any, start: int = 0, stop: int = 1 << 62, /) -> int:
        length = len(self)
        for index in range(clamped(start, length, 0, length), clamped(stop, length, 0, length)):
            if is_same(item_at(self, index), wanted):
                return index
        raise ValueError("the item is not in the sequence")

    def __reversed__(self: Any) -> Iterator[Any]:
        return _backwards(self, len(self))

    def __eq__(self: Any, other: Any) -> bool:
        if not _are_alike(self, other):
            return False
        return len(self) == len(other) and first_difference(self, other) < 0

    def __ne__(self: Any, other: Any) -> bool:
        if not _are_alike(self, other):
            return True
        return len(self) != len(other) or first_difference(self, other) >= 0

    def __lt__(self: Any, other: Any) -> Any:
        place = _deciding_place(self, other)
        return len(self) < len(other) if place < 0 else item_at(self, place) < item_at(other, place)

    def __le__(self: Any, other: Any) -> Any:
        place = _deciding_place(self, other)
        return len(self) <= len(other) if place < 0 else item_at(self, place) <= item_at(other, place)

    def __gt__(self: Any, other: Any) -> Any:
        place = _deciding_place(self, other)
        return len(self) > len(other) if place < 0 else item_at(self, place) > item_at(other, place)

    def __ge__(self: Any, other: Any) -> Any:
        place = _deciding_place(self, other)
        return len(self) >= len(other) if place < 0 else item_at(self, place) >= item_at(other, place)


@methods_of(list)
class ListMethods(_SequenceMethods):
    @fresh
    def __getitem__(self: Any, part: Any) -> list[Any]:
        return sliced(self, part)

    def __setitem__(self: Any, part: Any, source: Any) -> None:
        assign_slice(self, part, source)

    def __delitem__(self: Any, part: Any) -> None:
        if isinstance(part, slice):
            delete_slice(self, part)
        else:
            close_gap(self, checked_index(part, len(self)), 1)

    @fresh
    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, list):
            return NotImplemented
        return _joined(self, other)

    def __iadd__(self: Any, other: Any) -> Any:
        if hasattr(other, "__array__"):  # Python asks NumPy first, which adds item by item
            return NotImplemented
        self.extend(other)
        return self

    @fresh
    def __mul__(self: Any, times: Any) -> list[Any]:
        return _repeated(self, times)

    __rmul__ = __mul__

    def __imul__(self: Any, times: Any) -> Any:
        _repeat_into(self, self, times - 1)
        if times <= 0:
            truncate(self, 0)
        return self

    @fresh
    def copy(self: Any) -> list[Any]:
        return new_list(self)

    def clear(self: Any) -> None:
        truncate(self, 0)

    def extend(self: Any, items: Any, /) -> None:
        if isinstance(items, list) and are_one(self, items):
            for index in range(len(items)):  # A loop over it would never end.
                self.append(peek(items, index))
        else:
            for item in items:
                self.append(item)

    def insert(self: Any, index: int, item: Any, /) -> None:
        place = clamped(size(index), len(self), 0, len(self))
        open_gap(self, place, 1, item)
        poke(self, place, item)

    def pop(self: Any, index: int = -1, /) -> Any:
        place = checked_index(index, len(self))
        item = peek(self, place)
        close_gap(self, place, 1)
        return item

    def remove(self: Any, item: Any, /) -> None:
        close_gap(self, self.index(item), 1)

    def reverse(self: Any) -> None:
        last = len(self) - 1
        for index in range(len(self) >> 1):
            item = peek(self, index)
            poke(self, index, peek(self, last - index))
            poke(self, last - index, item)

    @all_or_nothing
    def sort(self: Any, *, key: Any = None, reverse: Any = False) -> None:
        if key is None:
            sort(self, None, reverse)
            return
        items = new_list(self)
        truncate(self, 0)  # which is how the key sees it in Python
        sort(items, key, reverse)
        if len(self) != 0:
            raise ValueError("list modified during sort")
        self.extend(items)


@methods_of(tuple)
class TupleMethods(_SequenceMethods):
    @fresh
    def __getitem__(self: Any, part: Any) -> tuple[Any, ...]:
        return as_tuple(sliced(self, part))

    @fresh
    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, tuple):
            return NotImplemented
        return as_tuple(_joined(self, other))

    @fresh
    def __mul__(self: Any, times: Any) -> tuple[Any, ...]:
        return as_tuple(_repeated(self, times))

    __rmul__ = __mul__

    def __hash__(self: Any) -> int:
        code = TUPLE_HASH_START
        for item in self:
            code = hash_with_item(code, hash_of(item), hashes_exactly())
        return hash_with_length(code, len(self))


def hash_with_item(code: int, item_hash: int, is_exact: bool) -> int:
    """If it `is_exact`, this is a round of xxHash, by which Python hashes a tuple."""
    if not is_exact:
        return (code + item_hash) * GOLDEN_RATIO
    code += item_hash * _XXHASH_PRIME_2
    return (code << 31 | shift_in_zeros(code, 33)) * _XXHASH_PRIME_1


def hash_with_length(code: int, length: int) -> int:
    return code + (length ^ TUPLE_HASH_START ^ 3527539)
