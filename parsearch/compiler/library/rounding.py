"""Rounding, and division with a remainder."""

from __future__ import annotations

import math
from typing import Any

from parsearch.compiler import intrinsics
from parsearch.compiler.library.primitives import c_function, give_up
from parsearch.compiler.library.registry import methods_of, replaces

SPLITS_ARGUMENTS = True

_LARGEST_EXACT_POWER_OF_TEN = 22
_EXACT_INTS = 2.0**53


@methods_of(float)
class FloatMethods:
    def is_integer(self: Any) -> bool:
        return math.isfinite(self) and c_function("floor", self) == self


@replaces(divmod)
def quotient_and_remainder(dividend: Any, divisor: Any, /) -> tuple[Any, Any]:
    return dividend // divisor, dividend % divisor


@replaces(math.floor)
def floor(number: Any, /) -> Any:
    return int(c_function("floor", number)) if isinstance(number, float) else whole(number)


@replaces(math.ceil)
def ceil(number: Any, /) -> Any:
    return int(c_function("ceil", number)) if isinstance(number, float) else whole(number)


@replaces(math.trunc)
def trunc(number: Any, /) -> Any:
    return int(number) if isinstance(number, float) else whole(number)


def whole(number: Any) -> int:
    if not hasattr(number, "__index__"):
        raise TypeError("an int is required")
    return int(number)


def size(number: Any) -> int:
    """For where CPython takes a C integer, and so raises for an int beyond 64 bits."""
    return intrinsics.whole(number)


@replaces(round)
def rounded(number: Any, ndigits: int | None = None) -> Any:
    if hasattr(number, "__round__") and type(number) is not float and not isinstance(number, int):
        return number.__round__(ndigits)
    if isinstance(number, float):
        return int(c_function("rint", number)) if ndigits is None else _rounded_float(number, whole(ndigits))
    return whole(number) if ndigits is None else _rounded_int(whole(number), whole(ndigits))


def _rounded_int(number: int, digits: int) -> int:
    unit = 1
    for _ in range(-digits):
        unit *= 10
    units, rest = divmod(number, unit)
    if rest > unit - rest or (rest == unit - rest and units % 2 == 1):
        units += 1
    return units * unit


def _rounded_float(number: float, digits: int) -> float:
    """Python rounds the float's exact value, in decimal."""
    if not math.isfinite(number):
        return number
    if abs(digits) > _LARGEST_EXACT_POWER_OF_TEN or (digits < 0 and abs(number) >= _EXACT_INTS):
        give_up(
            "compiled code cannot round so large a float, or to so many digits, exactly; use fewer digits"
        )
    power = 1.0
    for _ in range(abs(digits)):
        power *= 10.0
    if digits < 0:
        rest = c_function("fmod", abs(number), power)
        units = (abs(number) - rest) / power
        if 2.0 * rest > power or (2.0 * rest == power and units % 2.0 == 1.0):
            units += 1.0
        return math.copysign(units * power, number)
    scaled = number * power
    if abs(scaled) >= _EXACT_INTS:
        return number
    units = c_function("rint", scaled)
    if abs(scaled - units) == 0.5:
        lost = c_function("fma", number, power, -scaled)
        if lost != 0.0:
            units = scaled + math.copysign(0.5, lost)
    return math.copysign(units / power, number)
