"""Steers value iteration, until the bounds of every position have nearly met."""

from __future__ import annotations

import itertools

import numpy as np

from parsearch.compiler.intrinsics import float_bits
from parsearch.search.probing.records import SHARDS
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.rounds import Rounds
from parsearch.tablebase.value_iteration import END_TRIAL, START, START_TRIAL
from parsearch.tablebase.workspace import Workspace, shares

TOLERANCE = 1e-9  # of the largest result
MOST_SWEEPS = 20_000

_STALLED = 0.999  # of the gaps' sum, left after a sweep
_FIRST_TRIAL = 40  # sweeps. Those of a long game seem stalled at first, and a trial takes many
_SMALL = 5000  # edges, which are not worth sharing


class Sweeps:
    def __init__(self, space: Workspace, rounds: Rounds) -> None:
        self._space, self._rounds = space, rounds
        results = space.view("results").view(np.float64)[: rounds.rows]
        self._limit = max(float(results.max()), -float(results.min()))

    def converge(self) -> float:
        """Returns the widest gap that is left."""
        self._set_bounds(START)
        before, next_trial = float("inf"), _FIRST_TRIAL
        for count in itertools.count(1):
            widest, total = self._sweep(is_trial=False)
            self._space.activity = (
                f"valuing {self._rounds.rows:,} positions: sweep {count:,}, within {widest:.2g}"
            )
            if widest <= TOLERANCE * self._limit or count >= MOST_SWEEPS:
                break
            if total > _STALLED * before and count >= next_trial:
                next_trial = count + count // 2
                self._try_endless_play()
            before = total
        self._space.free("trial_bounds")
        return widest

    def count_signs(self) -> tuple[int, int]:
        """The positions that are surely worth more than 0, and less."""
        bounds, step = self._space.view("bounds").view(np.float64), self._space.arrays.shard_words
        counts = self._rounds.shards(layout.POSITIONS)
        pairs = [bounds[shard * step :][: 2 * counts[shard]] for shard in range(SHARDS)]
        return sum(int((x[::2] > 0).sum()) for x in pairs), sum(int((x[1::2] < 0).sum()) for x in pairs)

    def _try_endless_play(self) -> None:
        self._set_bounds(START_TRIAL)
        changes = self._space.notes()[:, layout.HAS_CHANGED]
        changes[0] = 1
        while changes.any():
            changes[:] = 0
            self._sweep(is_trial=True)
        self._set_bounds(END_TRIAL)

    def _set_bounds(self, how: int) -> None:
        calls = [("set_bounds", how, *part) for part in shares(self._rounds.rows, self._space.tasks)]
        self._space.run(calls, is_small=self._rounds.edges < _SMALL, limit_bits=float_bits(self._limit))

    def _sweep(self, *, is_trial: bool) -> tuple[float, float]:
        tasks = 1 if self._rounds.edges < _SMALL else min(self._space.tasks, self._space.workers)
        calls, limit = [("sweep", task) for task in range(tasks)], float_bits(self._limit)
        done = self._space.run(
            calls, limit_bits=limit, tasks=tasks, rounds=self._rounds.count, is_trial=is_trial
        )
        return max(each.gaps[0] for each in done), sum(each.gaps[1] for each in done)
