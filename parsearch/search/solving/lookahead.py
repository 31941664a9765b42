"""Far from a game's end, a solve orders moves by shallow selective searches.

How far a node is from the end shows in the sizes of earlier subtrees at its ply, and the searches get a share
of that. They say which move is good, and `move_value` often says which has the small tree, so both count.
Each is measured in its own usual spread between siblings, which makes the game's units irrelevant.
"""

from __future__ import annotations

from parsearch.compiler.intrinsics import OwnWords, float_bits, float_of_bits
from parsearch.search.entry import PROVING
from parsearch.search.node import Node
from parsearch.search.score import Scale, float_order
from parsearch.search.solving.hint import tamed

MOST_MOVES = 256
_MOST_PLIES = 256

# The rows of `words`
_VALUES, _GUESSES, RANKS = 0, MOST_MOVES, 2 * MOST_MOVES
_SIZES, _SAMPLES = 3 * MOST_MOVES, 3 * MOST_MOVES + _MOST_PLIES
_OF_VALUES, _OF_GUESSES = _SAMPLES + _MOST_PLIES, _SAMPLES + _MOST_PLIES + 1  # the two spreads
LOOKAHEAD_WORDS = _OF_GUESSES + 1

# Where a search in the mode NARROW keeps to the best moves, and to how many.
NARROW_PLIES, NARROW_MOVES = 8, 3

# These were chosen on Othello endgames from self-play.
_LEAST_NODES = 300
_SHARE = 25  # a subtree's nodes, for each that its ordering may take
_MOST_SPENT = 3  # in all, for each node of the solve itself
_WEIGHT = 2.5  # of the searches, where `move_value` has 1
_GROWTH = 2.0  # of a subtree with each ply, where it has not been measured

_FINE = 16  # steps to a node, in a running average
_FEW_SAMPLES, _MANY_SAMPLES = 4, 127
_DECISIVE = 1e6  # spreads


class Lookahead:
    scale: Scale
    words: OwnWords
    is_measuring: bool  # the sizes of subtrees
    is_on: bool
    orders_root: bool
    spent: int  # nodes, in this job
    least_nodes: int  # the size of a subtree that is worth a look

    def __init__(self, scale: Scale, words: OwnWords) -> None:
        self.scale, self.words = scale, words
        self.is_measuring = self.is_on = self.orders_root = False
        self.spent, self.least_nodes = 0, _LEAST_NODES

    def turn_off(self) -> None:
        self.is_measuring = self.is_on = False

    def start_measuring(self, cheap_nodes: int) -> None:
        self.is_measuring, self.is_on, self.least_nodes = True, False, min(_LEAST_NODES, cheap_nodes)
        for ply in range(_MOST_PLIES):
            self.words[_SAMPLES + ply] = 0

    def note_size(self, node: Node, nodes: int) -> None:
        if node.ply < _MOST_PLIES and node.depth_mode == PROVING:
            words, samples = self.words, self.words[_SAMPLES + node.ply]
            words[_SIZES + node.ply] += (nodes * _FINE - words[_SIZES + node.ply]) >> samples.bit_length()
            words[_SAMPLES + node.ply] = min(samples + 1, _MANY_SAMPLES)

    def may_pay(self, node: Node) -> bool:
        """A quick test before `budget`. A narrow node must choose its moves in any case."""
        if node.depth_mode != PROVING:
            return True
        if node.ply >= _MOST_PLIES or node.count < 2:
            return False
        return (
            self.words[_SAMPLES + node.ply] < _FEW_SAMPLES
            or self.words[_SIZES + node.ply] >= self.least_nodes * _FINE
        )

    def budget(self, node: Node, nodes: int) -> int:
        """The nodes to spend on ordering here. Sizes may be far too high, so the job's `nodes` limit it."""
        size = min(self.usual_size(node.ply), _SHARE * (_MOST_SPENT * (nodes - self.spent) - self.spent) // 2)
        is_worth_it = size >= self.least_nodes and node.count <= MOST_MOVES
        return size // _SHARE + 1 if is_worth_it and (node.ply > 0 or self.orders_root) else 0

    def usual_size(self, ply: int) -> int:
        """Where few subtrees have been finished, it is worked out from the plies below."""
        words, size, factor = self.words, 0.0, 1.0
        for below in range(ply, _MOST_PLIES):
            if words[_SAMPLES + below] > 0:
                size = max(size, factor * words[_SIZES + below] / _FINE)
            if words[_SAMPLES + below] >= _FEW_SAMPLES:
                return int(min(size, 1e9))
            factor *= _GROWTH
        return 0

    def note_move(self, index: int, value: int, guess: float) -> None:
        self.words[_VALUES + index], self.words[_GUESSES + index] = value, float_bits(guess)

    def far_below(self, value: int) -> int:
        """How much worse than that a move is makes no difference to its rank."""
        if self.scale.is_decisive(value) or self.words[_OF_VALUES] == 0:
            return -self.scale.INFINITY
        return self.scale.of_lowest(self.scale.difference(value, 0) - self.spread(_OF_VALUES))

    def rank_moves(self, count: int) -> None:
        """Fill the row of `RANKS` from what `note_move` was told. The moves came in `move_value`'s order."""
        words, scale = self.words, self.scale
        best = words[_VALUES]
        for index in range(count):
            best = max(best, words[_VALUES + index])
        self.note_spreads(count, best)
        for index in range(count):
            value, score = words[_VALUES + index], -self.guess_lacking(index) / self.spread(_OF_GUESSES)
            if scale.is_decisive(value):
                score += _DECISIVE if value > 0 else -_DECISIVE
            elif not scale.is_decisive(best):
                score -= _WEIGHT * self.value_lacking(index, best) / self.spread(_OF_VALUES)
            words[RANKS + index] = float_order(score) >> 12 << 8 | MOST_MOVES - 1 - index

    def note_spreads(self, count: int, best: int) -> None:
        values = guesses = 0.0
        for index in range(count):
            guesses += self.guess_lacking(index)
            if not (self.scale.is_decisive(best) or self.scale.is_decisive(self.words[_VALUES + index])):
                values += self.value_lacking(index, best)
        self.note_spread(_OF_VALUES, values / count)
        self.note_spread(_OF_GUESSES, guesses / count)

    def note_spread(self, which: int, spread: float) -> None:
        old = float_of_bits(self.words[which])
        self.words[which] = float_bits(old + (spread - old) / 64 if old > 0 else spread)

    def spread(self, which: int) -> float:
        return float_of_bits(self.words[which]) + 1e-30

    def value_lacking(self, index: int, best: int) -> float:
        return max(0.0, tamed(self.scale.difference(best, self.words[_VALUES + index])))

    def guess_lacking(self, index: int) -> float:
        return max(
            0.0, tamed(float_of_bits(self.words[_GUESSES]) - float_of_bits(self.words[_GUESSES + index]))
        )
