"""The hashes of numbers. An exact one is Python's own, which decides the order of a set.

Otherwise a whole number that fits a word is its own hash.
"""

from __future__ import annotations

import math
from typing import Any

from parsearch.compiler.intrinsics import float_bits

_WORD_LIMIT, _LEAST_WORD = 2.0**63, -(1 << 63)
_BITS = 61
_MODULUS = (1 << _BITS) - 1
_OF_INFINITY = 314159
_FRACTION_BITS, _LEAST_EXPONENT = 52, -1074


def of_int(number: int, is_exact: bool) -> int:
    if 0 <= number < _MODULUS if is_exact else _fits_word(number):
        return number + 0
    rest = number % _MODULUS
    return _not_minus_one(rest - _MODULUS) if number < 0 and rest != 0 else rest


def of_float(number: float, is_exact: bool) -> int:
    if not is_exact and -_WORD_LIMIT <= number < _WORD_LIMIT and number.is_integer():
        return int(number) if number > -_WORD_LIMIT else _LEAST_WORD  # for which `int` takes two words
    if not math.isfinite(number):
        return _OF_INFINITY if number > 0.0 else -_OF_INFINITY
    bits = float_bits(abs(number))
    exponent, digits = bits >> _FRACTION_BITS, bits & (1 << _FRACTION_BITS) - 1
    if exponent > 0:
        exponent, digits = exponent - 1, digits | 1 << _FRACTION_BITS
    turn = (exponent + _LEAST_EXPONENT) % _BITS  # doubling turns the bits round, by this modulus
    code = (digits & _MODULUS >> turn) << turn | digits >> _BITS - turn
    return _not_minus_one(-code if number < 0.0 else code)


def of_returned(code: Any, is_exact: bool) -> int:
    """What Python makes of the result of a `__hash__`."""
    return _not_minus_one(code + 0) if is_exact and _fits_word(code) else of_int(code, is_exact)


def _fits_word(number: int) -> bool:
    return number >> 63 in (0, -1)


def _not_minus_one(code: int) -> int:
    return -2 if code == -1 else code
