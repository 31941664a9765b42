"""Enhanced transposition cutoffs: before a solve searches any move, it asks what is known of each child."""

from __future__ import annotations

from parsearch.search.alphabeta import AnyNode, Searcher
from parsearch.search.constants import SOLVING
from parsearch.search.entry import LOWER


def enhanced_transposition_cutoff(searcher: Searcher[AnyNode], node: AnyNode) -> int:
    """A value that reaches beta, or else -INFINITY. The entries are read last, to give them time to load."""
    table, scale = searcher.table, searcher.scale
    if not table.prefetch_children(node, node.ply < searcher.symmetry_plies) or node.count == 1:
        return -scale.INFINITY
    if searcher.traits.has_bounds:
        value = _cutoff_by_bounds(searcher, node)
        if value >= node.beta:
            return value
    searcher.ordering.rank(node, SOLVING)
    for index in range(node.count):
        if table.find_child(node, index) and table.bound & LOWER != 0:
            value = scale.from_table(table.value, node.ply + 1)
            if value >= node.beta:
                node.best = node.table_code()
                return value
    return -scale.INFINITY


def _cutoff_by_bounds(searcher: Searcher[AnyNode], node: AnyNode) -> int:
    """Its move is not kept: the first that meets an easy window would be a poor guess for the next one."""
    nothing, are_open = -searcher.scale.INFINITY, node.beta - node.alpha == 1
    for index in range(node.count):
        node.preview(index)
        child, lowest, highest = node.descend(), nothing, nothing
        # Where a game keeps positions out of the table, its bounds may be a whole search.
        if child.worth_storing() and child.result() is None:
            is_same_mover = child.mover == node.mover
            low, high = searcher.proven_range(child, SOLVING, node.beta - 1 if is_same_mover else -node.beta)
            lowest, highest = (low, high) if is_same_mover else (-high, -low)
        node.ascend()
        if lowest >= node.beta:
            return lowest
        are_open &= highest >= node.beta
    node.children_are_open = are_open
    return nothing
