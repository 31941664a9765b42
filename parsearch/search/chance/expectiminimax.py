"""Chance nodes, pruned by Ballard's Star1 and Star2. This source runs interpreted, and is compiled too.

Each event's value is known to lie between two bounds, at first the ends of the game's range. The node is
settled as soon as the mean of the lower bounds reaches beta, or that of the upper ones falls to alpha.

    Star2  *probes* each event: its first move alone gives a bound, and all of those may be enough
    Star1  then searches each within the window outside which it would settle the node by itself

Windows come from running sums, which are rounded. Only `mean_of` decides anything.
"""

from __future__ import annotations

from parsearch.search.alphabeta import AnyNode, Searcher
from parsearch.search.chance.expectation import HIGH, LOW, WEIGHT, mean_of, number_of, prepare_rows
from parsearch.search.compiling import out_of_line
from parsearch.search.constants import LUCKY_MOVER, SOLVING
from parsearch.search.progress import NOWHERE, TOO_DEEP
from parsearch.search.score import float_at, float_order
from parsearch.search.solving.searcher import SolvingSearcher

_PROBE, _NARROW, _WHOLE = range(3)  # the rounds. The last is for what rounding has left open
_ROUNDING = 2.0**-46  # of the range: how far a running sum may be out


class ChanceSearcher(SolvingSearcher[AnyNode]):
    """A probe is a search that asks only whether the value is at least the lowest there is.

    So its first move cuts off, any lower bound in a table answers it, and it leaves a lower bound there.
    """

    def search_moves(self, node: AnyNode, depth: int, is_selective: bool = False) -> int:
        if node.is_out_of_room():
            self.progress.unwind_to = TOO_DEEP
            return 0
        if not node.list_events():
            return Searcher.search_moves(self, node, depth, is_selective)
        node.searched = 1  # no event is the eldest, since all are needed
        node.postponed = node.postponed_places = 0
        if self.mode >= LUCKY_MOVER:
            return self.search_luckiest(node, depth)
        is_probe = self.is_probe(node)
        if depth == SOLVING and not is_probe and self.was_searched(node):
            # Each path here has another window, and would search it once more.
            node.alpha, node.beta = -self.scale.INFINITY, self.scale.INFINITY
        prepare_rows(node, float_at(self.scale.MATE))
        for kind in range(_PROBE + 1 if is_probe else _WHOLE + 1):
            postponed = node.postponed
            if self.search_round(node, depth, kind, True):
                break
            if node.postponed != postponed and self.search_round(node, depth, kind, False):
                break
        highest = mean_of(node, HIGH)
        return highest if highest <= node.alpha else mean_of(node, LOW)

    def search_move(self, node: AnyNode, depth: int, reduction: int, alpha: int, beta: int) -> int:
        """The move of a probe gets a wider window than its node, so that the bound is of some use."""
        upto = node.parent().probe_beta if self.is_probe(node) else beta
        return Searcher.search_move(self, node, depth, reduction, alpha, upto)

    def is_probe(self, node: AnyNode) -> bool:
        return node.beta <= -self.scale.MATE and node.ply > 0 and node.parent().is_chance

    def was_searched(self, node: AnyNode) -> bool:
        return node.keyed and self.table.find(node) and self.table.depth_mode == node.depth_mode

    @out_of_line
    def search_round(self, node: AnyNode, depth: int, kind: int, may_postpone: bool) -> bool:
        """Go through the events whose values are open. True once the node is settled, or must unwind."""
        top, sums = self.scale.MATE, node.count
        limit, is_probe = float_at(top), self.is_probe(node)
        total = node.number(sums, WEIGHT)
        alpha = node.alpha
        beta = node.parent().probe_beta if is_probe else node.beta
        if kind == _PROBE and alpha <= -top and beta >= top and not is_probe:
            return False
        least = (number_of(alpha, limit) - limit * _ROUNDING) * total
        most = (number_of(beta, limit) + limit * _ROUNDING) * total
        near = 2 * limit * _ROUNDING * total
        for row in range(sums + 1):
            lows, highs = node.number(sums, LOW), node.number(sums, HIGH)
            if (highs <= least + near and mean_of(node, HIGH) <= alpha) or (
                lows >= most - near and mean_of(node, LOW) >= beta
            ):
                return True
            weight, low, high = node.number(row, WEIGHT), node.number(row, LOW), node.number(row, HIGH)
            if row == sums or low == high:
                continue
            floor, ceiling = float_order(low), float_order(high)
            if kind != _WHOLE:
                floor = max(floor, min(float_order(high - (highs - least) / weight), ceiling - 1))
                ceiling = min(ceiling, max(float_order(low + (most - lows) / weight), floor + 1))
            node.pick_event(row)
            if kind == _PROBE:
                self.probe(node, row, depth, floor, ceiling, may_postpone)
            else:
                self.search_event(node, row, depth, floor, ceiling, may_postpone)
            if self.progress.unwind_to != NOWHERE:
                return True
        return False

    def probe(
        self, node: AnyNode, row: int, depth: int, floor: int, ceiling: int, may_postpone: bool
    ) -> None:
        """It gives a lower bound for the event's mover, which helps only on one side of the window."""
        top, child = self.scale.MATE, node.descend()
        is_same_mover = child.mover == node.mover
        node.ascend()
        if is_same_mover and node.beta < top:
            node.probe_beta = ceiling
            self.search_event(node, row, depth, -top - 1, -top, may_postpone)
        elif not is_same_mover and node.alpha > -top:
            node.probe_beta = -floor
            self.search_event(node, row, depth, top, top + 1, may_postpone)

    @out_of_line
    def search_event(
        self, node: AnyNode, row: int, depth: int, alpha: int, beta: int, may_postpone: bool
    ) -> None:
        """Narrow the bounds of the current event, unless it is left to another worker for now."""
        postponed = node.postponed
        while True:
            node.may_postpone = may_postpone
            value = self.value_of_event(node, depth, alpha, beta)
            if self.progress.unwind_to == NOWHERE:
                break
            if not self.splitter.resumes(node) or node.postponed != postponed:
                return
        weight, low, high = node.number(row, WEIGHT), node.number(row, LOW), node.number(row, HIGH)
        number, sums = float_at(value), node.count
        new_low = max(low, number) if value > alpha else low
        new_high = min(high, number) if value < beta else high
        node.set_numbers(row, weight, new_low, new_high)
        lows = node.number(sums, LOW) + weight * (new_low - low)
        node.set_numbers(
            sums, node.number(sums, WEIGHT), lows, node.number(sums, HIGH) + weight * (new_high - high)
        )

    def value_of_event(self, node: AnyNode, depth: int, alpha: int, beta: int) -> int:
        value = self.search_child(node.descend(), depth, alpha, beta)
        node.ascend()
        return value

    @out_of_line
    def search_luckiest(self, node: AnyNode, depth: int) -> int:
        """The favoured player chooses the event. Such a search has a null window."""
        sign = 1 if node.mover == self.favoured else -1
        enough = node.beta if sign > 0 else -node.alpha
        best, row = -self.scale.INFINITY, 0
        node.may_postpone, node.probe_beta = False, self.scale.MATE
        while row < node.count and best < enough:
            node.pick_event(row)
            value = self.value_of_event(node, depth, node.alpha, node.beta)
            if self.progress.unwind_to == NOWHERE:
                best, row = max(best, sign * value), row + 1
            elif not self.splitter.resumes(node):
                return 0
        return sign * best
