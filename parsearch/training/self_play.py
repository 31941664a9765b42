"""Plays a game against itself down the board stack, and records what each position turned out to be worth.

A position's *target* is its mover's chance to win: a blend of its own search's value and the next position's
target, which is TD(lambda). This source runs interpreted, and is compiled with a game for its training.
"""

from __future__ import annotations

import math
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import OwnWords, local_copy, whole
from parsearch.network.weights import LOGIT
from parsearch.search.chance.expectation import WEIGHT
from parsearch.search.compiling import entry_point, out_of_line
from parsearch.search.constants import EXACT_DEPTH, LEGAL
from parsearch.search.driver import RootAlgorithm
from parsearch.search.progress import NOWHERE

LONGEST_GAME = 400
MOVER, STATIC, TARGET, MARKS = range(4)  # a record's words. From MARKS on, each has a bit for 32 rows
CERTAIN = 1 << 16  # as a target

_OPENING_PLIES = 8  # at most; they are random
_MOVES_A_RANDOM_ONE = 10
_ROLL_STEPS = 1 << 30
_SURE_SCORE = 20.0 * LOGIT


class SelfPlay(RootAlgorithm):
    # Set before a game
    depth: int
    trust_in_later: int  # lambda, as a share of `CERTAIN`
    random_state: int
    symmetries: OwnWords
    symmetry_count: int
    records: OwnWords  # zeros, with room for a whole game
    record_words: int
    filled: int  # words
    plies: int  # of all games

    @entry_point
    def play_game(self) -> int:
        self.searcher.start(EXACT_DEPTH)
        if not self.searcher.poll(0):
            self.play_on(self.searcher.root, self.random_below(_OPENING_PLIES + 1))
        return 0

    @out_of_line
    def play_on(self, node: Any, opening_plies: int) -> int:
        """The target of a running game's position."""
        searcher = self.searcher
        infinity, best = searcher.scale.INFINITY, 0
        is_chance = searcher.traits.has_chance and node.list_events()
        is_recorded = self.may_be_leaf(node) and (is_chance or self.is_quiet(node))
        if is_chance:
            value = searcher.search_interior(node, self.depth, -infinity, infinity)
        else:
            value, best = self.search(node)
        if searcher.progress.unwind_to != NOWHERE:
            return 0
        self.plies += not is_chance
        target = self.win_share_at(value)
        if node.ply < LONGEST_GAME:
            chosen = best
            if is_chance:
                self.roll(node)
            else:
                is_random = node.ply < opening_plies or self.random_below(_MOVES_A_RANDOM_ONE) == 0
                chosen = self.random_below(node.count) if is_random else best
                node.pick(chosen)
            later = self.target_of_move(node, opening_plies)
            if chosen == best and not searcher.scale.is_decisive(value):
                target += (later - target) * self.trust_in_later // CERTAIN
        if is_recorded:
            self.record_images(node, target)
        return target

    def roll(self, node: Any) -> None:
        node.list_events()
        total, row = 0.0, 0
        for each in range(node.count):
            total += node.number(each, WEIGHT)
        left = total * (self.random_below(_ROLL_STEPS) + 0.5) / _ROLL_STEPS
        while row < node.count - 1 and left > node.number(row, WEIGHT):
            left, row = left - node.number(row, WEIGHT), row + 1
        node.pick_event(row)

    def may_be_leaf(self, node: Any) -> bool:
        """A horizon comes straight after a player's move."""
        return bool(node.ply > 0 and not (self.searcher.traits.has_chance and node.parent().is_chance))

    def target_of_move(self, node: Any, opening_plies: int) -> int:
        searcher, child = self.searcher, node.descend()
        result = child.result()
        if result is not None:
            target = self.win_share_at(result + 0)
        elif searcher.traits.repeats and searcher.paths.is_repetition(child, EXACT_DEPTH):
            target = CERTAIN // 2
        else:
            target = self.play_on(child, opening_plies)
        target = target if child.mover == node.mover else CERTAIN - target
        node.ascend()
        return target

    def search(self, node: Any) -> tuple[int, int]:
        """The node's value, and the index of its best move."""
        searcher, infinity = self.searcher, self.searcher.scale.INFINITY
        searcher.prepare(node, self.depth, -infinity, infinity)
        node.generate(LEGAL)
        searcher.ordering.rank(node, self.depth)
        alpha, best = -infinity, 0
        while node.searched < node.count and searcher.progress.unwind_to == NOWHERE:
            node.pick(node.searched)
            value = searcher.search_move(node, self.depth - 1, 0, alpha, infinity)
            if value > alpha:
                alpha, best = value, node.searched
            node.searched += 1
        node.pick(best)
        searcher.ordering.remember_cutoff(node, self.depth)
        return alpha, best

    def is_quiet(self, node: Any) -> bool:
        """Whether a search would ever trust the evaluation here."""
        searcher, infinity = self.searcher, self.searcher.scale.INFINITY
        if not searcher.traits.has_quiescence:
            return True
        return not node.is_forcing() and bool(
            searcher.quiesce(node, node.ply, -infinity, infinity) == node.evaluate()
        )

    def win_share_at(self, value: int) -> int:
        scale = self.searcher.scale
        if self.searcher.traits.has_chance:
            share = max(-1.0, min(scale.difference(value, 0) / self.searcher.root.evaluator().unit(), 1.0))
            return int(CERTAIN * (1 + share) / 2)
        if scale.is_decisive(value):
            return CERTAIN if value > 0 else 0
        score = max(-_SURE_SCORE, min(scale.difference(value, 0), _SURE_SCORE))
        return int(CERTAIN / (1 + math.exp(-score / LOGIT)))

    def record_images(self, node: Any, target: int) -> None:
        static = node.static_input()
        self.record(node.board, static, target)
        if self.searcher.traits.has_symmetries:
            for index in range(self.symmetry_count):
                image = local_copy(node.board)
                image.transform(self.symmetries[index])
                self.record(image, static, target)

    @out_of_line
    def record(self, board: Board, static: int, target: int) -> None:
        records, at = self.records, self.filled
        records[at + MOVER], records[at + STATIC], records[at + TARGET] = whole(board.turn), static, target
        self.searcher.root.evaluator().mark_rows(board, records, at + MARKS)
        self.filled = at + self.record_words

    def random_below(self, limit: int) -> int:
        self.random_state = (self.random_state * 0x5DEECE66D + 11) & (1 << 48) - 1
        return (self.random_state >> 17) % limit
