"""Draws that depend on the path to a position, and when a value can be trusted in spite of them.

Nothing before an irreversible move can come back, so a node whose `reversible` is 0 owes nothing to its path.
"""

from __future__ import annotations

from parsearch.search.backend import Node
from parsearch.search.constants import ANY_DEPTH, QUIET_PLIES
from parsearch.search.entry import depth_of, mode_of
from parsearch.search.score import Scale
from parsearch.search.traits import Traits


class GraphHistory:
    """The rules for a game with a `Repetition`."""

    traits: Traits
    scale: Scale

    def __init__(self, traits: Traits, scale: Scale) -> None:
        self.traits, self.scale = traits, scale

    def read_history(self, oldest: Node, plies: int) -> None:
        """Go through the positions of the game so far, down to the root, which is `plies` below `oldest`."""
        node = oldest
        self.visit(node, 0)
        for _ in range(plies):
            before, node = node.most_occurrences, node.child()
            self.visit(node, before)

    def visit(self, node: Node, most_before: int) -> int:
        """Put a new position on the path, and return how often it now stands there."""
        node.reversible = plies = node.reversible_plies()
        node.path_hash, node.depends_on_path = 0, False
        cycle = self.traits.shortest_cycle
        occurrences = node.count_occurrences(cycle) if plies >= cycle else 1
        node.most_occurrences = most_before if plies > 0 and most_before > occurrences else occurrences
        return occurrences

    def is_repetition(self, node: Node) -> bool:
        if self.visit(node, node.parent().most_occurrences) < self.traits.draw_at:
            return False
        mark_path_dependent(node)
        return True

    def note_ending(self, node: Node) -> None:
        if self.traits.ply_limit != 0 and node.reversible_plies() >= self.traits.ply_limit:
            mark_path_dependent(node.parent())

    def is_path_free(self, node: Node) -> bool:
        """Whether no draw within the node's depth can depend on how the position arose."""
        if node.reversible == 0:
            return True
        depth = depth_of(node.depth_mode)
        reach = 2 * depth if mode_of(node.depth_mode) == ANY_DEPTH else depth
        to_repeat = 1 + (self.traits.draw_at - node.most_occurrences - 1) * self.traits.shortest_cycle
        return reach < to_repeat and self.is_within_ply_limit(node, reach)

    def is_within_ply_limit(self, node: Node, reach: int) -> bool:
        return self.traits.ply_limit == 0 or node.reversible + reach + QUIET_PLIES < self.traits.ply_limit

    def is_clear_of_draws(self, node: Node, depth: int, stored: int) -> bool:
        """Whether a line that repeats nothing by itself is safe from a draw on this path too."""
        reach = 2 * depth
        if not self.scale.scored and self.scale.is_decisive(stored):
            reach = max(reach, self.scale.MATE - abs(stored))
        return self.is_within_ply_limit(node, reach) and node.most_occurrences < self.traits.draw_at - 1

    def may_use(self, node: Node, depth_mode: int, stored: int) -> bool:
        """Whether a value that was found on another path holds on this one."""
        if mode_of(depth_mode) != ANY_DEPTH:
            return self.is_path_free(node)
        return node.reversible == 0 or self.is_clear_of_draws(node, depth_of(depth_mode), stored)

    def may_store(self, node: Node, stored: int) -> bool:
        """Whether the value that this node was found to have holds wherever `may_use` lets it be used."""
        if self.is_path_free(node):
            return True
        if mode_of(node.depth_mode) != ANY_DEPTH or node.depends_on_path:
            return False
        return self.is_clear_of_draws(node, depth_of(node.depth_mode), stored)


def mark_path_dependent(node: Node) -> None:
    """Mark `node`, and the nodes above it as far as the last irreversible move."""
    while not node.depends_on_path:
        node.depends_on_path = True
        if node.reversible == 0 or node.ply == 0:
            return
        node = node.parent()
