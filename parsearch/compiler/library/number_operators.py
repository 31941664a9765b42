"""The operators on numbers that take more than a few instructions."""

from __future__ import annotations

import math
from typing import Any

from parsearch.compiler.library.primitives import c_function, give_up, one_word


def int_power(base: int, exponent: int) -> int:
    result = 1
    while exponent > 0:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent > 0:
            base *= base
    return result


def float_of_wide_int(number: int) -> float:
    size = abs(number)
    dropped = max(size.bit_length() - 64, 0)
    kept = size >> dropped
    rounded = float((kept | (kept << dropped != size)) & 0xFFFF_FFFF_FFFF_FFFF)  # the last bit breaks a tie
    scale = float(1 << dropped & 0xFFFF_FFFF_FFFF_FFFF)
    return rounded * (-scale if number < 0 else scale)


def hash_in_one_word(board: Any) -> int:
    return one_word(board.__hash__())


def float_power(base: float, exponent: float) -> float:
    result = c_function("pow", base, exponent)
    if not math.isfinite(result) and math.isfinite(base) and math.isfinite(exponent):
        give_up("a power of floats is complex, or not finite; test the base beforehand")
    return result


def float_remainder(dividend: float, divisor: float) -> float:
    if divisor == 0.0:
        raise ZeroDivisionError
    rest = c_function("fmod", dividend, divisor)
    if rest == 0.0:
        return math.copysign(0.0, divisor)
    return rest + divisor if (rest < 0.0) != (divisor < 0.0) else rest


def float_quotient(dividend: float, divisor: float) -> float:
    if divisor == 0.0:
        raise ZeroDivisionError
    rest = c_function("fmod", dividend, divisor)
    nearly = (dividend - rest) / divisor
    if rest != 0.0 and (rest < 0.0) != (divisor < 0.0):
        nearly -= 1.0
    if nearly == 0.0:
        return math.copysign(0.0, dividend / divisor)
    whole = c_function("floor", nearly)
    return whole + 1.0 if nearly - whole > 0.5 else whole
