"""The functions of `math` on floats. Like CPython's, they call C's library."""

from __future__ import annotations

import math
import sys
from typing import Any

from parsearch.compiler.library.primitives import c_function, give_up, in_any_order, truncate
from parsearch.compiler.library.reductions import MISSING
from parsearch.compiler.library.registry import replaces

_NORM_USES_EXACT_PRODUCTS = sys.version_info >= (3, 12)
_SPLITTER = 2.0**27 + 1.0


def _real(number: Any) -> float:
    if not hasattr(number, "__float__"):
        raise TypeError("a number is required")
    return float(number)


@replaces(math.isfinite)
def isfinite(number: Any, /) -> bool:
    return abs(_real(number)) < math.inf


@replaces(math.isinf)
def isinf(number: Any, /) -> bool:
    return abs(_real(number)) == math.inf


@replaces(math.isnan)
def isnan(number: Any, /) -> bool:
    return _real(number) != _real(number)


@replaces(math.isclose)
def isclose(a: Any, b: Any, *, rel_tol: float = 1e-09, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must not be negative")
    x, y = _real(a), _real(b)
    if x == y or isinf(x) or isinf(y):
        return x == y
    gap = abs(y - x)
    return gap <= abs(rel_tol * y) or gap <= abs(rel_tol * x) or gap <= abs_tol


def _checked(result: float, x: float, y: float) -> float:
    if isfinite(result):
        return result
    if (isfinite(x) and isfinite(y)) or (isnan(result) and not isnan(x) and not isnan(y)):
        if isnan(result):
            raise ValueError("math domain error")
        give_up("a result of `math` is infinite, which is an error in Python; test the number beforehand")
    return result


# Each has a function of its own, as C's name must be a constant.
for _original, _replacement in {
    math.acos: lambda x, /: _checked(c_function("acos", _real(x)), _real(x), 0.0),
    math.asin: lambda x, /: _checked(c_function("asin", _real(x)), _real(x), 0.0),
    math.atan: lambda x, /: c_function("atan", _real(x)),
    math.atanh: lambda x, /: _checked(c_function("atanh", _real(x)), _real(x), 0.0),
    math.cos: lambda x, /: _checked(c_function("cos", _real(x)), _real(x), 0.0),
    math.cosh: lambda x, /: _checked(c_function("cosh", _real(x)), _real(x), 0.0),
    math.degrees: lambda x, /: _real(x) * (180.0 / math.pi),
    math.erf: lambda x, /: c_function("erf", _real(x)),
    math.exp: lambda x, /: _checked(c_function("exp", _real(x)), _real(x), 0.0),
    math.expm1: lambda x, /: _checked(c_function("expm1", _real(x)), _real(x), 0.0),
    math.fabs: lambda x, /: abs(_real(x)),
    math.log10: lambda x, /: _checked(c_function("log10", _real(x)), _real(x), 0.0),
    math.log1p: lambda x, /: _checked(c_function("log1p", _real(x)), _real(x), 0.0),
    math.log2: lambda x, /: _checked(c_function("log2", _real(x)), _real(x), 0.0),
    math.radians: lambda x, /: _real(x) * (math.pi / 180.0),
    math.sin: lambda x, /: _checked(c_function("sin", _real(x)), _real(x), 0.0),
    math.sinh: lambda x, /: _checked(c_function("sinh", _real(x)), _real(x), 0.0),
    math.sqrt: lambda x, /: _checked(c_function("sqrt", _real(x)), _real(x), 0.0),
    math.tan: lambda x, /: _checked(c_function("tan", _real(x)), _real(x), 0.0),
    math.tanh: lambda x, /: c_function("tanh", _real(x)),
}.items():
    replaces(_original)(_replacement)


@replaces(math.log)
def log(number: Any, base: Any = MISSING, /) -> float:
    natural = _checked(c_function("log", _real(number)), _real(number), 0.0)
    return natural if base is MISSING else natural / log(base)


@replaces(math.pow)
def power(base: Any, exponent: Any, /) -> float:
    return _checked(c_function("pow", _real(base), _real(exponent)), _real(base), _real(exponent))


@replaces(math.fmod)
def fmod(x: Any, y: Any, /) -> float:
    return _checked(c_function("fmod", _real(x), _real(y)), _real(x), _real(y))


@replaces(math.atan2)
def atan2(y: Any, x: Any, /) -> float:
    return c_function("atan2", _real(y), _real(x))


@replaces(math.copysign)
def copysign(magnitude: Any, sign: Any, /) -> float:
    return c_function("copysign", _real(magnitude), _real(sign))


@replaces(math.fsum)
def fsum(numbers: Any, /) -> float:
    """Shewchuk's method: the exact sum is kept as floats that do not overlap, the least first."""
    partials: list[float] = []
    not_finite = 0.0
    has_nan = False
    for number in in_any_order(numbers):
        if isfinite(number):
            _add_exactly(partials, _real(number))
        else:
            not_finite += number
            has_nan = has_nan or isnan(number)
    if not_finite == 0.0:
        return _rounded_sum(partials)
    if isnan(not_finite) and not has_nan:
        raise ValueError("-inf + inf in fsum")
    return not_finite


def _add_exactly(partials: list[float], term: float) -> None:
    kept = 0
    for partial in partials:
        large, small = (partial, term) if abs(term) < abs(partial) else (term, partial)
        term = large + small
        lost = small - (term - large)
        if lost != 0.0:
            partials[kept] = lost
            kept += 1
    truncate(partials, kept)
    if not isfinite(term):
        raise OverflowError("intermediate overflow in fsum")
    if term != 0.0:
        partials.append(term)


def _rounded_sum(partials: list[float]) -> float:
    total = lost = 0.0
    while partials and lost == 0.0:
        before, term = total, partials.pop()
        total = before + term
        lost = term - (total - before)
    # What looks like a tie is not one if the next partial leans the same way.
    if partials and (lost < 0.0) == (partials[-1] < 0.0):
        beyond = total + 2.0 * lost
        if beyond - total == 2.0 * lost:
            return beyond
    return total


@replaces(math.hypot)
def hypot(*coordinates: Any) -> float:
    return _norm([abs(_real(coordinate)) for coordinate in coordinates])


@replaces(math.dist)
def dist(p: Any, q: Any, /) -> float:
    return _norm([abs(_real(x) - _real(y)) for x, y in zip(p, q, strict=True)])


def _norm(sides: list[float]) -> float:
    """CPython's method, which differs from C's `hypot` in the last bit."""
    longest = 0.0
    for side in sides:
        if side > longest:
            longest = side
    if longest == math.inf:
        return longest
    for side in sides:
        if side != side:
            return side
    if longest == 0.0 or len(sides) == 1:
        return longest
    if longest < 1e-300:
        give_up("compiled code cannot take the norm of so short a vector exactly; scale it up")
    scale = c_function("pow", 2.0, -1.0 - c_function("logb", longest))
    sums = (1.0, 0.0, 0.0, 0.0)
    for side in sides:
        sums = _with_square(sums, side * scale, 1.0)
    root = c_function("sqrt", sums[0] - 1.0 + (sums[1] + sums[2] + sums[3]))
    sums = _with_square(sums, root, -1.0)
    return float(root + (sums[0] - 1.0 + (sums[1] + sums[2] + sums[3])) / (2.0 * root)) / scale


def _with_square(sums: Any, x: float, sign: float) -> Any:
    """`sums` is a total and three running corrections to it."""
    total, first, second, third = sums
    if _NORM_USES_EXACT_PRODUCTS:
        square = sign * x * x
        total, lost = _two_sum(total, square)
        return total, first + c_function("fma", sign * x, x, -square), second + lost, third
    spread = x * _SPLITTER
    high = spread - (spread - x)
    low = x - high
    total, lost_first = _two_sum(total, sign * high * high)
    total, lost_second = _two_sum(total, sign * 2.0 * high * low)
    lost_third = sign * low * low
    if sign < 0.0:
        total, lost_third = _two_sum(total, lost_third)
    return total, first + lost_first, second + lost_second, third + lost_third


def _two_sum(large: float, small: float) -> tuple[float, float]:
    total = large + small
    return total, (large - total) + small
