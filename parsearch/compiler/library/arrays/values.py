"""How NumPy's numbers and arrays are kept. Their methods are in methods.py.

A *kind* is the class of the numbers of one dtype. Each kind has a class of array for each number of
dimensions, so that the compiler knows both wherever it knows the class, and branches on them cost nothing.
Texts and objects are *plain*: a game gets the cell itself, and only the library wraps one in its kind.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from parsearch.compiler.library.registry import ORIGINALS

MOST_DIMENSIONS, WIDEST_TEXT = 3, 32
IS_NUMPY_1 = np.__version__.startswith("1.")


@dataclass(frozen=True, eq=False)
class Number:
    """A bool is kept as 0 or 1, and a uint64 as the signed int with the same bits."""

    IS_NUMBER = True
    KIND: ClassVar[Any]
    DTYPE: ClassVar[Any]
    ARRAYS: ClassVar[dict[int, Any]]
    BITS: ClassVar[int]
    IS_FLOAT: ClassVar[bool]
    IS_UNSIGNED: ClassVar[bool]
    IS_PLAIN: ClassVar[bool]
    WIDTH: ClassVar[int]  # of a text; otherwise 0
    LOWEST: ClassVar[int]
    HIGHEST: ClassVar[int]

    number: Any


class Integer(Number):
    pass


@dataclass(frozen=True, eq=False)
class Array:
    """A view of `cells`. Along each axis, one item is its step away from the last."""

    IS_ARRAY = True
    KIND: ClassVar[Any]

    cells: list[Any]
    shape: Any
    steps: Any
    offset: int
    is_writable: bool


def _subclass(name: str, base: type, original: type, **attributes: Any) -> Any:
    made = type(name, (base,), {"__module__": __name__, **attributes})
    ORIGINALS[made] = original
    return made


def _kind(name: str) -> Any:
    dtype = np.dtype(name)
    limits = np.iinfo(name) if dtype.kind in "iu" else np.iinfo(np.int64)
    kind = _subclass(f"numpy_{name}", Integer if dtype.kind in "iu" else Number, dtype.type)
    kind.KIND, kind.DTYPE, kind.BITS = kind, dtype, 8 * dtype.itemsize
    kind.IS_FLOAT, kind.IS_UNSIGNED = dtype.kind == "f", dtype.kind == "u"
    kind.IS_PLAIN, kind.WIDTH = dtype.kind in "UO", dtype.itemsize // 4 if dtype.kind == "U" else 0
    kind.LOWEST, kind.HIGHEST = int(limits.min), min(int(limits.max), (1 << 63) - 1)
    kind.ARRAYS = {
        count: _subclass(f"numpy_{name}_{count}d", Array, np.ndarray, KIND=kind)
        for count in range(1, MOST_DIMENSIONS + 1)
    }
    return kind


NUMBERS = [_kind(name) for name in ("bool", "int64", "uint64", "float32", "float64")]
Bool, Int64, UInt64, Float32, Float64 = NUMBERS
NUMBERS += [_kind(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32)]
TEXTS = {width: _kind(f"U{width}") for width in range(1, WIDEST_TEXT + 1)}
Objects = _kind("object")
_ALL = [*NUMBERS, *TEXTS.values(), Objects]

KINDS: dict[Any, Any] = {
    spelling: kind for kind in _ALL for spelling in (kind.DTYPE, kind.DTYPE.str, kind.DTYPE.str[1:])
}
"""By each way to name a dtype."""
KINDS |= {
    spelling: kind
    for kind in (*NUMBERS, Objects)
    for spelling in (kind.DTYPE.type, kind.DTYPE.name, kind.DTYPE.char)
}
KINDS |= {each: KINDS[np.dtype(each)] for each in (bool, int, float, object, "int", "float")}
ANY_TEXT = dict.fromkeys((str, np.str_, np.dtype(str), "str", "unicode", "U", "<U"))
"""The dtypes that are as wide as the items, or one letter wide if there are none."""
KINDS |= dict.fromkeys(ANY_TEXT, TEXTS[1])

DefaultInt = KINDS[int]
PROMOTED = {one: {other: KINDS[np.result_type(one.DTYPE, other.DTYPE)] for other in _ALL} for one in _ALL}
FITS_IN_PLACE = {
    one: {other: bool(np.can_cast(one.DTYPE, other.DTYPE, "same_kind")) for other in NUMBERS}
    for one in NUMBERS
}
SUMMED = {kind: KINDS[np.zeros(1, kind.DTYPE).sum().dtype] for kind in NUMBERS}
