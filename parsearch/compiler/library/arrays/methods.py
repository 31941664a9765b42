"""The operators and methods of NumPy's numbers and arrays."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from parsearch.compiler.library.arrays import arranging, functions, indexing, reducing, sorts, ufuncs
from parsearch.compiler.library.arrays.casting import fitted, in_python, kind_named, word
from parsearch.compiler.library.arrays.elementwise import binary, unary
from parsearch.compiler.library.arrays.mapping import as_kind, copied
from parsearch.compiler.library.arrays.nesting import as_lists, is_sequence, item_of
from parsearch.compiler.library.arrays.values import FITS_IN_PLACE, Array, Bool, Float64, Integer, Number
from parsearch.compiler.library.arrays.views import (
    flat_place,
    in_memory_order,
    is_turned,
    numbers_in,
    places_in,
    size_of,
    steps_for,
    transposed,
)
from parsearch.compiler.library.packed_numbers import Bytes
from parsearch.compiler.library.primitives import (
    hash_of,
    peek,
    poke,
    refuse,
    write,
    write_item,
    writes_canonically,
)
from parsearch.compiler.library.registry import fresh, methods_of

WRAPS = SPLITS_ARGUMENTS = True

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
    def operator(self: Any, other: Any) -> Any:
        if not _is_operand(other):
            return _with_foreign(operation, self, other)
        if operation is ufuncs.multiply and isinstance(self, Number) and isinstance(other, (list, tuple)):
            return other * word(self)
        is_of_double = operation is ufuncs.power and not is_reflected and self.KIND is Float64
        if is_of_double and type(other) in (int, float):
            if isinstance(self, Number):  # which NumPy leaves to C, as Python does
                return Float64(math.pow(self.number, other))
            if other == 2:
                return self * self
        return binary(operation, other, self) if is_reflected else binary(operation, self, other)

    return operator


def _with_foreign(operation: Any, own: Any, other: Any) -> Any:
    if operation is ufuncs.equal or operation is ufuncs.not_equal:
        if isinstance(own, Number) and (other is None or isinstance(other, str)):
            return operation is ufuncs.not_equal
        if other is not None:
            refuse("compiled code compares NumPy's values only with numbers; use int() or tolist() first")
        raise TypeError("compiled code compares an array with None only by `is`")
    return NotImplemented


def _in_place(operation: Any) -> Any:
    def operator(self: Any, other: Any) -> Any:
        result = binary(operation, self, other)
        if not FITS_IN_PLACE[result.KIND][self.KIND] or result.shape != self.shape:
            raise TypeError("the result does not fit the array")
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

    def astype(self, dtype: Any) -> Any:
        return as_kind(self, kind_named(dtype))

    any = reducing.any_true
    all = reducing.all_true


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
        return self.array.KIND(peek(self.array.cells, self._place(index)))

    def __setitem__(self, index: Any, value: Any) -> None:
        indexing.check_writable(self.array)
        poke(self.array.cells, self._place(index), fitted(self.array.KIND, value))

    def __len__(self) -> Any:
        return size_of(self.array.shape)

    def __eq__(self, other: object) -> Any:
        refuse("`flat` cannot be compared in compiled code; use ravel()")

    def __iter__(self) -> Iterator[Any]:
        for number in numbers_in(self.array):
            yield self.array.KIND(number)


@methods_of(Array)
class ArrayMethods(_Shared):
    __getitem__ = indexing.get_item
    __setitem__ = indexing.set_item
    __hash__: Any = None
    dot = reducing.dot
    sum, prod, mean, trace = reducing.total, reducing.product, reducing.mean, reducing.trace
    min, argmin = reducing.least, reducing.index_of_least
    max, argmax = reducing.greatest, reducing.index_of_greatest
    nonzero, cumsum = functions.nonzero, functions.running_total
    diagonal, flatten, ravel = arranging.diagonal, arranging.flatten, arranging.ravel
    sort, argsort = sorts.sort_in_place, sorts.argsort
    copy, tolist, transpose, T = copied, as_lists, transposed, property(transposed)

    def __matmul__(self, other: Any) -> Any:
        return reducing.dot(self, other)

    def __rmatmul__(self, other: Any) -> Any:
        return reducing.dot(other, self)

    def __imatmul__(self, other: Any) -> Any:
        refuse("`@=` cannot be compiled; write `a[:] = a @ b`")

    def __len__(self: Any) -> Any:
        return self.shape[0]

    def __iter__(self: Any) -> Iterator[Any]:
        for index in range(self.shape[0]):
            yield item_of(self, index)

    def __contains__(self, wanted: Any) -> bool:
        return bool(reducing.any_true(self == wanted))

    def __bool__(self) -> bool:
        return bool(self.item())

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
            return self.flat[0].item()
        place = index[0] if len(index) == 1 else index
        return (self[place] if isinstance(place, tuple) else self.flat[place]).item()

    def fill(self: Any, value: Any) -> None:
        indexing.assign(self, self.KIND(fitted(self.KIND, value)))

    def clip(self, min: Any = None, max: Any = None) -> Any:
        return functions.clip(self, min, max)

    def reshape(self, *shape: Any) -> Any:
        return arranging.reshape(self, shape[0] if len(shape) == 1 else shape)

    @fresh
    def tobytes(self: Any) -> Any:
        if self.KIND.IS_FLOAT:
            refuse("the bytes of floats cannot be compiled; use tuple(array.flat)")
        return Bytes(
            [number >> shift & 255 for number in numbers_in(self) for shift in range(0, self.KIND.BITS, 8)]
        )

    # For copies and keys of boards. A view counts as the array that Python's copy would make of it.

    def is_whole(self: Any) -> Any:
        items = in_memory_order(self)
        has_all_cells = self.offset == 0 and len(self.cells) == self.size
        return has_all_cells and self.is_writable and items.steps == steps_for(items.shape)

    def is_written_whole(self: Any) -> Any:
        return self.is_whole() and not (is_turned(self) and writes_canonically())

    def write_view(self: Any) -> None:
        items, steps = self, steps_for(self.shape)
        if len(self.shape) == 2 and is_turned(self) and not writes_canonically():
            items, steps = transposed(self), (1, self.shape[0])
        write(self.size)
        for place in places_in(items):
            write_item(self.cells, place)
        write((self.shape, steps, 0, True))


for _name, _operation in (_ARITHMETIC | _COMPARISONS).items():
    setattr(_Shared, f"__{_name}__", _operator(_operation))
for _name, _operation in _ARITHMETIC.items():
    setattr(_Shared, f"__r{_name}__", _operator(_operation, is_reflected=True))
    setattr(ArrayMethods, f"__i{_name}__", _in_place(_operation))
