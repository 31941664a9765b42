"""`HashableArray`. Compiled code keys a board by its cells, so no hash is kept up to date here."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from parsearch.board.hashable_array import HashableArray
from parsearch.compiler.library.primitives import give_up, hash_of, peek, poke
from parsearch.compiler.library.registry import ORIGINALS, StandIn, converts, fresh, replaces
from parsearch.compiler.library.sequences import GOLDEN_RATIO
from parsearch.errors import InputError

WRAPS = True


def place_on(index: Any, length: int) -> int:
    """An index, counted from the end if it is negative."""
    place = range(index).stop  # which takes just what Python takes for an index
    if 0 <= place < length:
        return place
    if -length <= place < 0:
        return place + length
    raise IndexError("index out of range")


@dataclass(frozen=True, eq=False)
class _Cells:
    IS_ARRAY = True

    cells: list[Any]

    def __eq__(self, other: Any) -> Any:
        return isinstance(other, _Cells) and self.cells == other.cells and self.shape == other.shape

    def __hash__(self) -> int:
        code = 0
        for cell in self.cells:
            code = (code + hash_of(cell)) * GOLDEN_RATIO
        return code

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.cells),)

    def count(self, value: Any) -> int:
        return self.cells.count(value)


@dataclass(frozen=True, eq=False)
class CellLine(_Cells):
    @fresh
    def __getitem__(self, index: Any) -> Any:
        return self.cells[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        poke(self.cells, place_on(index, len(self.cells)), value)

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.cells)

    @fresh
    def clone(self) -> CellLine:
        return CellLine(self.cells.copy())

    copy = __copy__ = clone

    @fresh
    def tolist(self) -> list[Any]:
        return self.cells.copy()


@dataclass(frozen=True, eq=False)
class CellGrid(_Cells):
    rows: int
    columns: int

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rows, self.columns

    def _row(self, row: Any) -> CellRow:
        return CellRow(self.cells, place_on(row, self.rows) * self.columns, self.columns)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            row, column = index
            return self._row(row)[column]
        return self._row(index)

    def __setitem__(self, index: Any, value: Any) -> None:
        if not isinstance(index, tuple):
            raise TypeError("a row of a HashableArray cannot be replaced")
        row, column = index
        self._row(row)[column] = value

    def __len__(self) -> int:
        return self.rows

    def __iter__(self) -> Iterator[CellRow]:
        for row in range(self.rows):
            yield CellRow(self.cells, row * self.columns, self.columns)

    @fresh
    def clone(self) -> CellGrid:
        return CellGrid(self.cells.copy(), self.rows, self.columns)

    copy = __copy__ = clone

    @fresh
    def tolist(self) -> list[Any]:
        return [list(row) for row in self]


@dataclass(frozen=True, eq=False)
class CellRow:
    cells: list[Any]
    start: int
    length: int

    def __getitem__(self, column: Any) -> Any:
        return peek(self.cells, self.start + place_on(column, self.length))

    def __setitem__(self, column: Any, value: Any) -> None:
        poke(self.cells, self.start + place_on(column, self.length), value)

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Any]:
        for column in range(self.length):
            yield peek(self.cells, self.start + column)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CellRow | list) and list(self) == list(other)

    def count(self, value: Any) -> int:
        total = 0
        for cell in self:
            if cell == value:
                total += 1
        return total


ORIGINALS[CellLine] = ORIGINALS[CellGrid] = HashableArray


@replaces(HashableArray)
@fresh
def new_array(shape: Any, fill: Any = 0) -> Any:
    if isinstance(shape, list):
        _size(len(shape))
        if not isinstance(shape[0], list):
            return CellLine(shape.copy())
        columns = _size(len(shape[0]))
        for row in shape:
            if not isinstance(row, list) or len(row) != columns:
                raise InputError("the rows of a HashableArray must be lists of one length")
        return CellGrid([cell for row in shape for cell in row], len(shape), columns)
    if not isinstance(shape, tuple):
        return CellLine([fill] * _size(shape))
    if len(shape) == 1:
        return CellLine([fill] * _size(shape[0]))
    rows, columns = shape
    return CellGrid([fill] * (_size(rows) * _size(columns)), _size(rows), _size(columns))


def _size(size: Any) -> int:
    if size >= 1 << 31:
        give_up("compiled code has no array of 2**31 cells; make a smaller one")
    if size < 1:
        raise InputError("a HashableArray has dimensions of 1 or more")
    return range(size).stop


@converts(HashableArray)
def _convert(array: HashableArray[Any]) -> StandIn:
    shape, cells = array.__getstate__()[:2]
    if len(shape) == 1:
        return StandIn(CellLine, cells=cells)
    return StandIn(CellGrid, cells=cells, rows=shape[0], columns=shape[1])
