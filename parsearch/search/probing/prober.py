"""What a tablebase proves of a position in a game. This source runs interpreted, and is compiled too.

Retrograde analysis settles positions in *steps*: first those with the largest result, by their distance to
the end. Perfect play leads only to earlier steps. A position's *run* is the plies until its winner can force
the end, or a move that resets `reversible_plies()`. Perfect play within a `ply_limit` leads to shorter runs.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import OwnWords, float_bits, float_of_bits
from parsearch.search.compiling import out_of_line
from parsearch.search.constants import MAX_PLY, NO_LIMIT
from parsearch.search.graph_history import mark_path_dependent
from parsearch.search.probing.codec import Codec
from parsearch.search.probing.keys import Keys
from parsearch.search.probing.records import Records
from parsearch.search.probing.table_file import Contents
from parsearch.search.score import Scale, float_at
from parsearch.search.traits import Traits

# What is known of a position that the tablebase has
EXACT = 0
UNTIMED = 1  # the result holds, but the limit on plies may make the winner take a longer way
AT_RISK = 2  # the winner may have to be content with less, down to a draw

MEAN_OFFSET = 1 << 60  # in a game with chance, a record's value is this plus the score's `float_order`


def value_for(step: int, is_win: int) -> int:
    """In a record. A draw has 0."""
    return 2 * step + 2 + is_win


@dataclass(frozen=True)
class NoProber:
    """In a program for searches without a tablebase."""

    is_open: bool = False


class Prober:
    traits: Traits
    scale: Scale
    keys: Keys
    records: Records
    is_open: bool
    steps: OwnWords  # for each, the size of its results and its plies
    step_count: int
    longest_mate: int  # that fits the limit on plies, from a count of 0

    # Of the position that was last found, for its mover
    score_bits: int
    step: int
    run: int
    plies: int
    lowest: int
    highest: int

    def __init__(self, traits: Traits, scale: Scale, keys: Keys) -> None:
        self.traits, self.scale, self.keys, self.records, self.is_open = traits, scale, keys, Records(), False

    def open(self, records: memoryview, contents: Contents) -> None:
        """For Python."""
        self.keys.use_codec(Codec(contents.symbols).table(), len(contents.widths) - 2)
        self.keys.is_listing = False
        self.records.attach(records, contents.widths, contents.bucket_bits)
        self.step_count = sum(count for _, count in contents.margins)
        self.steps = memoryview(bytearray(16 * self.step_count)).cast("q")
        steps = ((size, plies) for size, count in contents.margins for plies in range(count))
        for step, (size, plies) in enumerate(steps):
            self.steps[2 * step], self.steps[2 * step + 1] = float_bits(size), plies
        self.longest_mate = self.traits.ply_limit - contents.has_late_endings if contents.clock else 0
        self.is_open = True

    @property
    def score(self) -> float:
        return float_of_bits(self.score_bits)

    @out_of_line
    def find(self, board: Board) -> bool:
        if not (self.keys.take(board) and self.records.find(self.keys.key, self.keys.hash)):
            return False
        value, self.run = self.records.value, self.records.run
        self.step, self.plies, score = value // 2 - 1, 0, 0.0
        if self.traits.has_chance:
            score = float_at(value - MEAN_OFFSET)
        elif self.step >= self.step_count:
            return False
        elif value != 0:
            self.plies = self.steps[2 * self.step + 1]
            score = float_of_bits(self.steps[2 * self.step]) * (1 if value & 1 else -1)
        self.score_bits = float_bits(score)
        return True

    def standing(self, clock: int, least_step: int, least_run: int) -> int:
        """Of the position that was just found, after `clock` reversible plies. It may turn out to be drawn.

        The other two are the least among the won and lost positions that would draw if they came back.
        """
        if self.score == 0:
            return EXACT
        has_limit = self.traits.ply_limit != 0 and len(self.keys.spelling.clock) != 0
        if not has_limit or clock + self.step <= self.longest_mate:
            return EXACT if self.step <= least_step else AT_RISK
        if self.traits.scored:
            return AT_RISK
        if clock + self.run > self.traits.ply_limit:
            self.score_bits = self.plies = 0
            return EXACT
        return UNTIMED if self.run <= least_run else AT_RISK

    @out_of_line
    def bound(self, node: Any) -> bool:
        """Set `lowest` and `highest` for a running game, if the tablebase has it."""
        if not self.find(node.board):
            return False
        standing, scale = EXACT, self.scale
        if self.traits.repeats and self.score != 0:
            standing = self.standing_on_path(node)
        best = worst = scale.of_result(self.score)
        if not self.traits.scored and best != 0:
            some_time = scale.MATE - 2 * MAX_PLY - node.ply
            is_in_reach = node.ply + self.plies <= MAX_PLY
            best = scale.from_table(best, min(node.ply + self.plies, MAX_PLY))
            worst = best if standing == EXACT and is_in_reach else some_time if best > 0 else -some_time
        if standing == AT_RISK:
            worst = 0
        self.lowest, self.highest = min(best, worst), max(best, worst)
        return True

    def standing_on_path(self, node: Any) -> int:
        least_step = least_run = NO_LIMIT
        if node.reversible > 0:
            mark_path_dependent(node.parent())
            if node.parent().most_occurrences >= self.traits.draw_at - 1:
                earlier = node
                for _ in range(min(node.reversible, node.history_plies)):
                    earlier = earlier.parent()
                    if earlier.occurrences >= self.traits.draw_at - 1 and self.is_decided(
                        earlier.spare_board()
                    ):
                        least_step, least_run = min(least_step, self.step), min(least_run, self.run)
                self.find(node.board)
        return self.standing(node.reversible, least_step, least_run)

    def is_decided(self, board: Board) -> bool:
        return self.find(board) and self.score != 0
