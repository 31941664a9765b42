"""Arrays and numbers that come from Python."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from parsearch.board.fields import place_of
from parsearch.compiler import samples
from parsearch.compiler.library.arrays.values import KINDS, MOST_DIMENSIONS, Bool, UInt64
from parsearch.compiler.library.primitives import refuse
from parsearch.compiler.library.registry import BOARD_CHECKS, StandIn, converts
from parsearch.errors import GameError

_CODES = {1: "b", 2: "h", 4: "i", 8: "q"}


@dataclass(frozen=True, eq=False)
class Unusable:
    """Stands for what has no form here, so that only a use of it is refused."""

    def _refuse(self, first: Any = None, second: Any = None) -> NoReturn:
        refuse(
            "only plain NumPy arrays of bools, ints, float32 or float64, in one to three dimensions, can be "
            "compiled; use such a dtype, or lists"
        )


for _name in (
    *("getattr", "getitem", "setitem", "iter", "len", "bool", "contains", "hash", "index", "int", "float"),
    *("eq", "ne", "lt", "le", "gt", "ge", "neg", "invert", "abs"),
    *map("".join, itertools.product(("", "r"), ("add", "sub", "mul", "truediv", "and", "or", "matmul"))),
):
    setattr(Unusable, f"__{_name}__", Unusable._refuse)


def _as_kept(values: Any, kind: Any) -> Any:
    return values.astype(np.int64) if kind in (Bool, UInt64) else values


@converts(np.generic)
def _convert_number(number: Any) -> StandIn:
    kind = KINDS.get(number.dtype)
    return StandIn(kind, number=_as_kept(number, kind).item()) if kind else StandIn(Unusable)


@converts(np.ndarray)
def _convert_array(array: Any) -> StandIn:
    kind = KINDS.get(array.dtype)
    if not kind or type(array) is not np.ndarray or not 1 <= array.ndim <= MOST_DIMENSIONS:
        return StandIn(Unusable)
    is_turned = array.ndim == 2 and min(array.shape) > 1 and abs(array.strides[0]) < abs(array.strides[1])
    cells = _as_kept(array, kind).ravel("F" if is_turned else "C").tolist()
    steps = tuple(math.prod(array.shape[axis + 1 :]) for axis in range(array.ndim))
    steps = (1, len(array)) if is_turned else steps
    form, fields = kind.ARRAYS[array.ndim], {"shape": array.shape, "is_writable": True}
    is_dense = array.flags.f_contiguous if is_turned else array.flags.c_contiguous
    made = (StandIn if is_dense else samples.ViewStandIn)(form, cells=cells, steps=steps, offset=0, **fields)
    if not kind.IS_FLOAT:
        code = _CODES[array.itemsize]
        made.code = code.upper() if kind.IS_UNSIGNED and kind is not UInt64 else code
    if isinstance(made, samples.ViewStandIn):  # backwards, the same cells count as a view
        backwards = tuple(-step for step in steps)
        made.as_view = StandIn(form, cells=cells[::-1], steps=backwards, offset=len(cells) - 1, **fields)
        made.as_view.code = made.code
        strides = [
            abs(stride) for stride, length in zip(array.strides, array.shape, strict=True) if length > 1
        ]
        is_in_order = array.ndim < MOST_DIMENSIONS or strides == sorted(strides, reverse=True)
        made.is_layout_known = is_in_order and 0 not in strides
    return made


def _arrays_in(value: Any, seen: set[int]) -> Iterator[Any]:
    if type(value) in samples.NUMBERS or id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _arrays_in(part, seen)
    elif samples.is_plain_class(type(value)) and isinstance(parts := samples.attributes(value), dict):
        for part in parts.values():
            yield from _arrays_in(part, seen)


@BOARD_CHECKS.append
def _check_views(board: Any, changing: Collection[str], others: Collection[str]) -> None:
    """Each array gets cells of its own, so a write to one would not show in a view of it."""
    names = dict.fromkeys([*changing, *others])
    seen: set[int] = set()
    arrays = [(name, array) for name in names for array in _arrays_in(samples.value_at(board, name), seen)]
    for name, view in arrays:
        for other, array in arrays if view.base is not None else ():
            if (
                array is not view
                and (name in changing or other in changing)
                and np.shares_memory(view, array)
            ):
                game = type(board)
                raise GameError(
                    f"{place_of(game, name)}: {game.__name__}.{name} holds a view of the same cells as "
                    f"{game.__name__}.{other}; keep one, and take the view where it is used, or .copy() it"
                )
