"""Arrays in compiled code: a board's array fields, constant tables, and raw words.

Every integer that is read from them is an int64, so compiled code has one integer type.
"""

from __future__ import annotations

import operator
import struct
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import (
    lower_builtin,
    models,
    overload_attribute,
    overload_method,
    register_model,
    type_callable,
)

from parsearch.compiler.layout import WORD, ZOBRIST_FACTORS

I64 = ir.IntType(64)

Dimension = tuple[int, bool]
"""The greatest length, and whether the actual one is stored before the items."""


class Cells(types.IterableType):  # type: ignore[misc]
    """A bounds-checked view of numbers: the array's address, and the offset of this part of it."""

    def __init__(self, code: str, dimensions: tuple[Dimension, ...], hashed: bool, writable: bool) -> None:
        self.code, self.dimensions, self.hashed, self.writable = code, dimensions, hashed, writable
        shape = "x".join(f"{length}{'?' * ragged}" for length, ragged in dimensions)
        super().__init__(f"{'array' if writable else 'constant'}({shape} {code}{'#' * hashed})")

    @property
    def item_type(self) -> Any:
        if len(self.dimensions) == 1:
            return number_type(self.code)
        return Cells(self.code, self.dimensions[1:], self.hashed, self.writable)

    @property
    def iterator_type(self) -> Any:
        return CellsIterator(self)


class CellsIterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        super().__init__(f"iter({cells})", cells.item_type)


class RawWords(types.Type):  # type: ignore[misc]
    """The engine's own int64 words, unchecked. Shared ones are atomic, so that no load is hoisted."""

    def __init__(self, shared: bool) -> None:
        self.shared = shared
        super().__init__("shared words" if shared else "words")


@register_model(Cells)
class _CellsModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Cells) -> None:
        super().__init__(manager, kind, [("base", types.voidptr), ("offset", types.int64)])


@register_model(CellsIterator)
class _IteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: CellsIterator) -> None:
        super().__init__(
            manager, kind, [("cells", kind.cells), ("index", types.EphemeralPointer(types.int64))]
        )


register_model(RawWords)(models.OpaqueModel)


def number_type(code: str) -> Any:
    return {"?": types.boolean, "d": types.float64}.get(code, types.int64)


def span(dimensions: tuple[Dimension, ...]) -> int:
    """How many numbers an array of these dimensions takes."""
    return dimensions[0][1] + dimensions[0][0] * span(dimensions[1:]) if dimensions else 1


def _pointer(builder: Any, code: str, base: Any, index: Any) -> Any:
    kind = ir.DoubleType() if code == "d" else ir.IntType(8 * struct.calcsize(code))
    return builder.gep(builder.bitcast(base, kind.as_pointer()), [index], inbounds=True)


def _widen(builder: Any, code: str, stored: Any) -> Any:
    return builder.sext(stored, I64) if code in "bhiq" else builder.zext(stored, I64)


def load(builder: Any, code: str, base: Any, index: Any) -> Any:
    stored = builder.load(_pointer(builder, code, base, index))
    if code == "?":
        return builder.icmp_unsigned("!=", stored, stored.type(0))
    return stored if code == "d" else _widen(builder, code, stored)


def store(context: Any, builder: Any, code: str, base: Any, index: Any, value: Any, kind: Any) -> None:
    """Write a number, or fail if it does not fit."""
    pointer = _pointer(builder, code, base, index)
    value = context.cast(builder, value, kind, number_type(code))
    if code == "?":
        builder.store(builder.zext(value, ir.IntType(8)), pointer)
        return
    narrow = builder.trunc(value, ir.IntType(8 * struct.calcsize(code)))
    _fail_if(context, builder, builder.icmp_signed("!=", _widen(builder, code, narrow), value))
    builder.store(narrow, pointer)


def make_cells(context: Any, builder: Any, kind: Cells, base: Any, offset: Any) -> Any:
    view = context.make_helper(builder, kind)
    view.base, view.offset = base, offset
    return view._getvalue()


def _fail_if(context: Any, builder: Any, condition: Any) -> None:
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, IndexError)


def _length(builder: Any, kind: Cells, view: Any) -> Any:
    length, ragged = kind.dimensions[0]
    return load(builder, kind.code, view.base, view.offset) if ragged else I64(length)


def _checked_index(context: Any, builder: Any, kind: Cells, view: Any, index: Any) -> Any:
    length = _length(builder, kind, view)
    slot = cgutils.alloca_once_value(builder, index)
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
        from_end = builder.add(index, length)
        _fail_if(context, builder, builder.icmp_unsigned(">=", from_end, length))
        builder.store(from_end, slot)
    return builder.load(slot)


def _item_offset(builder: Any, kind: Cells, view: Any, index: Any) -> Any:
    start = builder.add(view.offset, I64(int(kind.dimensions[0][1])))
    return builder.add(start, builder.mul(index, I64(span(kind.dimensions[1:]))))


def _item(context: Any, builder: Any, kind: Cells, base: Any, offset: Any) -> Any:
    if len(kind.dimensions) == 1:
        return load(builder, kind.code, base, offset)
    return make_cells(context, builder, kind.item_type, base, offset)


