"""What a selective search leaves out. `Searcher` asks here only in the mode `SELECTIVE`.

A decisive value stays a proof. Pruning returns only heuristic scores, a move is skipped only once another has
avoided a loss, and a win or loss that a reduced search finds is a win or loss at any depth.

The numbers were chosen by matches in chess and Othello.
"""

from __future__ import annotations

from parsearch.search.compiling import out_of_line
from parsearch.search.progress import Progress
from parsearch.search.score import Scale
from parsearch.search.selective.futility import DEEPEST, NO_GAP, FutilityMargins, gap_of
from parsearch.search.sharing.node_types import SharedNode, first_place
from parsearch.search.traits import Traits

NOISY_MOVES = 2  # that a position past the horizon tries
FORCING_DEPTH = 2  # from which it pays to play each late move, and spare those that force a reply

_FULL_MOVES = 2  # quiet ones, before any is reduced
_UNKNOWN_DEPTH = 4  # from which a node with no move in the table loses a ply


class SelectiveNode(SharedNode):
    may_reduce: bool
    may_prune: bool  # if so, `static` is set
    static: int  # the static evaluation
    gap: int  # see futility.py
    is_beyond_margin: bool
    is_improving: bool  # whether `static` has not fallen since the mover's last turn
    noisy_count: int  # of its moves; -1 until it is needed


class Selection:
    traits: Traits
    scale: Scale
    progress: Progress
    margins: FutilityMargins

    def __init__(self, traits: Traits, scale: Scale, progress: Progress, margins: FutilityMargins) -> None:
        self.traits, self.scale, self.progress, self.margins = traits, scale, progress, margins

    @out_of_line
    def assess(self, node: SelectiveNode, depth: int) -> None:
        """Decide whether the node may be pruned at all, and if so, find its static value and its gap."""
        won = self.scale.WON
        node.gap, node.noisy_count, node.is_beyond_margin = NO_GAP, -1, False
        is_open = node.alpha < won and node.beta > -won
        node.may_reduce = is_open and not (self.traits.has_quiescence and node.is_forcing())
        node.may_prune = (
            node.may_reduce and node.beta - node.alpha == 1 and abs(node.beta) < won and node.ply > 0
        )
        node.is_improving = True
        if not node.may_prune:
            return
        self.progress.evaluations += 1
        node.static = node.evaluate()
        if node.ply > 1:
            before = node.parent().parent()
            node.is_improving = (
                not before.may_prune or before.mover != node.mover or before.static < node.static
            )
        if self.traits.prunes_futile_nodes and depth <= DEEPEST:
            node.gap = gap_of(self.scale.difference(node.static, node.beta))
            node.is_beyond_margin = self.margins.is_beyond(node.gap, depth, self.case_of(node))

    # Futility pruning

    def case_of(self, node: SelectiveNode) -> int:
        return 2 * (node.static >= node.beta) + node.is_improving

    def is_futile(self, node: SelectiveNode) -> bool:
        """Far below the window, the noisy moves still get their chance."""
        return node.is_beyond_margin and (node.static >= node.beta or not self.traits.has_quiescence)

    @out_of_line
    def learn(self, node: SelectiveNode, depth: int, value: int) -> None:
        """From a node that was searched in full. A noisy move's cutoff would not have been missed."""
        if node.gap != NO_GAP and not node.is_beyond_margin:
            is_above = node.static >= node.beta
            has_misled = (value >= node.beta) != is_above
            if is_above or not has_misled or self.quiet_place(node) > 0:
                self.margins.learn(node.gap, depth, self.case_of(node), has_misled)

    # Null-move pruning

    def wants_null_move(self, node: SelectiveNode, depth: int) -> bool:
        is_ahead = node.may_prune and node.static >= node.beta
        return is_ahead and depth > 1 and not node.parent().is_passing

    def depth_after_null_move(self, depth: int) -> int:
        return max(0, depth - 3 - depth // 4)

    # Late move pruning

    def is_late(self, node: SelectiveNode, depth: int, best: int) -> bool:
        """Whether to skip the moves that are left. Not while an early one among them is postponed."""
        if not node.may_prune or best <= -self.scale.WON or (node.shared and node.postponed > 0):
            return False
        if node.is_beyond_margin:
            return self.quiet_place(node) >= 0
        enough = 3 + 7 * depth * depth // 4
        enough = enough if node.is_improving else (enough + 1) // 2
        return self.traits.skips_late_moves and node.searched >= enough and self.quiet_place(node) >= enough

    @out_of_line
    def is_quiet_move(self, node: SelectiveNode) -> bool:
        """Whether the current move neither ends the game nor forces a reply."""
        child = node.descend()
        is_quiet = child.result() is None and not child.is_forcing()
        node.ascend()
        return is_quiet

    def quiet_place(self, node: SelectiveNode) -> int:
        """How many moves come before the current one, not counting the noisy ones, which should be first."""
        place = first_place(node)
        if not self.traits.has_quiescence:
            return place
        if node.noisy_count < 0:
            node.noisy_count = node.count_noisy_moves()
        return place - node.noisy_count

    # Late move reductions (LMR)

    def depth_for_moves(self, node: SelectiveNode, depth: int) -> int:
        """Internal iterative reduction: with no good move known, a node is dear, and was of no account."""
        return depth - (
            self.traits.reduces and depth >= _UNKNOWN_DEPTH and node.tt_move == 0 and node.ply > 0
        )

    @out_of_line
    def reduction(self, node: SelectiveNode, depth: int) -> int:
        """For the current move. It grows with the logarithms of the depth and of the move's place."""
        if not (self.traits.reduces and node.may_reduce) or node.searched == 0 or depth < 2:
            return 0
        place = self.quiet_place(node)
        if place < _FULL_MOVES:
            return 0
        sixteenths = 10 + 3 * _log(depth) * _log(place + 1) // 256
        sixteenths += 8 * (not node.is_improving) - 16 * (node.beta - node.alpha > 1)
        if sixteenths < 16 or (self.traits.has_quiescence and not self.is_quiet_move(node)):
            return 0
        return min(sixteenths >> 4, depth - 1)


def _log(number: int) -> int:
    """To base 2, in sixteenths, along straight lines between the powers."""
    whole = number.bit_length() - 1
    return 16 * whole + (16 * number >> whole) - 16
