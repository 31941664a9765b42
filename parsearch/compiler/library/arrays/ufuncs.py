"""NumPy's elementwise operations. Each takes the kind of its operands, and up to three of their numbers."""

from __future__ import annotations

import math
from typing import Any

from parsearch.compiler.library.arrays.casting import rounded, wrapped
from parsearch.compiler.library.arrays.values import Bool, UInt64
from parsearch.compiler.library.primitives import c_function, give_up

WRAPS = True

_SIGN = -(1 << 63)


def _kept(kind: Any, number: Any) -> Any:
    return rounded(kind, number) if kind.IS_FLOAT else wrapped(kind, number)


def _check_divisor(kind: Any, x: Any, y: Any) -> None:
    if kind is UInt64 and x | y < 0:
        give_up("compiled code cannot divide a uint64 of 2**63 or more; use int() first")
    if kind.IS_FLOAT and kind.BITS != 64:
        give_up("compiled code has no // or % for float32; use float64")
    if kind.IS_FLOAT and y == 0.0:
        give_up("compiled code has no // or % of a float by 0; test the divisor first")


def same(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x


def add(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return _kept(kind, x + y)


def subtract(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return _kept(kind, x - y)


def multiply(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return _kept(kind, x * y)


def divide(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x * math.copysign(math.inf, y) if y == 0.0 else rounded(kind, x / y)


def floor_divide(kind: Any, x: Any, y: Any, z: Any) -> Any:
    _check_divisor(kind, x, y)
    return 0 if not kind.IS_FLOAT and y == 0 else _kept(kind, x // y)


def remainder(kind: Any, x: Any, y: Any, z: Any) -> Any:
    _check_divisor(kind, x, y)
    return 0 if not kind.IS_FLOAT and y == 0 else x % y


def power(kind: Any, x: Any, y: Any, z: Any) -> Any:
    if kind.IS_FLOAT:
        return _exact_power(kind, x, y)
    if y < 0:
        give_up("an int is raised to a negative power, or to one of 2**63 or more; use Python's ints")
    result = 1
    while y > 0:
        result, x, y = result * x if y & 1 else result, x * x, y >> 1
    return wrapped(kind, result)


def _exact_power(kind: Any, x: float, y: float) -> float:
    """NumPy's own `pow` rounds otherwise on some processors."""
    result = c_function("pow", x, y)
    is_whole = x == c_function("floor", x) and y == c_function("floor", y) and y >= 0.0
    if not is_whole or abs(result) > 2.0 ** (53 if kind.BITS == 64 else 24):
        give_up("compiled code takes only exact powers of an array of floats; raise each float(x) by itself")
    return result


def bitwise_and(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x & y


def bitwise_or(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x | y


def bitwise_xor(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x ^ y


def left_shift(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return wrapped(kind, x << (y if 0 <= y < 64 else 64))


def right_shift(kind: Any, x: Any, y: Any, z: Any) -> Any:
    count = y if 0 <= y < 64 else 64
    return x >> count & ~(-1 << 64 - count) if kind is UInt64 else x >> count


def _rank(kind: Any, number: Any) -> Any:
    return number ^ _SIGN if kind is UInt64 else number


def equal(kind: Any, x: Any, y: Any, z: Any) -> int:
    return int(bool(x == y))


def not_equal(kind: Any, x: Any, y: Any, z: Any) -> int:
    return int(bool(x != y))


def less(kind: Any, x: Any, y: Any, z: Any) -> int:
    return int(_rank(kind, x) < _rank(kind, y))


def less_equal(kind: Any, x: Any, y: Any, z: Any) -> int:
    return int(_rank(kind, x) <= _rank(kind, y))


def greater(kind: Any, x: Any, y: Any, z: Any) -> int:
    return less(kind, y, x, z)


def greater_equal(kind: Any, x: Any, y: Any, z: Any) -> int:
    return less_equal(kind, y, x, z)


def minimum(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x if less(kind, x, y, z) or (kind.IS_FLOAT and x != x) else y


def maximum(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x if less(kind, y, x, z) or (kind.IS_FLOAT and x != x) else y


def choose(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return y if x else z


def negative(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return _kept(kind, -x)


def positive(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x


def invert(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x ^ 1 if kind is Bool else wrapped(kind, ~x)


def absolute(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return x if kind.IS_UNSIGNED else _kept(kind, abs(x))


def sign(kind: Any, x: Any, y: Any, z: Any) -> Any:
    if kind.IS_FLOAT:
        return x if x != x else float((x > 0.0) - (x < 0.0))
    return int(x != 0) if kind.IS_UNSIGNED else (x > 0) - (x < 0)


def square(kind: Any, x: Any, y: Any, z: Any) -> Any:
    return _kept(kind, x * x)


COMPARISONS = dict.fromkeys((equal, not_equal, less, less_equal, greater, greater_equal))
ONLY_FOR_NUMBERS = dict.fromkeys((floor_divide, remainder, power, left_shift, right_shift))
"""NumPy does these to bools as to int8s."""
NOT_FOR_BOOLS = dict.fromkeys((subtract, negative, positive, sign))
NOT_FOR_FLOATS = dict.fromkeys((bitwise_and, bitwise_or, bitwise_xor, left_shift, right_shift, invert))
