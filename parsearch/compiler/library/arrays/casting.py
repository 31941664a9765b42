"""Numbers from one kind to another, and between Python and NumPy. Ints here behave as the game's own do."""

from __future__ import annotations

import math
from typing import Any

from parsearch.compiler.library.arrays.values import (
    IS_NUMPY_1,
    KINDS,
    PROMOTED,
    TEXTS,
    WIDEST_TEXT,
    Bool,
    DefaultInt,
    Float32,
    Float64,
    Number,
    Objects,
    UInt64,
)
from parsearch.compiler.library.primitives import give_up, is_built, one_word, refuse

SPLITS_ARGUMENTS = True

_ALL_BITS = (1 << 64) - 1
_DOES_NOT_FIT = "a number does not fit the array's dtype; give the array a wider one"
NO_ARITHMETIC = "compiled code does no arithmetic on an array of texts or objects; use tolist() first"
UNKNOWN_WIDTH = 'compiled code cannot tell how wide these texts are; give the array a dtype such as "U2"'
DTYPES = "bools, ints, float32, float64, objects, or texts of up to 32 letters"
_OTHER_DTYPE = f"only arrays of {DTYPES} can be compiled; use such a dtype, or lists"


def kind_named(dtype: Any) -> Any:
    if dtype not in KINDS:
        refuse(_OTHER_DTYPE)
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
    if type(number) is str:
        if is_built(number):  # a class for each width that it might have would take too long to compile
            if len(number) > 1:
                give_up(UNKNOWN_WIDTH)
            return TEXTS[1]
        if len(number) > WIDEST_TEXT:
            give_up(_OTHER_DTYPE)
        return TEXTS[max(len(number), 1)]
    check_single(number)
    return Objects


def check_single(item: Any) -> None:
    if hasattr(item, "__len__") and hasattr(item, "__getitem__") and type(item) is not str:
        give_up("compiled code gives NumPy only arrays, lists, tuples and single values; make a list first")


def numeric(kind: Any) -> Any:
    if kind.IS_PLAIN:
        give_up(NO_ARITHMETIC)
    return kind


def promoted(first: Any, second: Any) -> Any:
    return PROMOTED[first][second]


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
        give_up("compiled code cannot round so large or so small a float32; use float64")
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
    if source.IS_PLAIN or kind.IS_PLAIN:
        return fitted(kind, in_python(source, number))
    if kind is Bool:
        return int(number != 0)
    if source.IS_FLOAT:
        return rounded(kind, number) if kind.IS_FLOAT else fitted(kind, number)
    if not kind.IS_FLOAT:
        return wrapped(kind, number)
    if (source is UInt64 and not 0 <= number < 1 << 53) or (kind is Float32 and abs(number) >= 1 << 53):
        give_up("compiled code cannot round so large an int as NumPy does; use float(int(x))")
    return rounded(kind, float(number))


def fitted(kind: Any, value: Any) -> Any:
    """A value of Python's or NumPy's, as a cell takes it."""
    if isinstance(value, Number) and value.IS_PLAIN:
        return fitted(kind, value.number)
    if kind.IS_PLAIN:
        check_single(value)
        return value if kind is Objects else _as_text(kind, value)
    if isinstance(value, Number):
        if value.KIND is kind:
            return value.number
        if kind.IS_FLOAT:
            return cast(value.KIND, kind, value.number)
    elif not isinstance(value, (int, float)):
        check_single(value)
        if IS_NUMPY_1 if kind is Bool else value is None:
            give_up("this puts None or a text in an array of numbers; put a number there")
    if kind is Bool:
        return int(bool(value))
    if kind.IS_FLOAT:
        return rounded(kind, float(value))
    if type(value) is not str and kind_of(value).IS_FLOAT and not math.isfinite(value):
        give_up("an array of ints has no place for an infinity or a NaN; give it dtype=float")
    whole = int(value)
    # Whether NumPy wraps it or raises depends on the function, on the int's class and on the version.
    if not kind.LOWEST <= whole <= (_ALL_BITS if kind is UInt64 else kind.HIGHEST):
        give_up(_DOES_NOT_FIT)
    return one_word(whole) if kind is UInt64 else word(whole)


def _as_text(kind: Any, value: Any) -> Any:
    if isinstance(value, Number) and not value.IS_FLOAT:
        return _as_text(kind, in_python(value.KIND, value.number))
    if type(value) is bool:
        return _as_text(kind, "True" if value else "False")
    if type(value) is int:
        return _as_text(kind, str(value))
    if type(value) is not str:
        give_up("compiled code puts only texts and ints in an array of texts; use str() first")
    if kind.WIDTH == 1:  # one letter is a label, even that of a built text
        return "" if len(value) == 0 or value[0] == "\0" else value[0]
    return value[: kind.WIDTH].rstrip("\0")
