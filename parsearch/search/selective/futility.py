"""Futility pruning, above the window as well as below it, with margins that are measured as for ProbCut.

A worker measures them while it searches, since it knows no game's unit. A node's *gap* is how far its static
evaluation lies outside the window. Beyond the margin, the node is pruned.

Nodes that fall just short of it are searched anyway, and show how often the evaluation misleads there: the
margin grows with each one that ends on the other side of the window, and shrinks a little with each other.
So it settles where a fixed share mislead, and where the evaluation says nothing, it prunes nothing.

Gaps and margins are kept as logarithms, so that a step is a share of the margin.
"""

from __future__ import annotations

from parsearch.compiler.intrinsics import OwnWords
from parsearch.search.score import float_order

DEEPEST = 8
CASES = 4  # of a node, each with margins of its own
MARGIN_WORDS = 2 * CASES * (DEEPEST + 1)
NO_GAP = 0

_OCTAVE = 1 << 16
_STEP = _OCTAVE // 64
_FIRST_MARGIN = 3 * _OCTAVE  # above the first gap that is seen
_SETTLING = 256  # nodes, in which the steps shrink to their usual size
_MARGIN, _SEEN = range(2)


def gap_of(difference: float) -> int:
    """Of two scores. `NO_GAP` if they are equal, or the same infinity."""
    return float_order(abs(difference)) >> 36 if difference == difference else NO_GAP


class FutilityMargins:
    words: OwnWords

    def __init__(self, words: OwnWords) -> None:
        self.words = words

    def forget(self) -> None:
        for index in range(MARGIN_WORDS):
            self.words[index] = 0

    def is_beyond(self, gap: int, depth: int, case: int) -> bool:
        at = _place_of(depth, case)
        return gap > max(NO_GAP, self.words[at + _MARGIN]) and self.words[at + _SEEN] > 0

    def learn(self, gap: int, depth: int, case: int, has_misled: bool) -> None:
        at, words = _place_of(depth, case), self.words
        if words[at + _SEEN] == 0:
            words[at + _MARGIN], words[at + _SEEN] = gap + _FIRST_MARGIN, 1
        step = _STEP * _SETTLING // min(words[at + _SEEN] + 8, _SETTLING)
        odds = 8 + 8 * depth  # against a mistake, which costs more the deeper it is
        if gap > words[at + _MARGIN] - _OCTAVE:
            words[at + _MARGIN] += step if has_misled else -(step // odds)
            words[at + _SEEN] += 1
        else:  # or a margin above every gap would never be tested
            words[at + _MARGIN] -= 1 + step // (32 * odds)


def _place_of(depth: int, case: int) -> int:
    return 2 * (CASES * depth + case)
