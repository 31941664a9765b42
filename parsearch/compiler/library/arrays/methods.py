"""The operators and methods of NumPy's numbers and arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from parsearch.compiler.intrinsics import float_bits
from parsearch.compiler.library.arrays import (
    along_axes,
    arranging,
    functions,
    indexing,
    products,
    sorts,
    splicing,
    ufuncs,
)
from parsearch.compiler.library.arrays.casting import check_single, fitted, in_python, word
from parsearch.compiler.library.arrays.elementwise import binary, unary
from parsearch.compiler.library.arrays.layouts import size_of, steps_along, steps_for
from parsearch.compiler.library.arrays.making import kind_for
from parsearch.compiler.library.arrays.mapping import as_kind, copied
from parsearch.compiler.library.arrays.nesting import as_lists, is_sequence, operand_from
from parsearch.compiler.library.arrays.values import (
    FITS_IN_PLACE,
    Array,
    Bool,
    Float32,
    Float64,
    Int64,
    Integer,
    Number,
    Objects,
)
from parsearch.compiler.library.arrays.views import (
    axes_of,
    can_broadcast,
    flat_place,
    in_memory_order,
    is_turned,
    item_at,
    item_of,
    numbers_in,
    places_in,
    shape_of,
    transposed,
)
from parsearch.compiler.library.packed_numbers import Bytes
from parsearch.compiler.library.primitives import (
    c_function,
    give_up,
    hash_of,
    poke,
    refuse,
    write,
    write_item,
    writes_canonically,
)
from parsearch.compiler.library.registry import fresh, methods_of

WRAPS = SPLITS_ARGUMENTS = True

_EMPTY_IS_FALSE = np.lib.NumpyVersion(np.__version__) < "2.2.0"
_CONVERTS_ONE_ITEM = np.lib.NumpyVersion(np.__version__) < "2.4.0"
# Whether a number's `==` gives one of NumPy's bools for these, or leaves the answer to Python
_COMPARES_TEXTS, _COMPARES_OBJECTS = (isinstance(np.int64(0) == each, np.bool_) for each in ("", object()))

_ARITHMETIC = {
    "add": ufuncs.add,
    "sub": ufuncs.subtract,
    "mul": ufuncs.multiply,
    "truediv": ufuncs.divide,
    "floordiv": ufuncs.floor_divide,
    "mod": ufuncs.remainder,
    "pow": ufuncs.power,
    "and": ufuncs.bitwise_and,
    "or": ufuncs.bitwise_or,
    "xor": ufuncs.bitwise_xor,
    "lshift": ufuncs.left_shift,
    "rshift": ufuncs.right_shift,
}
_COMPARISONS = {
    "eq": ufuncs.equal,
    "ne": ufuncs.not_equal,
    "lt": ufuncs.less,
    "le": ufuncs.less_equal,
    "gt": ufuncs.greater,
    "ge": ufuncs.greater_equal,
}


def _is_operand(value: Any) -> bool:
    return isinstance(value, (Array, Number, int, float)) or is_sequence(value)


def _operator(operation: Any, is_reflected: bool = False) -> Any:
    is_comparison = operation in ufuncs.COMPARISONS
    keeps_kind = is_comparison or operation in (ufuncs.add, ufuncs.subtract, ufuncs.multiply)

    def operator(self: Any, other: Any) -> Any:
        is_wide = keeps_kind and isinstance(self, (Int64, Float64))
        if is_wide and (type(other) is int or isinstance(other, self.KIND)):  # common, and quick to compile
            given = fitted(self.KIND, other)
            x, y = (given, self.number) if is_reflected else (self.number, given)
            return (Bool if is_comparison else self.KIND)(operation(self.KIND, x, y, None))
        if not _is_operand(other):
            return _with_foreign(operation, self, other)
        if operation is ufuncs.multiply and isinstance(self, Number) and isinstance(other, (list, tuple)):
            return other * word(self)
        is_of_double = operation is ufuncs.power and not is_reflected and self.KIND is Float64
        if is_of_double and type(other) in (int, float):
            if isinstance(self, Number):  # which NumPy leaves to C, as Python does
                return Float64(c_function("pow", self.number, other))
            if other == 2:
                return self * self
        return binary(operation, other, self) if is_reflected else binary(operation, self, other)

    return operator


def _with_foreign(operation: Any, own: Any, other: Any) -> Any:
    is_equality = operation is ufuncs.equal or operation is ufuncs.not_equal
    in_numpy = other is not None and (_COMPARES_TEXTS if type(other) is str else _COMPARES_OBJECTS)
    if own.KIND.IS_PLAIN or (is_equality and (isinstance(own, Array) or in_numpy)):
        return binary(operation, own, other)
    if not is_equality and (other is None or (type(other) is str and operation is not ufuncs.multiply)):
        raise TypeError("a number is required")
    if not isinstance(other, str):
        check_single(other)
    return NotImplemented


def _in_place(operation: Any) -> Any:
    def operator(self: Any, other: Any) -> Any:
        indexing.check_writable(self)
        operand = operand_from(other)
        if not can_broadcast(self.shape, shape_of(operand)):  # which error comes first depends on the dtypes
            give_up("the two shapes cannot be broadcast together; reshape one of them")
        result = binary(operation, self, operand)
        if not FITS_IN_PLACE[result.KIND][self.KIND]:
            raise TypeError("the result does not fit the array's dtype")
        if result.shape != self.shape:
            raise ValueError("the result does not fit the array's shape")
        indexing.assign(self, result)
        return self

    return operator


class _Shared:
    """What numbers and arrays have alike."""

    def __neg__(self) -> Any:
        return unary(ufuncs.negative, self)

    def __pos__(self) -> Any:
        return unary(ufuncs.positive, self)

    def __invert__(self) -> Any:
        return unary(ufuncs.invert, self)

    def __abs__(self) -> Any:
        return unary(ufuncs.absolute, self)

    @property
    def dtype(self: Any) -> Any:
        return self.KIND.DTYPE

    def astype(self: Any, dtype: Any) -> Any:
        made = as_kind(self, Float64 if dtype is None else kind_for(self.KIND, dtype))
        return made.number if isinstance(made, Number) and made.IS_PLAIN else made

    any, all, sum = along_axes.any_true, along_axes.all_true, along_axes.total
    min, max = along_axes.least, along_axes.greatest


@methods_of(Number)
class NumberMethods(_Shared):
    def item(self: Any) -> Any:
        return in_python(self.KIND, self.number)

    tolist = item

    def __bool__(self: Any) -> Any:
        return self.number != 0

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __hash__(self: Any) -> int:
        return hash_of(in_python(self.KIND, self.number))

    def __round__(self: Any, ndigits: Any = None) -> Any:
        if ndigits is not None:
            refuse("NumPy's own rounding to digits cannot be compiled; write round(float(x), n)")
        if self.KIND is Bool:
            raise TypeError("NumPy's bools cannot be rounded")
        return round(self.item())

    def copy(self) -> Any:
        return self


@methods_of(Integer)
class IntegerMethods:
    __index__ = NumberMethods.item


@dataclass(frozen=True, eq=False)
class Flat:
    """`array.flat`."""

    array: Any

    def _place(self, index: Any) -> Any:
        if isinstance(index, (slice, Array, list, tuple)):
            refuse("`flat` can be compiled only with one int as its index; use ravel()")
        return flat_place(self.array, index)

    def __getitem__(self, index: Any) -> Any:
        return item_at(self.array, self._place(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        indexing.check_writable(self.array)
        poke(self.array.cells, self._place(index), fitted(self.array.KIND, value))

    def __len__(self) -> Any:
        return size_of(self.array.shape)

    def __eq__(self, other: object) -> Any:
        refuse("`flat` cannot be compared in compiled code; use ravel()")

    def __iter__(self) -> Iterator[Any]:
        for place in places_in(self.array):
            yield item_at(self.array, place)


@methods_of(Array)
class ArrayMethods(_Shared):
    __getitem__ = indexing.get_item
    __setitem__ = indexing.set_item
    __hash__: Any = None
    dot, take, repeat = products.dot, splicing.take, splicing.repeat
    prod, mean, trace = along_axes.product, along_axes.mean, along_axes.trace
    argmin, argmax = along_axes.index_of_least, along_axes.index_of_greatest
    nonzero, cumsum = functions.nonzero, along_axes.running_total
    diagonal, flatten, ravel = arranging.diagonal, arranging.flatten, arranging.ravel
    swapaxes, squeeze = arranging.swap_axes, arranging.squeeze
    sort, argsort = sorts.sort_in_place, sorts.argsort
    copy, tolist, T = copied, as_lists, property(transposed)

    def __matmul__(self, other: Any) -> Any:
        return products.dot(self, other)

    def __rmatmul__(self, other: Any) -> Any:
        return products.dot(other, self)

    def __imatmul__(self, other: Any) -> Any:
        refuse("`@=` cannot be compiled; write `a[:] = a @ b`")

    def __len__(self: Any) -> Any:
        return self.shape[0]

    def __iter__(self: Any) -> Iterator[Any]:
        for index in range(self.shape[0]):
            yield item_of(self, index)

    def __contains__(self, wanted: Any) -> bool:
        return bool(along_axes.any_true(self == wanted))

    def __bool__(self: Any) -> bool:
        if self.size != 1 and not (_EMPTY_IS_FALSE and self.size == 0):
            raise ValueError("only an array of one item has a truth")
        if self.KIND.WIDTH:  # whether a blank is true depends on the version
            return bool(along_axes.count_nonzero(self))
        return self.size == 1 and bool(self.item())

    def __int__(self: Any) -> Any:
        return int(_only_item(self))

    def __float__(self: Any) -> Any:
        return float(_only_item(self))

    def __copy__(self: Any) -> Any:
        return as_kind(self, self.KIND)

    @property
    def size(self: Any) -> Any:
        return size_of(self.shape)

    @property
    def ndim(self: Any) -> int:
        return len(self.shape)

    @property
    def flat(self) -> Flat:
        return Flat(self)

    def item(self: Any, *index: Any) -> Any:
        if len(index) == 0:
            if self.size != 1:
                raise ValueError("the array has not just one item")
            return _in_python(self.flat[0], self.KIND)
        place = index[0] if len(index) == 1 else index
        if isinstance(place, tuple) and len(place) != len(self.shape):
            give_up("item() takes one index, or one for each axis; write them out")
        return _in_python(self[place] if isinstance(place, tuple) else self.flat[place], self.KIND)

    def fill(self: Any, value: Any) -> None:
        indexing.assign(self, self.KIND(fitted(self.KIND, value)))

    def transpose(self, *axes: Any) -> Any:
        return arranging.transpose(self, None if len(axes) == 0 else axes[0] if len(axes) == 1 else axes)

    def clip(self, min: Any = None, max: Any = None) -> Any:
        return functions.clip(self, min, max)

    def reshape(self, *shape: Any) -> Any:
        return arranging.reshape(self, shape[0] if len(shape) == 1 else shape)

    @fresh
    def tobytes(self: Any) -> Any:
        if self.KIND is Objects or self.KIND is Float32:
            give_up("the bytes of objects or float32s cannot be compiled; use tuple(array.flat)")
        shifts = range(0, 32 if self.KIND.WIDTH else self.KIND.BITS, 8)
        return Bytes([bits >> shift & 255 for bits in _words_in(self) for shift in shifts])

    # For copies and keys of boards. A view counts as the array that Python's copy would make of it.

    def is_whole(self: Any) -> Any:
        has_all_cells = self.offset == 0 and len(self.cells) == self.size
        is_whole = has_all_cells and self.is_writable and self.steps == steps_along(self.shape, axes_of(self))
        if self.KIND is Objects and not is_whole:  # a copy of a view would share the objects
            give_up("compiled code keeps no view of an array of objects in a board; keep its copy()")
        return is_whole

    def is_written_whole(self: Any) -> Any:
        return self.is_whole() and not (is_turned(self) and writes_canonically())

    def write_view(self: Any) -> None:
        items, steps = self, steps_for(self.shape)
        if is_turned(self) and not writes_canonically():
            items, steps = in_memory_order(self), steps_along(self.shape, axes_of(self))
        write(self.size)
        for place in places_in(items):
            write_item(self.cells, place)
        write((self.shape, steps, 0, True))


def _only_item(array: Any) -> Any:
    if not _CONVERTS_ONE_ITEM or array.size != 1:
        raise TypeError("the array is not a single number")
    return array.item()


def _words_in(array: Any) -> Iterator[int]:
    for cell in numbers_in(array):
        if array.KIND.WIDTH:
            for place in range(array.KIND.WIDTH):
                yield ord(cell[place]) if place < len(cell) else 0
        else:
            yield float_bits(cell) if array.KIND.IS_FLOAT else cell


def _in_python(item: Any, kind: Any) -> Any:
    return item if kind.IS_PLAIN else item.item()


for _name, _operation in (_ARITHMETIC | _COMPARISONS).items():
    setattr(_Shared, f"__{_name}__", _operator(_operation))
for _name, _operation in _ARITHMETIC.items():
    setattr(_Shared, f"__r{_name}__", _operator(_operation, is_reflected=True))
    setattr(ArrayMethods, f"__i{_name}__", _in_place(_operation))
