"""The values of a game with chance, and their weighted mean.

A mean never falls when one of its values rises, and owes nothing to their order. So a cutoff holds to the
last bit, and a score is the same whoever searched which event first.
"""

from __future__ import annotations

from dataclasses import dataclass

from parsearch.compiler.intrinsics import float_bits, float_of_bits
from parsearch.search.compiling import out_of_line
from parsearch.search.entry import LOWER, UPPER
from parsearch.search.node import Node
from parsearch.search.score import FloatScale, Scale, float_at, float_order

# A chance node has a row of these numbers for each event, and after those a row of their weighted sums.
WEIGHT, LOW, HIGH = range(3)

_COARSE, _FINE = 2.0**22, 2.0**46  # a term's two words count its 2**-22s, and then its 2**-68s
_FINE_BITS = 46
_ONE_EXPONENT = 1023


class ChanceNode(Node):
    probe_beta: int  # for the first move after the current event


@dataclass(frozen=True, slots=True)
class ChanceScale(FloatScale):
    """Results and heuristic scores share one unit, so no value is decisive. `MATE` is the highest."""

    lowest: float = 0.0  # of the scores that the game may give
    highest: float = 0.0

    @classmethod
    def within(cls, lowest: float, highest: float) -> ChanceScale:
        """A value may be either player's score, so values reach equally far to both sides."""
        return cls(scored=True, MATE=float_order(max(-lowest, highest)), lowest=lowest, highest=highest)

    def holds(self, score: float) -> bool:
        return self.lowest <= score <= self.highest

    def settles(self, value: int, bound: int, alpha: int, beta: int) -> bool:
        """Windows are wide below a chance node, so an exact value must serve inside one too."""
        return bound == LOWER | UPPER or Scale.settles(self, value, bound, alpha, beta)

    def of_result(self, result: float) -> int:
        return self.of_score(result)

    def of_bounds(self, lowest: float, highest: float) -> tuple[int, int]:
        return self.of_score(lowest), self.of_score(highest)

    def to_result(self, value: int) -> float:
        return self.to_score(value)

    def to_bound(self, value: int) -> float:
        return self.to_score(value)


def prepare_rows(node: Node, limit: float) -> None:
    """Scale the weights to a sum of at most 1, by a power of two, which rounds nothing."""
    count, heaviest, total = node.count, 0.0, 0.0
    for row in range(count):
        heaviest = max(heaviest, node.number(row, WEIGHT))
    exponent = (float_bits(heaviest) >> 52) - _ONE_EXPONENT + 1 + (count - 1).bit_length()
    factor = float_of_bits(_ONE_EXPONENT - exponent << 52)
    for row in range(count):
        weight = node.number(row, WEIGHT) * factor
        total += weight
        node.set_numbers(row, weight, -limit, limit)
    node.set_numbers(count, total, -limit * total, limit * total)


@out_of_line
def mean_of(node: Node, column: int) -> int:
    """Of the events' lower or upper bounds. It adds ints, since a sum of floats depends on their order."""
    coarse = fine = coarse_weight = fine_weight = 0
    least = most = node.number(0, column)
    for row in range(node.count):
        weight, number = node.number(row, WEIGHT), node.number(row, column)
        least, most = min(least, number), max(most, number)
        high, low = _in_two_words(weight * number)
        coarse, fine = coarse + high, fine + low
        high, low = _in_two_words(weight)
        coarse_weight, fine_weight = coarse_weight + high, fine_weight + low
    return float_order(max(least, min(_joined(coarse, fine) / _joined(coarse_weight, fine_weight), most)))


def number_of(value: int, limit: float) -> float:
    """For the edge of a window, which may lie far beyond every score."""
    return max(-2 * limit, min(float_at(value), 2 * limit))


def _in_two_words(term: float) -> tuple[int, int]:
    high = int(term * _COARSE)
    return high, int((term * _COARSE - high) * _FINE)


def _joined(coarse: int, fine: int) -> float:
    """Both parts are exact as floats, so the sum is rounded once."""
    return float(coarse + (fine >> _FINE_BITS)) + float(fine & (1 << _FINE_BITS) - 1) / _FINE
