"""The pv of a solved position. Null windows leave none, so it is found afterwards, move by move."""

from __future__ import annotations

from parsearch.search.alphabeta import Searcher
from parsearch.search.constants import EXACT_DEPTH, MAX_PLY, SOLVING
from parsearch.search.node import AnyNode
from parsearch.search.progress import NOWHERE


def trace_root(searcher: Searcher[AnyNode], value: int) -> int:
    """Make each node's current move a perfect one, from the root down. Returns the ply that it got to."""
    searcher.start(EXACT_DEPTH)
    searcher.progress.next_poll = 0
    return trace(searcher, searcher.root, value)


def trace(searcher: Searcher[AnyNode], node: AnyNode, value: int) -> int:
    if node.result() is not None or node.ply >= MAX_PLY:
        return node.ply
    if searcher.booking.is_open and node.ply > 0:
        searcher.booking.tell_exact(node, value)
    searcher.prepare(node, SOLVING, value - 1, value)
    if node.keyed and searcher.table.find(node):
        node.tt_move = searcher.table.move
    searcher.booking.enter_line(node)
    searcher.splitter.enter_traced(node)
    reaches_value = searcher.search_moves(node, SOLVING) >= value
    searcher.splitter.leave_traced(node)
    if not reaches_value or searcher.progress.unwind_to != NOWHERE:
        return node.ply
    child = node.descend()
    reached = trace(searcher, child, value if child.mover == node.mover else -value)
    node.ascend()
    return reached
