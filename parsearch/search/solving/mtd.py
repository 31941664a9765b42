"""MTD: which value a solve tests for next with a null window. From a guess it is MTD(f); else it bisects."""

from __future__ import annotations

import math
from collections.abc import Iterator

from parsearch.search.kernel import Kernel

_SHORT_WIN_PLIES = 16
_SMALL_STEPS = 8  # from a guess, before they begin to double


class MTD:
    def __init__(self, kernel: Kernel, weak: bool) -> None:
        self._kernel, self._scale, self._weak = kernel, kernel.scale, weak
        self._short_wins = self._quick_ends()
        self._steps = 0
        self.takes_guess = kernel.scale.scored and not weak
        self.guess: int | None = None

    def next_target(self, low: int, high: int) -> int:
        """Above `low`, and at most `high`."""
        if self.guess is not None:
            return max(low + 1, min(high, self._near_guess(self.guess, low, high)))
        target = next((each for each in self._short_wins if low < each <= high), None)
        return self._from_outside(low, high) if target is None else target

    def _near_guess(self, guess: int, low: int, high: int) -> int:
        """The guess itself, and then whatever bound the last test gave, unless that leads nowhere."""
        scale = self._scale
        self._steps += 1
        lowest, highest, start = scale.to_bound(low), scale.to_bound(high), scale.to_bound(guess)
        if low < guess <= high or self._steps <= _SMALL_STEPS or math.isinf(start):
            return guess
        if guess <= low:
            wanted = min(2 * lowest - start, lowest / 2 + highest / 2)
        else:
            wanted = max(2 * highest - start, lowest / 2 + highest / 2)
        return scale.of_bounds(wanted, wanted)[1] if math.isfinite(wanted) else guess

    def _quick_ends(self) -> Iterator[int]:
        """One may hide behind a move whose own proof would never finish."""
        kernel = self._kernel
        if kernel.scale.scored:
            return
        # A weak solve has no use for them later.
        budget = kernel.nodes + kernel.CHEAP_NODES // (100 if self._weak else 1)
        for plies in range(1, _SHORT_WIN_PLIES):
            if kernel.nodes > budget:
                return
            yield kernel.scale.MATE - plies
            yield plies + 1 - kernel.scale.MATE

    def _from_outside(self, low: int, high: int) -> int:
        scale = self._scale
        lowest, highest = scale.to_bound(low), scale.to_bound(high)
        if self.takes_guess and math.inf not in (abs(lowest), abs(highest)):
            # Halve the range, but from its outer side: a test far from a draw is the cheaper one.
            lowest, highest = math.floor(lowest), math.floor(highest)  # a sum of floats could overflow
            middle = (lowest + highest) // 2
            middle = min(middle, -(-lowest // 2)) if middle <= 0 else max(middle, highest // 2)
            return max(low + 1, min(high, scale.of_result(middle + 1)))
        if low <= 0 < high:
            return 1
        if low < 0 <= high:
            return 0
        if not scale.scored:
            return (max(low, -scale.MATE) + min(high, scale.MATE) + 1) // 2 if abs(high - low) > 1 else high
        return low + 1 if low > 0 else high