def _locate(context: Any, builder: Any, kinds: Any, values: Any) -> tuple[Cells, Any, Any]:
    """Follow an index, or a tuple of them: the last array entered, its address, and the item's offset."""
    kind, view = kinds[0], context.make_helper(builder, kinds[0], values[0])
    is_tuple = isinstance(kinds[1], types.BaseTuple)
    indices = cgutils.unpack_tuple(builder, values[1]) if is_tuple else [values[1]]
    for depth, (index, index_kind) in enumerate(zip(indices, _indices(kinds[1]), strict=True)):
        kind = kind.item_type if depth else kind
        index = _checked_index(
            context, builder, kind, view, context.cast(builder, index, index_kind, types.int64)
        )
        view.offset = _item_offset(builder, kind, view, index)
    return kind, view.base, view.offset


def _indices(index: Any) -> list[Any]:
    return list(index) if isinstance(index, types.BaseTuple) else [index]


def is_whole(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Boolean)


def _indexed_type(array: Any, index: Any) -> Any:
    if isinstance(array, RawWords):
        return types.int64 if is_whole(index) else None
    for part in _indices(index):
        if not isinstance(array, Cells) or not is_whole(part):
            return None
        array = array.item_type
    return array


@type_callable(operator.getitem)
def _type_getitem(context: Any) -> Any:
    return _indexed_type


@type_callable(operator.setitem)
def _type_setitem(context: Any) -> Any:
    def typer(array: Any, index: Any, value: Any) -> Any:
        writable = isinstance(array, RawWords) or (isinstance(array, Cells) and array.writable)
        return types.none if writable and is_whole(_indexed_type(array, index)) and is_whole(value) else None

    return typer


@type_callable(len)
def _type_len(context: Any) -> Any:
    return lambda array: types.int64 if isinstance(array, Cells) else None


@type_callable(operator.contains)
def _type_contains(context: Any) -> Any:
    return lambda array, item: (
        types.boolean if isinstance(array, Cells) and is_whole(array.item_type) else None
    )


@lower_builtin(operator.getitem, Cells, types.Any)
def _getitem(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _item(context, builder, *_locate(context, builder, signature.args, values))


@lower_builtin(operator.setitem, Cells, types.Any, types.Any)
def _setitem(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, base, offset = _locate(context, builder, signature.args, values)
    before = load(builder, kind.code, base, offset)
    store(context, builder, kind.code, base, offset, values[2], signature.args[2])
    if kind.hashed:
        after = load(builder, kind.code, base, offset)
        change = builder.xor(_zobrist_key(builder, offset, before), _zobrist_key(builder, offset, after))
        place = _pointer(builder, "q", base, I64(-1))
        builder.store(builder.xor(builder.load(place), change), place)
    return context.get_dummy_value()


def _zobrist_key(builder: Any, index: Any, cell: Any) -> Any:
    """The same function as in `layout`, which hashes the root."""
    first, second = map(I64, ZOBRIST_FACTORS)
    bits = builder.add(builder.zext(cell, I64), builder.mul(builder.add(index, I64(1)), first))
    bits = builder.mul(bits, second)
    return builder.mul(builder.xor(bits, builder.lshr(bits, I64(32))), first)


@lower_builtin(len, Cells)
def _len(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _length(builder, signature.args[0], context.make_helper(builder, signature.args[0], values[0]))


@lower_builtin(operator.contains, Cells, types.Any)
def _contains(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    def contains(cells: Any, wanted: int) -> bool:
        for cell in cells:
            if cell == wanted:
                return True
        return False

    return context.compile_internal(builder, contains, signature, values)


@overload_attribute(Cells, "shape")
def _shape(cells):  # type: ignore[no-untyped-def]
    shape = tuple(length for length, _ in cells.dimensions)
    return None if any(ragged for _, ragged in cells.dimensions) else lambda cells: shape


@overload_method(Cells, "count")
def _count(cells, wanted):  # type: ignore[no-untyped-def]  # Numba compares the two signatures
    def count(cells, wanted):  # type: ignore[no-untyped-def]
        total = 0
        for cell in cells:
            total += cell == wanted
        return total

    return count if len(cells.dimensions) == 1 else None


@lower_builtin("getiter", Cells)
def _getiter(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.cells, iterator.index = values[0], cgutils.alloca_once_value(builder, I64(0))
    return iterator._getvalue()


@lower_builtin("iternext", CellsIterator)
@iternext_impl(RefType.UNTRACKED)
def _iternext(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    kind = signature.args[0].cells
    iterator = context.make_helper(builder, signature.args[0], values[0])
    view, index = context.make_helper(builder, kind, iterator.cells), builder.load(iterator.index)
    has_item = builder.icmp_signed("<", index, _length(builder, kind, view))
    result.set_valid(has_item)
    with builder.if_then(has_item):
        result.yield_(_item(context, builder, kind, view.base, _item_offset(builder, kind, view, index)))
        builder.store(builder.add(index, I64(1)), iterator.index)


def word_pointer(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    return _pointer(builder, "q", values[0], context.cast(builder, values[1], kinds[1], types.int64))


@lower_builtin(operator.getitem, RawWords, types.Any)
def _get_word(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pointer = word_pointer(context, builder, signature.args, values)
    return (
        builder.load_atomic(pointer, "monotonic", WORD) if signature.args[0].shared else builder.load(pointer)
    )


@lower_builtin(operator.setitem, RawWords, types.Any, types.Any)
def _set_word(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pointer = word_pointer(context, builder, signature.args, values)
    value = context.cast(builder, values[2], signature.args[2], types.int64)
    if signature.args[0].shared:
        builder.store_atomic(value, pointer, "monotonic", WORD)
    else:
        builder.store(value, pointer)
    return context.get_dummy_value()
