"""Arrays and numbers that come from Python."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from parsearch.board.fields import place_of
from parsearch.compiler import samples
from parsearch.compiler.library.arrays.casting import DTYPES
from parsearch.compiler.library.arrays.layouts import axes_in_memory, leaning_of, steps_along
from parsearch.compiler.library.arrays.values import KINDS, MOST_DIMENSIONS, Bool, UInt64
from parsearch.compiler.library.primitives import refuse
from parsearch.compiler.library.registry import BOARD_CHECKS, StandIn, converts
from parsearch.errors import GameError

_CODES = {1: "b", 2: "h", 4: "i", 8: "q"}
_UNUSABLE = (
    f"only plain NumPy arrays of {DTYPES}, in one to three dimensions, can be compiled; "
    "use such a dtype, or lists"
)


@dataclass(frozen=True, eq=False)
class Unusable:
    """Stands for what has no form here, so that only a use of it is refused."""

    def _refuse(self, first: Any = None, second: Any = None) -> NoReturn:
        refuse(_UNUSABLE)


for _name in (
    *("getattr", "getitem", "setitem", "iter", "len", "bool", "contains", "hash", "index", "int", "float"),
    *("eq", "ne", "lt", "le", "gt", "ge", "neg", "invert", "abs"),
    *map("".join, itertools.product(("", "r"), ("add", "sub", "mul", "truediv", "and", "or", "matmul"))),
):
    setattr(Unusable, f"__{_name}__", Unusable._refuse)


def _as_kept(values: Any, kind: Any) -> Any:
    return values.astype(np.int64) if kind in (Bool, UInt64) else values


@converts(np.generic)
def _convert_number(number: Any) -> StandIn | str:
    if isinstance(number, str):
        return str(number)
    kind = KINDS.get(number.dtype)
    return StandIn(kind, number=_as_kept(number, kind).item()) if kind else StandIn(Unusable)


@converts(np.ndarray)
def _convert_array(array: Any) -> StandIn:
    kind = KINDS.get(array.dtype)
    if not kind or type(array) is not np.ndarray or not 1 <= array.ndim <= MOST_DIMENSIONS:
        return StandIn(Unusable)
    strides = tuple(stride or 1 for stride in array.strides)  # a copy has a broadcast axis innermost
    axes = axes_in_memory(array.shape, leaning_of(array.shape, strides))
    cells, steps = _as_kept(array, kind).transpose(axes).ravel().tolist(), steps_along(array.shape, axes)
    form, fields = kind.ARRAYS[array.ndim], {"shape": array.shape, "is_writable": True}
    is_dense = array.transpose(axes).flags.c_contiguous
    made = (StandIn if is_dense else samples.ViewStandIn)(form, cells=cells, steps=steps, offset=0, **fields)
    if not (kind.IS_FLOAT or kind.IS_PLAIN):
        code = _CODES[array.itemsize]
        made.code = code.upper() if kind.IS_UNSIGNED and kind is not UInt64 else code
    if isinstance(made, samples.ViewStandIn):  # backwards, the same cells count as a view
        backwards = tuple(-step for step in steps)
        made.as_view = StandIn(form, cells=cells[::-1], steps=backwards, offset=len(cells) - 1, **fields)
        made.as_view.code = made.code
        made.is_layout_known = all(
            stride or length <= 1 for stride, length in zip(array.strides, array.shape, strict=True)
        )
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
