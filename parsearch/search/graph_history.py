"""Draws that depend on the path to a position, and when a value can be trusted in spite of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from parsearch.search.constants import ANY_DEPTH, QUIET_PLIES

if TYPE_CHECKING:
    from parsearch.search.backend import Node


class PathRules:
    DRAW_AT: int  # the three numbers of the game's `Repetition`; 0 without one
    SHORTEST_CYCLE: int
    PLY_LIMIT: int
    SCORED: bool
    WON: int
    TOP: int  # a win with no move to go, in a game that is not scored

    mode: int
    path_draws: int  # counts the values that may have depended on the path

    def is_repetition(self, node: Node) -> bool:
        node.occurrences = node.count_occurrences()
        before = node.parent().most_occurrences if node.reversible_plies() > 0 else 0
        node.most_occurrences = max(node.occurrences, before)
        return node.occurrences >= self.DRAW_AT

    def is_path_free(self, node: Node, depth: int) -> bool:
        """Whether no draw within `depth` plies can depend on how the position arose."""
        plies = node.reversible_plies()
        if plies == 0:
            return True
        reach = 2 * depth if self.mode == ANY_DEPTH else depth
        to_repeat = 1 + (self.DRAW_AT - node.most_occurrences - 1) * self.SHORTEST_CYCLE
        return reach < to_repeat and (self.PLY_LIMIT == 0 or plies + reach + QUIET_PLIES < self.PLY_LIMIT)

    def is_clear_of_draws(self, node: Node, depth: int, stored: int) -> bool:
        """Whether a line that repeats nothing by itself is safe from a draw on this path too."""
        reach = 2 * depth
        if not self.SCORED and abs(stored) > self.WON:
            reach = max(reach, self.TOP - abs(stored))
        in_time = self.PLY_LIMIT == 0 or node.reversible_plies() + reach + QUIET_PLIES < self.PLY_LIMIT
        return in_time and node.most_occurrences < self.DRAW_AT - 1

    def left_path_alone(self, node: Node, depth: int, stored: int, path_draws: int) -> bool:
        """Whether a search that may use deeper entries got `stored` without meeting a draw by the path."""
        if self.mode != ANY_DEPTH or self.path_draws != path_draws:
            return False
        return self.is_clear_of_draws(node, depth, stored)
