"""Scales: how a game's scores and results become values, the ints that the search compares.

The search only compares values, negates them, and steps to the next one. So a new kind of score needs a new
scale, and no change elsewhere.
"""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from typing import Literal

from parsearch.compiler.intrinsics import float_bits, float_of_bits
from parsearch.search.constants import MAX_PLY
from parsearch.search.entry import LOWER, UPPER

Outcome = Literal["win", "draw", "loss"]

SCORE_LIMIT = 1_000_000
"""The largest score that stands for itself. A compiled game with others takes the `FloatScale`."""

INT_LIMIT = 1 << 73
"""Up to here, a plain game may use every int as a score."""

_FRACTION_BITS = 72
_UNIT_BITS = 1074  # the smallest float is 2**-1074
_ENDLESS = 2048 << _FRACTION_BITS

SMALLEST_FLOAT = 2.0**-126
LARGEST_FLOAT = math.nextafter(2.0**128, 0)
"""The `FloatScale` holds the floats from the one to the other, their negatives, 0 and the infinities."""

_SMALLEST_SIZE = 1 << 52
_ENDLESS_SIZE = 255 << 52
_BITS_LESS_SIZE = float_bits(SMALLEST_FLOAT) - _SMALLEST_SIZE
_INT64_END = 2.0**63
_MARGIN_STEP = 3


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

    def holds(self, score: float) -> bool:
        """Whether `score` has a value of its own, and so comes back unchanged."""
        return -SCORE_LIMIT <= score <= SCORE_LIMIT and int(score) == score

    def of_score(self, score: float) -> int:
        beyond = SCORE_LIMIT + 1
        return beyond if score > beyond else -beyond if score < -beyond else int(score)

    def of_lowest(self, score: float) -> int:
        """Like `of_score`, but rounded down, so that a bound holds for scores that the scale does not."""
        if score > SCORE_LIMIT:
            return SCORE_LIMIT
        if score < -SCORE_LIMIT:
            return -SCORE_LIMIT - 1
        return int(score) - int(int(score) > score)

    def of_highest(self, score: float) -> int:
        if score < -SCORE_LIMIT:
            return -SCORE_LIMIT
        if score > SCORE_LIMIT:
            return SCORE_LIMIT + 1
        return int(score) + int(int(score) < score)

    def to_score(self, value: int) -> float:
        return value

    def difference(self, first: int, second: int) -> float:
        """Between the scores of two heuristic values."""
        return float(first - second)

    def of_result(self, result: float) -> int:
        """The value of a game that ends now with `result`."""
        if not self.scored:
            return self.MATE if result > 0 else -self.MATE if result < 0 else 0
        return self.of_margin(self.of_score(result))

    def of_margin(self, margin: int) -> int:
        """The value of a scored result, from its value as a heuristic score."""
        return margin + self.WON if margin > 0 else margin - self.WON if margin < 0 else 0

    def to_result(self, value: int) -> float:
        """The margin, or the sign, of a proven value."""
        if -self.WON <= value <= self.WON:
            return 0
        if not self.scored:
            return 1 if value > 0 else -1
        return self.to_score(value - self.WON if value > 0 else value + self.WON)

    def to_bound(self, value: int) -> float:
        """Like `to_result`, but infinite for a bound that excludes nothing."""
        if self.scored and abs(value) >= self.of_result(math.inf):
            return math.inf if value > 0 else -math.inf
        return self.to_result(value)

    def of_bounds(self, lowest: float, highest: float) -> tuple[int, int]:
        """A game's `score_bounds` as values. Without margins, they say nothing of a win's distance."""
        if self.scored:
            return self.of_margin(self.of_lowest(lowest)), self.of_margin(self.of_highest(highest))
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

    def shifted(self, value: int, points: int) -> int:
        """The value of a scored result with so many points more. There is room for twice `SCORE_LIMIT`."""
        margin = value - self.WON if value > 0 else value + self.WON if value < 0 else 0
        return self.of_margin(margin + points)

    def to_table(self, value: int, ply: int, lead: int = 0) -> int:
        """Count a win's distance or its points from the node, so that it holds wherever the key does."""
        if self.scored:
            return value if lead == 0 else self.shifted(value, -lead)
        if -self.WON <= value <= self.WON:
            return value
        return value + ply if value > 0 else value - ply

    def from_table(self, value: int, ply: int, lead: int = 0) -> int:
        if self.scored:
            return value if lead == 0 else self.shifted(value, lead)
        if -self.WON <= value <= self.WON:
            return value
        return value - ply if value > 0 else value + ply

    def settles(self, value: int, bound: int, alpha: int, beta: int) -> bool:
        """Whether a stored value lies outside the window on the side that its bound proves."""
        return (bound & LOWER != 0 and value >= beta) or (bound & UPPER != 0 and value <= alpha)

    def below(self, value: int) -> int:
        """The value of the next lower score."""
        return value - 1

    def is_decisive(self, value: int) -> bool:
        return abs(value) > self.WON

    def plies(self, value: int) -> int | None:
        return self.MATE - abs(value) if self.is_decisive(value) and not self.scored else None


