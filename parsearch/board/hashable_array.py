"""`HashableArray`: board cells whose hash follows each write in constant time."""

from __future__ import annotations

import functools
import itertools
import math
import numbers
from collections.abc import Iterator
from copy import deepcopy
from typing import Any, Generic, TypeVar

from parsearch.errors import InputError

Cell = TypeVar("Cell")


@functools.lru_cache(maxsize=1 << 16)
def _zobrist_key(index: int, value: object) -> int:
    bits = hash((index, value, value == -1))  # Python hashes -1 like -2
    bits = (bits ^ bits >> 31) * 0x2545F4914F6CDD1D  # a tuple's hash alone is too regular to XOR
    return (bits ^ bits >> 47) & 0x0FFFFFFFFFFFFFFF


class HashableArray(Generic[Cell]):
    """A fixed-size array of one or two dimensions.

    `HashableArray(9)` and `HashableArray((6, 7), fill=-1)` make filled arrays; a list, or a list of rows,
    gives the cells themselves. Index it as `cells[4]`, `cells[row, column]` or `cells[row][column]`.
    """

    __slots__ = ("_cells", "_hash", "_read", "shape")

    shape: tuple[int, ...]

    def __init__(self, shape: int | tuple[int, ...] | list[Any], fill: Any = 0) -> None:
        if isinstance(shape, list):
            sizes, cells = _unnest(shape)
            self.__setstate__((_checked(sizes), cells))
        else:
            sizes = _checked(shape if isinstance(shape, tuple) else (shape,))
            self.__setstate__((sizes, [fill] * math.prod(sizes)))

    def __getstate__(self) -> tuple[Any, ...]:
        """The shape, the cells, and then each attribute that a subclass has added."""
        return self.shape, self._cells, *getattr(self, "__dict__", {}).items()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.shape, self._cells = state[0], list(state[1])
        getattr(self, "__dict__", {}).update(state[2:])
        # The hash is made anew, because that of a string or None differs between processes.
        self._hash, self._read = 0, self._cells.__getitem__
        if len(self.shape) == 1 and type(self) is HashableArray:
            self.__class__ = _Flat
        for index, value in enumerate(self._cells):
            self._hash ^= _zobrist_key(index, value)

    def _offset(self, index: Any) -> int:
        shape = self.shape
        if len(shape) == 1:
            if -shape[0] <= index < shape[0]:
                return index % shape[0]  # type: ignore[no-any-return]
        elif not isinstance(index, tuple):
            raise TypeError("a row of a HashableArray cannot be replaced; write cells[row, column]")
        else:
            row, column = index
            if -shape[0] <= row < shape[0] and -shape[1] <= column < shape[1]:
                return row % shape[0] * shape[1] + column % shape[1]  # type: ignore[no-any-return]
        raise IndexError(f"index {index} is out of range for a HashableArray of shape {shape}")

    def __getitem__(self, index: int | tuple[int, int]) -> Any:
        if isinstance(index, tuple):
            return self._cells[self._offset(index)]
        return self._cells[index] if len(self.shape) == 1 else _Row(self, index)

    def __setitem__(self, index: int | tuple[int, int], value: Any) -> None:
        offset = self._offset(index)
        self._hash ^= _zobrist_key(offset, self._cells[offset]) ^ _zobrist_key(offset, value)
        self._cells[offset] = value

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        if len(self.shape) == 1:
            return iter(self._cells)
        return (_Row(self, row) for row in range(self.shape[0]))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, HashableArray):
            return NotImplemented
        are_alike = self._hash == other._hash and self._cells == other._cells and self.shape == other.shape
        return are_alike and getattr(self, "__dict__", {}) == getattr(other, "__dict__", {})

    def clone(self) -> HashableArray[Cell]:
        """An independent copy."""
        return self.__deepcopy__({})

    copy = __copy__ = clone

    def __deepcopy__(self, memo: dict[int, Any]) -> HashableArray[Cell]:
        twin = object.__new__(type(self))
        twin.shape, twin._cells, twin._hash = self.shape, self._cells.copy(), self._hash
        twin._read = twin._cells.__getitem__
        if hasattr(self, "__dict__"):  # of a subclass
            memo[id(self)] = twin
            vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def count(self, value: object) -> int:
        """How many cells hold `value`."""
        return self._cells.count(value)

    def tolist(self) -> list[Any]:
        """The cells as a list, or a list of rows."""
        return list(self) if len(self.shape) == 1 else [list(row) for row in self]

    def __repr__(self) -> str:
        return f"HashableArray({self.tolist()!r})"


class _Flat(HashableArray[Any]):
    """An array of one dimension. Its reads go straight to the list's own method, with no Python call."""

    __slots__ = ()
    __getitem__ = vars(HashableArray)["_read"]


class _Row:
    """One row of a two-dimensional array. Writes go through the array, so that its hash follows."""

    __slots__ = ("_array", "_row")

    def __init__(self, array: HashableArray[Any], row: int) -> None:
        array._offset((row, 0))
        self._array, self._row = array, row

    def __getitem__(self, column: int) -> Any:
        return self._array[self._row, column]

    def __setitem__(self, column: int, value: Any) -> None:
        self._array[self._row, column] = value

    def __len__(self) -> int:
        return self._array.shape[1]

    def __iter__(self) -> Iterator[Any]:
        return (self[column] for column in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, _Row | list) else NotImplemented

    def count(self, value: object) -> int:
        return list(self).count(value)

    def __repr__(self) -> str:
        return repr(list(self))


def _checked(shape: tuple[Any, ...]) -> tuple[int, ...]:
    if len(shape) not in (1, 2) or not all(
        isinstance(size, numbers.Integral) and int(size) >= 1 for size in shape
    ):
        raise InputError(f"a HashableArray has one or two dimensions of 1 or more, not {shape!r:.40}")
    return tuple(map(int, shape))


def _unnest(items: list[Any]) -> tuple[tuple[int, ...], list[Any]]:
    if not items or not isinstance(items[0], list):
        return (len(items),), items
    if any(not isinstance(row, list) or len(row) != len(items[0]) for row in items):
        raise InputError("the rows of a HashableArray must be lists of one length")
    return (len(items), len(items[0])), list(itertools.chain.from_iterable(items))
