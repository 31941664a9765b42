"""The functions of `math` on ints, and `pow`. An overflow stops the search, as in the game's own code."""

from __future__ import annotations

import math
from typing import Any

from parsearch.compiler.library.primitives import c_function
from parsearch.compiler.library.registry import replaces
from parsearch.compiler.library.rounding import whole


def _natural(number: Any) -> int:
    if whole(number) < 0:
        raise ValueError("the number must not be negative")
    return whole(number)


@replaces(math.isqrt)
def isqrt(number: Any, /) -> int:
    square = _natural(number)
    root = int(c_function("sqrt", float(square)))
    # The float may have been rounded up to the next square.
    return root - 1 if root > 0 and root > square // root else root


@replaces(math.gcd)
def gcd(*numbers: Any) -> int:
    divisor = 0
    for number in numbers:
        rest = abs(whole(number))
        while rest != 0:
            divisor, rest = rest, divisor % rest
    return divisor


@replaces(math.lcm)
def lcm(*numbers: Any) -> int:
    multiple = 1
    for number in numbers:
        multiple = 0 if whole(number) == 0 else multiple // gcd(multiple, number) * abs(whole(number))
    return multiple


@replaces(math.factorial)
def factorial(number: Any, /) -> int:
    return perm(number, number)


@replaces(math.perm)
def perm(items: Any, chosen: Any = None, /) -> int:
    n = _natural(items)
    k = n if chosen is None else _natural(chosen)
    if k > n:
        return 0
    ways = 1
    for taken in range(k):
        ways *= n - taken
    return ways


@replaces(math.comb)
def comb(items: Any, chosen: Any, /) -> int:
    n, k = _natural(items), _natural(chosen)
    if k > n:
        return 0
    ways = 1
    for taken in range(min(k, n - k)):
        # Dividing first, so that only a result too large overflows.
        common = gcd(ways, taken + 1)
        ways = ways // common * ((n - taken) // ((taken + 1) // common))
    return ways


@replaces(math.prod)
def prod(factors: Any, /, *, start: Any = 1) -> Any:
    product = start
    for factor in factors:
        product = product * factor
    return product


@replaces(pow)
def power(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    modulus = abs(whole(mod))
    factor = whole(base) % modulus
    if exp < 0:
        factor = _inverse(factor, modulus)
    result = 1 % modulus
    bits = abs(whole(exp))
    while bits != 0:
        if bits & 1:
            result = _product_modulo(result, factor, modulus)
        factor = _product_modulo(factor, factor, modulus)
        bits >>= 1
    return result % whole(mod)


def _product_modulo(left: int, right: int, modulus: int) -> int:
    if modulus <= 1 << 31:
        return left * right % modulus
    product = 0
    while right != 0:
        if right & 1:
            product = (product - modulus + left) % modulus
        left = (left - modulus + left) % modulus
        right >>= 1
    return product


def _inverse(number: int, modulus: int) -> int:
    divisor, rest, factor, next_factor = number, modulus, 1, 0
    while rest != 0:
        quotient = divisor // rest
        divisor, rest = rest, divisor % rest
        factor, next_factor = next_factor, factor - quotient * next_factor
    if divisor != 1:
        raise ValueError("the base has no inverse for this modulus")
    return factor % modulus
