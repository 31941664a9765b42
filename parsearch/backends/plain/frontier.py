"""A short cut through the interpreted search, for the nodes whose children are all leaves.

Most nodes are such leaves, and the calls that lead to one cost about as much as a small game's own methods.
This loop visits the same nodes as `Searcher`'s, in the same order, and a test holds it to that.
"""

from __future__ import annotations

from parsearch.backends.plain.hooks import bad_turn
from parsearch.backends.plain.node import PlainNode
from parsearch.search.alphabeta import Searcher
from parsearch.search.chance.expectiminimax import ChanceSearcher
from parsearch.search.constants import ANY_DEPTH, BY_EXPERIENCE, EXACT_DEPTH, LEGAL
from parsearch.search.solving.searcher import SolvingSearcher
from parsearch.search.traits import Traits


def searcher_class(traits: Traits) -> type[SolvingSearcher[PlainNode]]:
    """The short cut serves only where a leaf is worth its `outcome()`, or else its `evaluate()`."""
    if traits.has_chance:
        return ChanceSearcher
    return SolvingSearcher if traits.repeats or traits.has_quiescence else FrontierSearcher


class FrontierSearcher(SolvingSearcher[PlainNode]):
    def search_moves(self, node: PlainNode, depth: int, is_selective: bool = False) -> int:
        """A null window among the heuristic scores needs no pv, no second search and no proven range."""
        beta, progress = node.beta, self.progress
        if (
            depth != 1
            or node.shared
            or node.ply == 0
            or beta - node.alpha != 1
            or abs(beta) >= self.scale.WON
            or self.mode not in (EXACT_DEPTH, ANY_DEPTH)
            or node.hooks.network is not None
            or self.prober.is_open
        ):
            return Searcher.search_moves(self, node, depth, is_selective)

        node.generate(LEGAL)
        # No leaf changes the history, so ranking can wait until the killer has failed.
        if node.tt_move != 0 or self.ordering.method != BY_EXPERIENCE or not node.put_killer_first():
            self.ordering.put_best_first(node, depth)

        hooks, board, moves, mover = node.hooks, node.board, node.moves, node.mover
        play, undo, outcome_of, values = hooks.play, hooks.undo, hooks.outcome, hooks.values
        best = hooks.worst_value
        for index, move in enumerate(moves):
            if index == 1 and not node.ranked:
                node.searched = index
                self.ordering.rank(node, depth)
                move = moves[index]

            leaf = board.clone() if undo is None else board
            play(leaf, move)
            turn = leaf.turn
            if turn != 0 and turn != 1:
                raise bad_turn(leaf)
            progress.nodes += 1
            # At this node's ply, so that no poll shares it: this loop does not call the splitter.
            if progress.nodes >= progress.next_poll and self.poll(node.ply):
                if undo is not None:
                    undo(board, move)
                return 0

            if (outcome := outcome_of(leaf)) is None:
                progress.evaluations += 1
                score = leaf.evaluate()
                try:
                    value = values[score]
                except (KeyError, TypeError):
                    value = None
                if value is None:
                    value = hooks.value_of(score)
            else:
                value = self.final_value(node.next_ply(), hooks.value_of_outcome(outcome))
            if undo is not None:
                undo(board, move)

            if turn != mover:
                value = -value
            if value >= beta:
                node.pick(index)
                node.best = node.table_code()
                self.ordering.remember_cutoff(node, depth)
                return value
            if value > best:
                best = value
        return best
