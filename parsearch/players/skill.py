"""Skill levels. A weaker player looks less far ahead, and misjudges its few best moves by a little.

So it errs as people do: it overlooks what lies deep, and takes the second best of two moves that look alike.
It never passes up a win that it sees, nor walks into a loss that it sees.
"""

from __future__ import annotations

import math
import random
import statistics
from collections import deque
from collections.abc import Sequence

from parsearch.engine.request import check_count
from parsearch.engine.result import Line

HIGHEST = 10

_DEPTHS = (1, 2, 2, 3, 4, 5, 6, 7, 8, 10, None)
_DOUBTS = (4.0, 3.0, 1.5, 1.2, 1.0, 0.8, 0.6, 0.45, 0.3, 0.15, 0.0)  # in usual spreads of the candidates
_CANDIDATES = 4
_OPENING_MOVES = 4
_OPENING_DOUBT = 1.2
_SPREADS_REMEMBERED = 32


def check_skill(level: object) -> None:
    check_count("skill", level, least=0, most=HIGHEST)


class Skill:
    """For one game. It measures the game's unit from how far the candidates' scores usually lie apart."""

    def __init__(self) -> None:
        self._moves = 0
        self._spreads: deque[float] = deque(maxlen=_SPREADS_REMEMBERED)

    @staticmethod
    def depth(level: int, limit: int | None) -> int | None:
        return min(filter(None, (_DEPTHS[level], limit)), default=None)

    def candidates(self, level: int) -> int:
        """How many lines the next search should score."""
        return _CANDIDATES if self._doubt(level) > 0 else 1

    def choose(self, level: int, lines: Sequence[Line], seed: int | None) -> Line:
        """From a search's `lines`, best first."""
        doubt, self._moves = self._doubt(level), self._moves + 1
        open_lines = [line for line in lines if line.outcome in (None, "draw") and math.isfinite(line.score)]
        if len(open_lines) < 2 or open_lines[0] is not lines[0]:
            return lines[0]
        scores = [line.score for line in open_lines]
        self._spreads.append(max(scores) - min(scores))
        error = doubt * statistics.median_low(self._spreads)
        rng = random.Random(None if seed is None else f"{seed} {self._moves}")
        return max(open_lines, key=lambda line: line.score + error * rng.random())

    def _doubt(self, level: int) -> float:
        return max(_DOUBTS[level], _OPENING_DOUBT * (self._moves < _OPENING_MOVES))
