"""Turns the Python constants that a function reaches into values that compiled code can hold."""

from __future__ import annotations

import array
import functools
import hashlib
import inspect
import numbers
from types import MethodType
from typing import Any

from llvmlite import ir
from numba.core.imputils import lower_constant

from parsearch.compiler.layout import signed
from parsearch.compiler.translate import cells
from parsearch.compiler.translate.cells import I64, Cells, Dimension
from parsearch.compiler.translate.records import Routine

_LONGEST_TUPLE = 4  # longer sequences become tables in memory


class Unsupported(Exception):
    """The message says what to change; the translator adds where."""


class Function:
    def __init__(self, kind: Routine) -> None:
        self._numba_type_ = kind


class Table:
    """A nested sequence of numbers. Rows may differ in length."""

    def __init__(self, rows: list[Any]) -> None:
        dimensions = _dimensions([rows])
        numbers = list(_padded(rows, dimensions))
        code = _narrowest(numbers)
        if code == "d" and any(ragged for _, ragged in dimensions):
            raise Unsupported("a table of floats needs rows of one length")
        self.data = array.array(code, numbers).tobytes()
        self.symbol = "table." + hashlib.sha256(self.data).hexdigest()[:24]
        self._numba_type_ = Cells(code, dimensions, hashed=False, writable=False)

    def declare(self, module: Any) -> Any:
        if self.symbol not in module.globals:
            variable = ir.GlobalVariable(module, ir.ArrayType(ir.IntType(8), len(self.data)), self.symbol)
            variable.global_constant, variable.align = True, 8
        return module.globals[self.symbol]


def lift(translator: Any, value: Any) -> Any:
    """What stands for `value` in compiled code."""
    value = getattr(value, "py_func", value) if callable(value) else value
    if isinstance(value, functools._lru_cache_wrapper):
        value = value.__wrapped__
    if isinstance(value, classmethod | functools.cached_property | MethodType):
        raise Unsupported("a classmethod or cached_property cannot be compiled; make it a plain method")
    if inspect.isfunction(value) and not value.__module__.startswith("numpy"):
        return Function(Routine(translator, value, None))
    if isinstance(value, dict):
        raise Unsupported("a dict cannot be compiled; use a tuple or list that an int indexes")
    if isinstance(value, numbers.Number) or getattr(value, "shape", None) == ():
        return lift_literal(value.item() if hasattr(value, "item") else value)
    if not _is_sequence(value):
        return value
    rows = _as_lists(value)
    if isinstance(value, tuple) and 0 < len(rows) <= _LONGEST_TUPLE and not isinstance(rows[0], list):
        return tuple(rows)
    return Table(rows)


def lift_literal(value: Any) -> Any:
    if isinstance(value, tuple | frozenset):
        return tuple(map(lift_literal, value))
    if isinstance(value, bool) or not isinstance(value, int):
        return value
    if not -(1 << 63) <= value < 1 << 64:
        raise Unsupported(f"{int(value)} needs more than 64 bits; split it over several ints")
    return signed(int(value))


def _is_sequence(value: Any) -> bool:
    kinds = (tuple, list, set, frozenset, range, bytes, bytearray)
    return isinstance(value, kinds) or (hasattr(value, "tolist") and hasattr(value, "__len__"))


def _as_lists(value: Any) -> Any:
    if _is_sequence(value):
        return [_as_lists(item) for item in (value.tolist() if hasattr(value, "tolist") else value)]
    value = value.item() if hasattr(value, "item") else value
    if not isinstance(value, int | float):
        raise Unsupported(f"a constant table may hold only numbers, not {value!r:.30}")
    return lift_literal(value)


def _dimensions(rows: list[Any]) -> tuple[Dimension, ...]:
    """The dimensions that all of `rows` fit."""
    nested = {isinstance(row, list) for row in rows}
    if True not in nested:
        return ()
    if False in nested:
        raise Unsupported("a constant table may not mix numbers and rows")
    lengths = {len(row) for row in rows}
    return (max(lengths), len(lengths) > 1), *_dimensions([item for row in rows for item in row])


def _padded(row: Any, dimensions: tuple[Dimension, ...]) -> list[Any]:
    if not dimensions:
        return [row]
    numbers = [len(row)] if dimensions[0][1] else []
    for item in row:
        numbers += _padded(item, dimensions[1:])
    return numbers + [0] * (cells.span(dimensions) - len(numbers))


def _narrowest(numbers: list[Any]) -> str:
    if any(isinstance(number, float) for number in numbers):
        return "d"
    reach = max((max(number, ~number) for number in numbers), default=0)
    return next(code for code, bits in zip("bhiq", (7, 15, 31, 63), strict=True) if reach < 1 << bits)


@lower_constant(Cells)
def _table_constant(context: Any, builder: Any, kind: Cells, table: Table) -> Any:
    base = builder.bitcast(table.declare(builder.module), ir.IntType(8).as_pointer())
    return cells.make_cells(context, builder, kind, base, I64(0))


@lower_constant(Routine)
def _function_constant(context: Any, builder: Any, kind: Routine, function: Function) -> Any:
    return context.get_dummy_value()
