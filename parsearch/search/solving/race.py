"""Which is better, a learned order, or the game's own from `move_value` and lookahead? Either can be, by far.

Each round of a solve goes to the one that leads, and now and then to the other. The leader has finished more
subtrees for its nodes, at the first ply where both have finished some.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

_LEAST_GAP, _MOST_GAP = 4, 24  # rounds from one trial to the next. Each that fails adds the first number
_FEW = 12  # subtrees
_KEPT = 0.7  # of what is known of both orders, at each trial


class Race:
    def __init__(self) -> None:
        self._nodes = [0.0, 0.0]  # of the game's own order, and of the learned one
        self._finished: list[list[float]] = [[], []]  # likewise, by ply
        self._does_learned_lead = False
        self._gap, self._rounds_to_trial = _LEAST_GAP, 1

    def is_learned_next(self) -> bool:
        return self._does_learned_lead != (self._rounds_to_trial <= 0)

    def note_round(self, was_learned: bool, nodes: int, finished: Sequence[int]) -> None:
        self._nodes[was_learned] += nodes
        pairs = zip_longest(self._finished[was_learned], finished, fillvalue=0)
        self._finished[was_learned] = list(map(sum, pairs))
        self._rounds_to_trial -= 1
        if was_learned != self._does_learned_lead:
            self._does_learned_lead = self._is_learned_faster()
            has_failed = was_learned != self._does_learned_lead
            self._rounds_to_trial = self._gap = min(self._gap * has_failed + _LEAST_GAP, _MOST_GAP)
            self._nodes = [_KEPT * each for each in self._nodes]
            self._finished = [[_KEPT * each for each in counts] for counts in self._finished]

    def _is_learned_faster(self) -> bool:
        for own, learned in zip(*self._finished, strict=False):
            if min(own, learned) >= _FEW:
                return bool(learned * self._nodes[False] > own * self._nodes[True])
        return False
