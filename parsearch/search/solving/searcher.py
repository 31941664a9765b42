"""What a solve adds to alpha-beta: short cuts before a node's moves, and a pv."""

from __future__ import annotations

from parsearch.search.alphabeta import AnyNode, Searcher
from parsearch.search.compiling import entry_point, out_of_line
from parsearch.search.constants import EXACT_DEPTH, MAX_PLY, SOLVING
from parsearch.search.progress import NOWHERE
from parsearch.search.solving.shallow_searches import look_ahead
from parsearch.search.solving.survey import survey
from parsearch.search.solving.transposition_cutoffs import enhanced_transposition_cutoff


class SolvingSearcher(Searcher[AnyNode]):
    def survey_moves(self, node: AnyNode) -> int:
        if self.traits.input_words and self.order.takes(node):
            return survey(self, node)
        value = enhanced_transposition_cutoff(self, node) if node.keyed else -self.scale.INFINITY
        lookahead = self.lookahead
        if self.traits.may_look_ahead and value < node.beta and lookahead.is_on and lookahead.may_pay(node):
            look_ahead(self, node)
        return value

    @entry_point
    def trace_root(self, value: int) -> int:
        """Null windows leave no pv, so make each node's current move a perfect one. Returns the plies."""
        self.start(EXACT_DEPTH)
        self.progress.next_poll = 0
        return self.trace(self.root, value)

    @out_of_line
    def trace(self, node: AnyNode, value: int) -> int:
        if node.result() is not None or node.ply >= MAX_PLY:
            return node.ply
        if self.prober.is_open and value == 0 and node.ply > 0 and self.prober.bound(node):
            return node.ply  # a drawn line may go on for ever
        if self.booking.is_open and node.ply > 0:
            self.booking.tell_exact(node, value)
        self.prepare(node, SOLVING, value - 1, value)
        if node.keyed and self.table.find(node):
            node.tt_move = self.table.move
        self.booking.enter_line(node)
        self.splitter.enter_traced(node)
        reaches_value = self.search_moves(node, SOLVING) >= value
        self.splitter.leave_traced(node)
        if not reaches_value or self.progress.unwind_to != NOWHERE:
            return node.ply
        child = node.descend()
        reached = self.trace(child, value if child.mover == node.mover else -value)
        node.ascend()
        return reached
