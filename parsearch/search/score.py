"""Scales: how a game's scores become the ints that the search compares."""

from __future__ import annotations

import math
from typing import Literal

from parsearch.search.constants import MAX_PLY

Outcome = Literal["win", "draw", "loss"]

SCORE_LIMIT = 1_000_000
"""The largest score of a compiled game."""


class Scale:
    """Scores that are small ints stand for themselves, as in a compiled game.

    Heuristic scores lie between -WON and WON. A scored win is WON plus its margin, any other is TOP less
    the plies to it, and losses mirror wins.
    """

    WON = 1 << 21
    TOP = 1 << 22
    INFINITY = TOP + (1 << 20)

    def __init__(self, scored: bool) -> None:
        self.scored = scored

    def of_score(self, score: float) -> int:
        return int(max(-SCORE_LIMIT - 1, min(SCORE_LIMIT + 1, score)))

    def to_score(self, value: int) -> float:
        return value

    def of_result(self, result: float) -> int:
        """The value of a game that ends now with `result`."""
        if result == 0:
            return 0
        size = self.WON + self.of_score(abs(result)) if self.scored else self.TOP
        return size if result > 0 else -size

    def to_result(self, value: int) -> float:
        """The margin, or the sign, of a proven value."""
        if abs(value) <= self.WON:
            return 0
        size = self.to_score(abs(value) - self.WON) if self.scored else 1
        return size if value > 0 else -size

    def of_bounds(self, lowest: float, highest: float) -> tuple[int, int]:
        """A game's `score_bounds` as values. Without margins, they say nothing of a win's distance."""
        if self.scored:
            return self.of_result(lowest), self.of_result(highest)
        some_time = self.TOP - 2 * MAX_PLY
        return (
            some_time if lowest > 0 else 0 if lowest == 0 else -self.INFINITY,
            -some_time if highest < 0 else 0 if highest == 0 else self.INFINITY,
        )

    def is_decisive(self, value: int) -> bool:
        return abs(value) > self.WON

    def plies(self, value: int) -> int | None:
        return self.TOP - abs(value) if self.is_decisive(value) and not self.scored else None


class ExactScale(Scale):
    """Any float, and any int up to 2**73, keeps its place in the order and comes back unchanged.

    A value is laid out like a float with a longer fraction, so neighbouring values make a null window.
    """

    WON = 1 << 84
    TOP = 1 << 86
    INFINITY = TOP + (1 << 20)

    _FRACTION_BITS = 72
    _UNIT_BITS = 1074  # the smallest float is 2**-1074
    _ENDLESS = 2048 << _FRACTION_BITS

    def of_score(self, score: float) -> int:
        """Raises ValueError for NaN, and for an int that has too many digits to keep."""
        if isinstance(score, float) and math.isinf(score):
            return self._ENDLESS if score > 0 else -self._ENDLESS
        numerator, denominator = abs(score).as_integer_ratio()
        units = (numerator << self._UNIT_BITS) // denominator
        exponent = max(0, units.bit_length() - self._FRACTION_BITS - 1)
        size = (exponent << self._FRACTION_BITS) + (units >> exponent)
        if size >= self._ENDLESS or units & ((1 << exponent) - 1):
            raise ValueError("too many digits")
        return size if score > 0 else -size

    def to_score(self, value: int) -> float:
        size = abs(value)
        if size >= self._ENDLESS:
            return math.copysign(math.inf, value)
        exponent = max(0, (size >> self._FRACTION_BITS) - 1)
        units = size - (exponent << self._FRACTION_BITS) << exponent
        whole, rest = divmod(units, 1 << self._UNIT_BITS)
        score = units / (1 << self._UNIT_BITS) if rest else whole
        return score if value > 0 else -score
