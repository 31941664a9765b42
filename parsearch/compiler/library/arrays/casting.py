"""Numbers from one kind to another, and between Python and NumPy. Ints here behave as the game's own do."""

from __future__ import annotations

import math
from typing import Any

from parsearch.compiler.library.arrays.values import (
    KINDS,
    PROMOTED,
    Bool,
    DefaultInt,
    Float32,
    Float64,
    Number,
    UInt64,
)
from parsearch.compiler.library.primitives import one_word, refuse

SPLITS_ARGUMENTS = True

_ALL_BITS = (1 << 64) - 1


def kind_named(dtype: Any) -> Any:
    if dtype not in KINDS:
        refuse("only arrays of bools, ints, float32 and float64 can be compiled; use such a dtype, or lists")
    return KINDS[dtype]


def kind_of(number: Any) -> Any:
    if isinstance(number, Number):
        return number.KIND
    if isinstance(number, bool):
        return Bool
    if isinstance(number, int):
        return DefaultInt
    if isinstance(number, float):
        return Float64
    return _refuse_item(number)


def promoted(first: Any, second: Any) -> Any:
    return PROMOTED[first][second]


def _refuse_item(item: Any) -> Any:
    if item is not None:  # which a variable may hold on a path that is never taken
        refuse("an array in compiled code can hold only bools, ints and floats; use a list")
    raise TypeError("a number is required")


def word(index: Any) -> int:
    """What Python takes for an index, in 64 bits."""
    return range(index).stop


def in_python(kind: Any, number: Any) -> Any:
    if kind is Bool:
        return number != 0
    return number & _ALL_BITS if kind is UInt64 else number


def wrapped(kind: Any, number: int) -> int:
    if kind is Bool:
        return int(number != 0)
    if kind.BITS == 64:
        return number
    low = number & (1 << kind.BITS) - 1
    return low if kind.IS_UNSIGNED else word((low ^ -kind.LOWEST) + kind.LOWEST)


def rounded(kind: Any, number: float) -> float:
    if kind is not Float32 or number == 0.0 or not math.isfinite(number):
        return number
    if not 1.2e-38 < abs(number) < 3.4e38:
        raise OverflowError("compiled code cannot round so large or so small a float32")
    near = _shortened(number, 2.0**29)
    other = number + (number - near)
    is_tie = other != near and _shortened(other, 2.0**29) == other
    return other if is_tie and _shortened(near, 2.0**30) != near else near


def _shortened(number: float, factor: float) -> float:
    """Veltkamp's splitting: the nearest float with that many bits less, though a tie may go either way."""
    scaled = number * (factor + 1.0)
    return scaled - (scaled - number)


def cast(source: Any, kind: Any, number: Any) -> Any:
    """As `astype` does it."""
    if source is kind:
        return number
    if kind is Bool:
        return int(number != 0)
    if source.IS_FLOAT:
        return rounded(kind, number) if kind.IS_FLOAT else fitted(kind, number)
    if not kind.IS_FLOAT:
        return wrapped(kind, number)
    if (source is UInt64 and not 0 <= number < 1 << 53) or (kind is Float32 and abs(number) >= 1 << 53):
        raise OverflowError("compiled code cannot round so large an int as NumPy does")
    return rounded(kind, float(number))


def fitted(kind: Any, value: Any) -> Any:
    """A number of Python's or NumPy's, as a cell takes it."""
    if kind_of(value) is kind and isinstance(value, Number):
        return value.number
    if kind is Bool:
        return int(bool(value))
    if kind.IS_FLOAT:
        if isinstance(value, Number):
            return cast(value.KIND, kind, value.number)
        return rounded(kind, float(value))
    whole = int(value)
    if kind is UInt64:
        if not 0 <= whole <= _ALL_BITS:
            raise OverflowError("the int does not fit the dtype")
        return one_word(whole)
    if not kind.LOWEST <= whole <= kind.HIGHEST:
        raise OverflowError("the int does not fit the dtype")
    return word(whole)
