"""Scales: how a game's scores and results become values, the ints that the search compares.

The search only compares values, negates them, and steps to the next one. So a new kind of score needs a new
scale, and no change elsewhere.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from parsearch.search.constants import MAX_PLY

Outcome = Literal["win", "draw", "loss"]

SCORE_LIMIT = 1_000_000
"""The largest score of a compiled game."""

_FRACTION_BITS = 72
_UNIT_BITS = 1074  # the smallest float is 2**-1074
_ENDLESS = 2048 << _FRACTION_BITS


@dataclass(frozen=True, slots=True)
class Scale:
    """Scores that are small ints stand for themselves. These methods are compiled with each game too.

    Heuristic scores lie between -WON and WON. A scored win is WON plus its margin, any other is MATE less
    the plies to it, and losses mirror wins.
    """

    scored: bool
    WON: int = 1 << 21
    MATE: int = 1 << 22
    INFINITY: int = (1 << 22) + (1 << 20)

    def of_score(self, score: float) -> int:
        beyond = SCORE_LIMIT + 1
        return beyond if score > beyond else -beyond if score < -beyond else int(score)

    def to_score(self, value: int) -> float:
        return value

    def of_result(self, result: float) -> int:
        """The value of a game that ends now with `result`."""
        if not self.scored:
            return self.MATE if result > 0 else -self.MATE if result < 0 else 0
        margin = self.of_score(result)
        return margin + self.WON if margin > 0 else margin - self.WON if margin < 0 else 0

    def to_result(self, value: int) -> float:
        """The margin, or the sign, of a proven value."""
        if -self.WON <= value <= self.WON:
            return 0
        if not self.scored:
            return 1 if value > 0 else -1
        return self.to_score(value - self.WON if value > 0 else value + self.WON)

    def of_bounds(self, lowest: float, highest: float) -> tuple[int, int]:
        """A game's `score_bounds` as values. Without margins, they say nothing of a win's distance."""
        if self.scored:
            return self.of_result(lowest), self.of_result(highest)
        some_time = self.MATE - 2 * MAX_PLY
        return (
            some_time if lowest > 0 else 0 if lowest == 0 else -self.INFINITY,
            -some_time if highest < 0 else 0 if highest == 0 else self.INFINITY,
        )

    def to_target(self, alpha: int) -> float:
        """The result that a search with this alpha hopes to exceed, for `score_bounds`."""
        if self.scored and self.is_decisive(alpha):
            return self.to_result(alpha)
        return 0 if alpha >= 0 else -1

    def to_table(self, value: int, ply: int) -> int:
        """Count a win's distance from the node rather than the root, so that it holds at any ply."""
        if self.scored or -self.WON <= value <= self.WON:
            return value
        return value + ply if value > 0 else value - ply

    def from_table(self, value: int, ply: int) -> int:
        if self.scored or -self.WON <= value <= self.WON:
            return value
        return value - ply if value > 0 else value + ply

    def is_decisive(self, value: int) -> bool:
        return abs(value) > self.WON

    def plies(self, value: int) -> int | None:
        return self.MATE - abs(value) if self.is_decisive(value) and not self.scored else None


@dataclass(frozen=True, slots=True)
class ExactScale(Scale):
    """Any float, and any int up to 2**73, keeps its place in the order and comes back unchanged.

    A value is laid out like a float with a longer fraction, so neighbouring values make a null window.
    """

    WON: int = 1 << 84
    MATE: int = 1 << 86
    INFINITY: int = (1 << 86) + (1 << 20)

    def of_score(self, score: float) -> int:
        """Raises ValueError for NaN, and for an int that has too many digits to keep."""
        if isinstance(score, float) and math.isinf(score):
            return _ENDLESS if score > 0 else -_ENDLESS
        numerator, denominator = abs(score).as_integer_ratio()
        units = (numerator << _UNIT_BITS) // denominator
        exponent = max(0, units.bit_length() - _FRACTION_BITS - 1)
        size = (exponent << _FRACTION_BITS) + (units >> exponent)
        if size >= _ENDLESS or units & ((1 << exponent) - 1):
            raise ValueError("too many digits")
        return size if score > 0 else -size

    def to_score(self, value: int) -> float:
        size = abs(value)
        if size >= _ENDLESS:
            return math.copysign(math.inf, value)
        exponent = max(0, (size >> _FRACTION_BITS) - 1)
        units = size - (exponent << _FRACTION_BITS) << exponent
        whole, rest = divmod(units, 1 << _UNIT_BITS)
        score = units / (1 << _UNIT_BITS) if rest else whole
        return score if value > 0 else -score
