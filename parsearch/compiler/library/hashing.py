"""Python's own hashes of numbers, which decide the order of a set."""

from __future__ import annotations

import math
from typing import Any

from parsearch.compiler.intrinsics import float_bits

_BITS = 61
_MODULUS = (1 << _BITS) - 1
_OF_INFINITY = 314159
_FRACTION_BITS, _LEAST_EXPONENT = 52, -1074


def of_int(number: int) -> int:
    if not -_MODULUS < number < _MODULUS:
        rest = number % _MODULUS
        number = rest - _MODULUS if number < 0 and rest != 0 else rest
    return _not_minus_one(number + 0)


def of_float(number: float) -> int:
    if not math.isfinite(number):
        return _OF_INFINITY if number > 0.0 else -_OF_INFINITY
    bits = float_bits(abs(number))
    exponent, digits = bits >> _FRACTION_BITS, bits & (1 << _FRACTION_BITS) - 1
    if exponent > 0:
        exponent, digits = exponent - 1, digits | 1 << _FRACTION_BITS
    turn = (exponent + _LEAST_EXPONENT) % _BITS  # doubling turns the bits round, by this modulus
    code = (digits & _MODULUS >> turn) << turn | digits >> _BITS - turn
    return _not_minus_one(-code if number < 0.0 else code)


def of_returned(code: Any) -> int:
    """What Python makes of the result of a `__hash__`."""
    return _not_minus_one(code + 0) if code >> 63 in (0, -1) else of_int(code)


def _not_minus_one(code: int) -> int:
    return -2 if code == -1 else code
