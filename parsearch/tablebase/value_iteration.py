"""Value iteration from both sides, for games with chance. This source runs interpreted, and is compiled too.

Each position has a lowest and a highest value, and every number that is ever written is a true bound. So
workers need not wait for each other, and one that is cut short loses nothing.

Play that never ends is worth 0. Where a player can keep it up, the bounds would hold each other in place. A
*trial* then puts them at 0, and lets them give way for as long as the worst of luck could make them.
"""

from __future__ import annotations

from parsearch.compiler.intrinsics import OwnWords, float_bits, float_of_bits, prefetch, words_from
from parsearch.search.compiling import entry_point, out_of_line
from parsearch.search.probing.records import SHARDS
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.arrays import DONE, LONGEST_GAP, NOTE_WORDS, SETTLED, STATE_WORDS, Arrays

START, START_TRIAL, END_TRIAL = range(3)
ROUND_WORDS = (SHARDS + 1) * STATE_WORDS  # the shards' states, and then the rows that were expanded before

_SUM_LOW, _SUM_HIGH, _LEAST_LOW, _MOST_HIGH, _SUMS = range(5)  # a row's, while its edges come in
_ROUNDING = 2.0**-52
_LEAST_ROUNDINGS = 64
_AHEAD = 12


class ValueIteration:
    arrays: Arrays
    tasks: int
    rounds: int
    limit_bits: int  # of the largest result, without its sign
    is_trial: bool
    widest_bits: int  # of the gaps between the bounds that the last sweep saw
    total_bits: int

    @entry_point
    def set_bounds(self, how: int, first: int, end: int) -> int:
        arrays, limit = self.arrays, float_of_bits(self.limit_bits)
        for row in range(first, end):
            at = arrays.word_of(arrays.ids[row], 2)
            low, high = float_of_bits(arrays.bounds[at]), float_of_bits(arrays.bounds[at + 1])
            is_over = arrays.listed[row] & SETTLED != 0
            if how == START_TRIAL:
                _put(
                    arrays.trial_bounds,
                    at,
                    low if is_over else max(low, 0.0),
                    high if is_over else min(high, 0.0),
                )
            elif how == END_TRIAL:
                _put(
                    arrays.bounds,
                    at,
                    float_of_bits(arrays.trial_bounds[at]),
                    float_of_bits(arrays.trial_bounds[at + 1]),
                )
            else:
                result = float_of_bits(arrays.results[row])
                _put(arrays.bounds, at, result if is_over else -limit, result if is_over else limit)
        return DONE

    @entry_point
    def sweep(self, task: int) -> int:
        """Through the task's share of the rounds of listing, from the last."""
        self.widest_bits = self.total_bits = 0
        for round_number in range(self.rounds - 1 - task, -1, -self.tasks):
            state = round_number * ROUND_WORDS
            first = self.arrays.states[state + SHARDS * STATE_WORDS]
            end = self.arrays.states[state + ROUND_WORDS + SHARDS * STATE_WORDS]
            sums = words_from(self.arrays.children, task * self.arrays.task_words)
            for at in range(0, (end - first) * _SUMS, _SUMS):
                _put(sums, at + _SUM_LOW, 0.0, 0.0)
                _put(sums, at + _LEAST_LOW, float_of_bits(self.limit_bits), -float_of_bits(self.limit_bits))
            for shard in range(SHARDS):
                self.add_edges(shard, state + shard * STATE_WORDS, first, sums)
            self.narrow(task, first, end, sums)
        return DONE

    def add_edges(self, shard: int, state: int, first: int, sums: OwnWords) -> None:
        """A player's row keeps the negative of its best lowest value, as the least of those."""
        arrays, start = self.arrays, shard * self.arrays.shard_words
        row, end = arrays.states[state + layout.LAST_ROW], arrays.states[state + ROUND_WORDS + layout.LOGGED]
        bounds = arrays.trial_bounds if self.is_trial else arrays.bounds
        for at in range(arrays.states[state + layout.LOGGED], end):
            if at + _AHEAD < end:
                prefetch(bounds, start + 2 * layout.place_in(arrays.log[2 * start + at + _AHEAD]))
            edge = arrays.log[2 * start + at]
            row += layout.gap_of(edge)
            if layout.gap_of(edge) != LONGEST_GAP:
                child, is_other = start + 2 * layout.place_in(edge), ~layout.bits_of(edge) & layout.SAME_MOVER
                low = float_of_bits(bounds[child + is_other]) * (1 - 2 * is_other)
                high = float_of_bits(bounds[child + 1 - is_other]) * (1 - 2 * is_other)
                weight, to = float_of_bits(arrays.weights[start + at]), (row - first) * _SUMS
                sum_low, sum_high = float_of_bits(sums[to + _SUM_LOW]), float_of_bits(sums[to + _SUM_HIGH])
                _put(sums, to + _SUM_LOW, sum_low + weight * low, sum_high + weight * high)
                least = min(float_of_bits(sums[to + _LEAST_LOW]), low if weight != 0 else -low)
                _put(sums, to + _LEAST_LOW, least, max(float_of_bits(sums[to + _MOST_HIGH]), high))

    @out_of_line
    def narrow(self, task: int, first: int, end: int, sums: OwnWords) -> None:
        arrays = self.arrays
        widest, total = float_of_bits(self.widest_bits), float_of_bits(self.total_bits)
        for row in range(first, end):
            cell = arrays.listed[row]
            if cell & SETTLED != 0:
                continue
            at, to = arrays.word_of(arrays.ids[row], 2), (row - first) * _SUMS
            old_low, old_high = float_of_bits(arrays.bounds[at]), float_of_bits(arrays.bounds[at + 1])
            low, high = float_of_bits(sums[to + _LEAST_LOW]), float_of_bits(sums[to + _MOST_HIGH])
            low = low if cell & layout.IS_CHANCE else -low
            if self.is_trial:
                self.give_way(task, at, max(low, old_low), min(high, old_high))
                continue
            # It covers the rounding. It also makes a way to the end worth more than a detour.
            toll = (
                (_LEAST_ROUNDINGS + (cell & layout.IS_CHANCE - 1))
                * _ROUNDING
                * float_of_bits(self.limit_bits)
            )
            if cell & layout.IS_CHANCE:
                low = max(low, float_of_bits(sums[to + _SUM_LOW]) - toll)
                high = min(high, float_of_bits(sums[to + _SUM_HIGH]) + toll)
            low = max(old_low, max(0.0, low - toll) if low > 0 else low)
            high = min(old_high, min(0.0, high + toll) if high < 0 else high)
            _put(arrays.bounds, at, low, high)
            widest, total = max(widest, high - low), total + high - low
        self.widest_bits, self.total_bits = float_bits(widest), float_bits(total)

    def give_way(self, task: int, at: int, low: float, high: float) -> None:
        trial = self.arrays.trial_bounds
        tried_low, tried_high = float_of_bits(trial[at]), float_of_bits(trial[at + 1])
        if low < tried_low or high > tried_high:
            self.arrays.notes[task * NOTE_WORDS + layout.HAS_CHANGED] = 1  # first, in case the worker dies
            _put(trial, at, min(low, tried_low), max(high, tried_high))


def _put(words: OwnWords, at: int, first: float, second: float) -> None:
    words[at], words[at + 1] = float_bits(first), float_bits(second)
