"""Draws that depend on the path to a position, and when a value can be trusted in spite of them.

Nothing before an irreversible move can come back, so a node whose `reversible` is 0 owes nothing to its path.
"""

from __future__ import annotations

from parsearch.search.constants import EXACT_DEPTH, MAX_PLY, QUIET_PLIES, SELECTIVE, takes_deeper_values
from parsearch.search.entry import depth_of, mode_of
from parsearch.search.node import Node
from parsearch.search.score import Scale
from parsearch.search.traits import Traits

# Quiescence seldom plays more than one reversible move in a row, such as the answer to a check. Allowing for
# all its plies would leave the table nothing to do.
_QUIET_REACH = 1


class PathNode(Node):
    reversible: int  # the game's reversible_plies(); 0 if it has no repetition rule
    occurrences: int  # of this position, so far
    most_occurrences: int  # of any position on the path that could still come back
    path_hash: int  # 0 until `count_occurrences` needs it
    depends_on_path: bool  # whether the search below met a draw by the path, or went where one may lie


class GraphHistory:
    """The rules for a game with a `Repetition`."""

    traits: Traits
    scale: Scale
    ends_at_first_cycle: bool  # see `may_end_at_first_cycle`

    def __init__(self, traits: Traits, scale: Scale) -> None:
        self.traits, self.scale, self.ends_at_first_cycle = traits, scale, False

    def read_history(self, oldest: PathNode, plies: int) -> None:
        """Go through the positions of the game so far, down to the root, which is `plies` below `oldest`."""
        node = oldest
        self.visit(node, 0)
        for _ in range(plies):
            before, node = node.most_occurrences, node.child()
            self.visit(node, before)

    def visit(self, node: PathNode, most_before: int) -> int:
        """Put a new position on the path, and return how often it now stands there."""
        node.reversible = plies = node.reversible_plies()
        node.path_hash, node.depends_on_path = 0, False
        cycle = self.traits.shortest_cycle
        occurrences = node.occurrences = node.count_occurrences(cycle) if plies >= cycle else 1
        node.most_occurrences = most_before if plies > 0 and most_before > occurrences else occurrences
        return occurrences

    def is_repetition(self, node: PathNode, mode: int) -> bool:
        """A selective search takes it that what has come back once can be made to come back again."""
        draw_at = 2 if mode == SELECTIVE else self.traits.draw_at
        occurrences = self.visit(node, node.parent().most_occurrences)
        if occurrences < draw_at and not (occurrences > 1 and self.closes_cycle(node)):
            return False
        mark_path_dependent(node)
        return True

    def closes_cycle(self, node: PathNode) -> bool:
        """Whether that counts as a draw, and the position has stood before below the root."""
        nearest = max(self.traits.shortest_cycle, node.ply)
        return self.ends_at_first_cycle and node.count_occurrences(nearest) < node.occurrences

    def is_quiet_repetition(self, node: PathNode, horizon: int, mode: int) -> bool:
        """`is_repetition` past the horizon. Going further than `reach_of` allows for marks the path too."""
        is_draw = self.is_repetition(node, mode)
        if not takes_deeper_values(mode) and node.ply > horizon + _QUIET_REACH:
            mark_path_dependent(node)
        return is_draw

    def note_ending(self, node: PathNode) -> None:
        if self.traits.ply_limit != 0 and node.reversible_plies() >= self.traits.ply_limit:
            mark_path_dependent(node.parent())

    def may_use(self, node: PathNode, depth_mode: int, stored: int) -> bool:
        """Whether a value that was found on another path holds on this one."""
        if node.reversible == 0:
            return True
        if takes_deeper_values(mode_of(depth_mode)):
            return self.is_clear_of_draws(node, depth_mode, stored)
        return self.is_path_free(node)

    def may_store(self, node: PathNode, stored: int) -> bool:
        """Whether the value that this node was found to have holds wherever `may_use` lets it be used."""
        is_any_depth = takes_deeper_values(mode_of(node.depth_mode))
        if node.reversible == 0:
            # A reversible move may lead here too, and a marked value must be too deep to serve there.
            is_too_deep = self.reach_of(node.depth_mode) >= self.plies_to_repeat(1, 1)
            return is_any_depth or is_too_deep or not node.depends_on_path
        if node.depends_on_path:
            return False
        return self.is_path_free(node) or (
            is_any_depth and self.is_clear_of_draws(node, node.depth_mode, stored)
        )

    def is_path_free(self, node: PathNode) -> bool:
        """Whether no draw within the node's reach can depend on how the position arose."""
        reach = self.reach_of(node.depth_mode)
        to_repeat = self.plies_to_repeat(node.reversible, node.most_occurrences)
        return reach < to_repeat and self.is_within_ply_limit(node, reach)

    def is_clear_of_draws(self, node: PathNode, depth_mode: int, stored: int) -> bool:
        """Whether a line that repeats nothing by itself is safe from a draw on this path too."""
        reach = self.reach_of(depth_mode)
        if self.scale.is_decisive(stored):  # it may come from deeper entries, and a margin hides how deep
            reach = max(reach, MAX_PLY if self.scale.scored else self.scale.MATE - abs(stored))
        return self.is_within_ply_limit(node, reach) and node.most_occurrences < self.traits.draw_at - 1

    def reach_of(self, depth_mode: int) -> int:
        """The plies within which a search looks for repetitions."""
        depth, mode = depth_of(depth_mode), mode_of(depth_mode)
        if self.traits.has_chance:  # whose events add plies to any depth
            return MAX_PLY
        if takes_deeper_values(mode):
            return 2 * depth  # every other ply may be extended
        return depth + _QUIET_REACH if self.traits.has_quiescence and mode == EXACT_DEPTH else depth

    def plies_to_repeat(self, reversible: int, most_occurrences: int) -> int:
        """The fewest plies in which a position from before a node could draw the game."""
        cycle = self.traits.shortest_cycle
        return max(1, cycle - reversible) + (self.traits.draw_at - most_occurrences - 1) * cycle

    def is_within_ply_limit(self, node: PathNode, reach: int) -> bool:
        return self.traits.ply_limit == 0 or node.reversible + reach + QUIET_PLIES < self.traits.ply_limit


def may_end_at_first_cycle(traits: Traits) -> bool:
    """Whether a solve may take a line for drawn as soon as it comes back to one of its own positions.

    Who can force a result can do so without that, and sooner. But dice may bring anybody back, and at a
    `ply_limit` there may be something to gain by waiting.
    """
    return traits.repeats and traits.draw_at > 2 and not (traits.has_chance or traits.ply_limit)


def mark_path_dependent(node: PathNode) -> None:
    """Mark `node`, and the nodes above it as far as the last irreversible move."""
    while not node.depends_on_path:
        node.depends_on_path = True
        if node.reversible == 0 or node.ply == 0:
            return
        node = node.parent()
