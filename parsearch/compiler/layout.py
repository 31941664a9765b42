"""Where a compiled board's fields lie in memory, and how a Python board gets there."""

from __future__ import annotations

import operator
import struct
from dataclasses import dataclass
from typing import Any

from parsearch.board.fields import Field, Role, place_of
from parsearch.board.hashable_array import HashableArray
from parsearch.board.protocol import Board
from parsearch.errors import GameError

WORD = 8
MAX_BOARD_BYTES = 8192
ZOBRIST_FACTORS = (0x1E3779B97F4A7C15, 0x2545F4914F6CDD1D)

_MASK = (1 << 64) - 1
_TYPE_NAMES = {"b": "Int8", "h": "Int16", "i": "Int32", "q": "int", "Q": "UInt64"}


@dataclass(frozen=True)
class Slot:
    offset: int
    code: str
    shape: tuple[int, ...] = ()
    hashed: bool = False
    """Whether the word before the cells holds their Zobrist hash."""

    @property
    def count(self) -> int:
        return 1 if not self.shape else self.shape[0] * (self.shape[1] if len(self.shape) > 1 else 1)

    @property
    def size(self) -> int:
        return self.count * struct.calcsize(self.code)


class Layout:
    """The fields that identify a position come first, in whole words; derived ones follow."""

    def __init__(self, board: Board, fields: dict[str, Field]) -> None:
        self._game = type(board)
        self.slots: dict[str, Slot] = {}
        self.constants = {
            f.name: self._value(board, f.name) for f in fields.values() if f.role is Role.CONSTANT
        }
        self.size = 0
        self._place(board, [field for field in fields.values() if field.role is Role.STATE])
        self.state_words = self.size // WORD
        self._place(board, [field for field in fields.values() if field.role is Role.DERIVED])
        if self.size > MAX_BOARD_BYTES:
            raise GameError(
                f"{place_of(self._game)}: {self._game.__name__}'s fields take {self.size:,} bytes, and a "
                f"compiled board may take {MAX_BOARD_BYTES:,}; use Int8 cells, or mark constants as Final"
            )

    @property
    def is_bitboard(self) -> bool:
        return any(slot.code == "Q" for slot in self.slots.values())

    def words_to_hash(self) -> list[int]:
        """The state's words, without the cells whose hash is kept up anyway."""
        hashed = [range(s.offset, s.offset + s.size) for s in self.slots.values() if s.hashed]
        return [word for word in range(self.state_words) if not any(word * WORD in span for span in hashed)]

    def pack(self, board: Board) -> bytes:
        record = bytearray(self.size)
        for name, slot in self.slots.items():
            value = self._value(board, name)
            try:
                cells = _flatten(value) if slot.shape else [value]
                cells = [bool(cell) if slot.code == "?" else operator.index(cell) for cell in cells]
                struct.pack_into(f"={slot.count}{slot.code}", record, slot.offset, *cells)
            except (struct.error, TypeError):
                raise self._error(
                    name,
                    f"holds {value!r:.60}, which does not fit a compiled field of "
                    f"{slot.count} x {_TYPE_NAMES.get(slot.code, slot.code)}; keep its size fixed and its "
                    "values ints, or annotate a wider type (Int16, Int32, int, UInt64)",
                ) from None
            if slot.hashed:
                struct.pack_into("=Q", record, slot.offset - WORD, _zobrist_hash(cells))
        return bytes(record)

    def spans(self) -> dict[str, slice]:
        return {name: slice(slot.offset, slot.offset + slot.size) for name, slot in self.slots.items()}

    def differing_fields(self, first: bytes, second: bytes) -> list[str]:
        return [name for name, span in self.spans().items() if first[span] != second[span]]

    def _value(self, board: Board, name: str) -> Any:
        try:
            return getattr(board, name)
        except AttributeError:
            raise self._error(name, "is annotated but has no value; set it in __init__") from None

    def _error(self, name: str, problem: str) -> GameError:
        return GameError(f"{place_of(self._game, name)}: {self._game.__name__}.{name} {problem}")

    def _place(self, board: Board, fields: list[Field]) -> None:
        shapes = {field.name: self._describe(board, field) for field in fields}
        # Widest first, so that each lies aligned with no gaps.
        for name, slot in sorted(
            shapes.items(), key=lambda s: (not s[1].hashed, -struct.calcsize(s[1].code))
        ):
            self.size += WORD * slot.hashed
            self.slots[name] = Slot(self.size, slot.code, slot.shape, slot.hashed)
            self.size += _whole_words(slot.size) if slot.hashed else slot.size
        self.size = _whole_words(self.size)

    def _describe(self, board: Board, field: Field) -> Slot:
        if not field.is_array:
            return Slot(0, field.code or "q")
        value = self._value(board, field.name)
        shape, code = getattr(value, "shape", None), field.code
        if shape is None and hasattr(value, "__len__") and len(value) > 0:
            shape = (len(value), len(value[0])) if isinstance(value[0], list) else (len(value),)
        if code is None and shape:
            code = _cell_code(value)
        if not shape or len(shape) > 2 or 0 in shape or code is None:
            raise self._error(
                field.name,
                f"holds {value!r:.60}; a compiled array has one or two "
                "dimensions, holds ints, and gets its full, fixed size in __init__",
            )
        if field.name not in vars(board):
            raise self._error(
                field.name, "is shared by every board; make it in __init__, or annotate it Final"
            )
        if len(shape) == 2 and isinstance(value, list):
            if any(not isinstance(row, list) or len(row) != shape[1] for row in value):
                raise self._error(field.name, "has rows of different lengths; pad them to one length")
            if len(set(map(id, value))) < len(value):
                cure = "write [[0] * columns for _ in range(rows)]"
                raise self._error(field.name, f"holds one row several times over; {cure}")
        return Slot(0, code, tuple(shape), isinstance(value, HashableArray))


def _cell_code(array: Any) -> str | None:
    try:
        view = memoryview(array)
    except TypeError:
        return None
    if view.format == "?":
        return "?"
    if view.format.lower() not in ("b", "h", "i", "l", "q"):
        return None
    code = {1: "b", 2: "h", 4: "i", 8: "q"}[view.itemsize]
    return code if view.format.islower() else code.upper()


def _flatten(array: Any) -> list[Any]:
    cells = array.tolist() if hasattr(array, "tolist") else list(array)
    return [cell for row in cells for cell in row] if cells and isinstance(cells[0], list) else cells


def _zobrist_hash(cells: list[int]) -> int:
    first, second = ZOBRIST_FACTORS
    total = 0
    for index, cell in enumerate(cells):
        bits = (cell + (index + 1) * first) * second & _MASK
        total ^= (bits ^ bits >> 32) * first & _MASK
    return total


def _whole_words(size: int) -> int:
    return -(-size // WORD) * WORD


def signed(number: int) -> int:
    """A 64-bit pattern as compiled code sees it."""
    return number - (1 << 64) if number >= 1 << 63 else number
