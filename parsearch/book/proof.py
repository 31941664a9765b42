"""What a book knows of a position, in a unit that belongs to no backend.

In a scored game that is the mover's result. In any other, a win in p plies is `WIN - p`, a loss is the
negative of that, and a draw is 0.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

WIN = 1_000_000
SOME_WIN = WIN - 100_000  # later than any game ends
ANSWER_WORK = 63  # of a position that somebody asked about, so that a full book keeps it


class Proof(NamedTuple):
    lowest: float = -math.inf
    highest: float = math.inf
    move: int = 0
    """The code of the move to try first. It is negative if that move was only under way, not found best."""
    work: int = 0
    """The bit length of the nodes that it took."""
    guess: float | None = None
    """The result that a solve of this position was testing for."""

    @property
    def is_exact(self) -> bool:
        return self.lowest == self.highest

    def joined(self, later: Proof) -> Proof:
        """A best move stays. One that was only under way gives way even to none, as when all moves fail."""
        return Proof(
            max(self.lowest, later.lowest),
            min(self.highest, later.highest),
            self.move if self.move > 0 >= later.move else later.move,
            max(self.work, later.work),
            self.guess if later.guess is None else later.guess,
        )

    def moved(self, plies: int, *, scored: bool, is_same_mover: bool) -> Proof:
        """The same bounds, as they look so many plies earlier in the game; or later, if that is negative."""
        lowest, highest = (self.lowest, self.highest) if is_same_mover else (-self.highest, -self.lowest)
        if not scored:
            lowest, highest = (x - plies if x > 0 else x + plies if x < 0 else 0 for x in (lowest, highest))
        return Proof(lowest, highest, self.move, self.work)


def best_of(moves: Sequence[Proof]) -> Proof:
    """What a position is worth, as far as its moves tell."""
    moves = moves or [Proof()]
    return Proof(max(each.lowest for each in moves), max(each.highest for each in moves))


def proof_of_result(result: float, *, scored: bool, plies: int = 0) -> Proof:
    """For a game that ends so, after that many plies."""
    value = result if scored else (WIN - plies) * ((result > 0) - (result < 0))
    return Proof(value, value)
