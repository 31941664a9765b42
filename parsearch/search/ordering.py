"""Move ordering: the table's move, then the game's `move_value`, then killer moves and history."""

from __future__ import annotations

from collections.abc import Callable

from parsearch.compiler.intrinsics import OwnWords
from parsearch.search.constants import BY_EXPERIENCE, BY_VALUE, CODES, SELECTIVE, SOLVING
from parsearch.search.entry import mode_of
from parsearch.search.node import Node
from parsearch.search.traits import Traits

_COUNTERMOVES = 2 * CODES  # where they begin, after each mover's history
_HISTORY_WORDS = 4 * CODES
_HISTORY_LIMIT = 1 << 24
_SELECTIVE_GAIN = 64  # so that a sixteenth of the least is still something


class OrderedNode(Node):
    ranked: bool  # whether the moves that are left are in order
    killer: int
    second_killer: int


class MoveOrdering:
    traits: Traits
    history: OwnWords
    method: int

    def __init__(self, traits: Traits, new_words: Callable[[int], OwnWords]) -> None:
        self.traits, self.method, self._new_words = traits, BY_EXPERIENCE, new_words

    def clear_history(self, seed: int) -> None:
        """Its first word belongs to no move, and holds the seed for shuffling."""
        self.history = self._new_words(_HISTORY_WORDS)
        self.history[0] = seed & 0xFFFF

    def method_at(self, depth: int) -> int:
        # Near a game's end, what worked elsewhere says less than the game's own order.
        return BY_VALUE if depth == SOLVING and self.traits.has_move_values else self.method

    def rank(self, node: OrderedNode, depth: int) -> None:
        """Order the moves that have yet to be searched."""
        node.rank(node.searched, self.method_at(depth), self.history)
        node.ranked = True

    def put_best_first(self, node: OrderedNode, depth: int) -> None:
        """The table's move needs no ranking of the others, which its cutoff may save."""
        trusts_table = node.tt_move != 0 and (node.ranked or self.method == BY_EXPERIENCE)
        if not (trusts_table and node.promote(0, node.tt_move)) and not node.ranked:
            self.rank(node, depth)

    def remember_cutoff(self, node: OrderedNode, depth: int) -> None:
        if self.method_at(depth) != BY_EXPERIENCE:
            return
        code, history = node.move_code(), self.history
        if node.killer != code:
            node.killer, node.second_killer = code, node.killer
        gain = 1 if depth == SOLVING else depth * depth
        if mode_of(node.depth_mode) == SELECTIVE and node.ply > 0:
            history[_countermove_of(node)], gain = code, min(gain * _SELECTIVE_GAIN, _HISTORY_LIMIT)
        place = node.mover * CODES + code
        history[place] += gain
        if history[place] >= _HISTORY_LIMIT:
            for place in range(_COUNTERMOVES):
                history[place] //= 16

    # A selective search reduces late moves, so their order matters more

    def remember_failure(self, node: OrderedNode) -> None:
        place = node.mover * CODES + node.move_code()
        self.history[place] -= self.history[place] >> 4

    def recall_countermove(self, node: OrderedNode) -> None:
        """The move that last refuted the one before stands in as the second killer."""
        code = self.history[_countermove_of(node)] if node.ply > 0 else 0
        if code != 0 and code != node.killer:
            node.second_killer = code


def _countermove_of(node: OrderedNode) -> int:
    return _COUNTERMOVES + node.mover * CODES + node.parent().move_code()