@dataclass(frozen=True, slots=True)
class FloatScale(Scale):
    """For compiled games: a value is a float's 52 bits of fraction under 8 of exponent, with its sign.

    The difference of any two values fits an int64. Margins lie three apart, so that a window's edge next to
    one gives that margin as its target, as the `ExactScale` does.
    """

    WON: int = 1 << 60
    MATE: int = (1 << 62) - (1 << 52)
    INFINITY: int = (1 << 62) - (1 << 52) + (1 << 20)

    def holds(self, score: float) -> bool:
        size = abs(float(score))
        if isinstance(score, float):
            return SMALLEST_FLOAT <= size <= LARGEST_FLOAT or size == 0 or size == math.inf
        return size < _INT64_END and int(float(score)) == score

    def of_score(self, score: float) -> int:
        return float_order(float(score))

    def of_lowest(self, score: float) -> int:
        value = self.of_score(score)
        if self.holds(score):
            return value
        return -_SMALLEST_SIZE if value == 0 and score < 0 else _step_down(value)

    def of_highest(self, score: float) -> int:
        value = self.of_score(score)
        if self.holds(score):
            return value
        return _SMALLEST_SIZE if value == 0 and score > 0 else -_step_down(-value)

    def to_score(self, value: int) -> float:
        """An int where the `ExactScale` gives one. Only Python calls this."""
        score = float_at(value)
        return int(score) if abs(score) <= INT_LIMIT and score.is_integer() else score

    def difference(self, first: int, second: int) -> float:
        return float_at(first) - float_at(second)

    def of_margin(self, margin: int) -> int:
        return Scale.of_margin(self, margin * _MARGIN_STEP)

    def shifted(self, value: int, points: int) -> int:
        return self.of_result((float_at(self.to_margin(value)) if value != 0 else 0.0) + points)

    def below(self, value: int) -> int:
        return -_SMALLEST_SIZE if value == 0 else value - 1

    def to_margin(self, value: int) -> int:
        """The nearest margin to a decisive value."""
        size = (abs(value) - self.WON + 1) // _MARGIN_STEP
        return size if value > 0 else -size

    def to_result(self, value: int) -> float:
        if self.scored and self.is_decisive(value):
            return self.to_score(self.to_margin(value))
        return Scale.to_result(self, value)

    def to_target(self, alpha: int) -> float:
        if self.scored:  # noqa: SIM102 (so that a game without margins is compiled for an int)
            if self.is_decisive(alpha):
                return float_at(self.to_margin(alpha))
        return 0 if alpha >= 0 else -1


def float_order(number: float) -> int:
    """An int within 2**60 that keeps the order of floats. Tiny ones count as 0, and huge ones as infinite."""
    size = min(float_bits(abs(number)) - _BITS_LESS_SIZE, _ENDLESS_SIZE)
    return 0 if size < _SMALLEST_SIZE else size if number > 0 else -size


def float_at(value: int) -> float:
    size = abs(value)
    if size < _SMALLEST_SIZE:
        return 0.0
    number = math.inf if size >= _ENDLESS_SIZE else float_of_bits(size + _BITS_LESS_SIZE)
    return number if value > 0 else -number


def _step_down(value: int) -> int:
    """Below a score that was rounded to `value`. None lies under 0 by a step, or under minus infinity."""
    return value if value == 0 or value == -_ENDLESS_SIZE else value - 1


@dataclass(frozen=True, slots=True)
class ExactScale(Scale):
    """Any float, and any int up to INT_LIMIT, keeps its place in the order and comes back unchanged.

    A value is laid out like a float with a longer fraction, so neighbouring values make a null window.
    """

    WON: int = 1 << 84
    MATE: int = 1 << 86
    INFINITY: int = (1 << 86) + (1 << 20)

    def holds(self, score: float) -> bool:
        return self.to_score(self.of_score(score)) == score

    def of_lowest(self, score: float) -> int:
        """A plain game's bounds are checked, so none is rounded."""
        return self.of_score(score)

    of_highest = of_lowest

    def of_score(self, score: float) -> int:
        """An int that has too many digits to keep is rounded towards 0."""
        if isinstance(score, float) and math.isinf(score):
            return _ENDLESS if score > 0 else -_ENDLESS
        numerator, denominator = abs(score).as_integer_ratio()
        units = (numerator << _UNIT_BITS) // denominator
        exponent = max(0, units.bit_length() - _FRACTION_BITS - 1)
        size = min((exponent << _FRACTION_BITS) + (units >> exponent), _ENDLESS)
        return size if score > 0 else -size

    def to_score(self, value: int) -> float:
        """An int if the score is whole, unless it is so large that it was more likely a float."""
        size = abs(value)
        if size >= _ENDLESS:
            return math.inf if value > 0 else -math.inf
        exponent = max(0, (size >> _FRACTION_BITS) - 1)
        units = size - (exponent << _FRACTION_BITS) << exponent
        whole, rest = divmod(units, 1 << _UNIT_BITS)
        score = units / (1 << _UNIT_BITS) if rest else whole
        if INT_LIMIT < score <= sys.float_info.max and float(score) == score:
            score = float(score)
        return score if value > 0 else -score

    def difference(self, first: int, second: int) -> float:
        return _rounded(first) - _rounded(second)

    def shifted(self, value: int, points: int) -> int:
        return self.of_result(self.to_result(value) + points)

    def to_target(self, alpha: int) -> float:
        """A large one is a float, so that a bound worked out from it has no more digits than can be kept."""
        target = Scale.to_target(self, alpha)
        if abs(target) <= INT_LIMIT:
            return target
        return float(target) if abs(target) <= sys.float_info.max else math.inf if target > 0 else -math.inf


def _rounded(value: int) -> float:
    """The score of a value on the `ExactScale`, roughly, and far sooner than `to_score` gives it."""
    size = abs(value)
    exponent = max(0, (size >> _FRACTION_BITS) - 1)
    number = float(size - (exponent << _FRACTION_BITS))
    number = math.ldexp(number, min(exponent - _UNIT_BITS, 900))
    return number if value > 0 else -number
