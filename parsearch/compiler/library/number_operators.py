"""The operators on numbers that take more than a few instructions."""

from __future__ import annotations

import math

from parsearch.compiler.library.primitives import c_function


def int_power(base: int, exponent: int) -> int:
    result = 1
    while exponent > 0:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent > 0:
            base *= base
    return result


def float_power(base: float, exponent: float) -> float:
    result = c_function("pow", base, exponent)
    if not math.isfinite(result) and math.isfinite(base) and math.isfinite(exponent):
        raise ArithmeticError("the power is complex, or too large")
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
