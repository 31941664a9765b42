"""The searches by which `Lookahead` orders the moves of a node that is being solved."""

from __future__ import annotations

from parsearch.search.alphabeta import AnyNode, Searcher
from parsearch.search.compiling import out_of_line
from parsearch.search.constants import SELECTIVE, SOLVING
from parsearch.search.entry import PROVING, depth_of
from parsearch.search.progress import NOWHERE
from parsearch.search.solving.lookahead import MOST_MOVES, NARROW_MOVES, RANKS

_DEEPEST = 30
_NEXT_DEPTH = 3  # times the nodes of the last


@out_of_line
def look_ahead(searcher: Searcher[AnyNode], node: AnyNode) -> None:
    """Order the moves, unless a solve has already named the first. A narrow node keeps only the best."""
    lookahead, table = searcher.lookahead, searcher.table
    budget, is_narrow = lookahead.budget(node, searcher.progress.nodes), node.depth_mode != PROVING
    is_shallow = node.keyed and table.find(node) and depth_of(table.depth_mode) != SOLVING
    if is_shallow and table.move == node.tt_move:
        node.tt_move = 0
    if (is_narrow or (budget > 0 and node.tt_move == 0)) and 1 < node.count <= MOST_MOVES:
        searcher.ordering.rank(node, SOLVING)
        search_within(searcher, node, budget)
        if searcher.progress.unwind_to == NOWHERE:
            lookahead.rank_moves(node.count)
            node.reorder(lookahead.words, RANKS)
    if is_narrow and node.count > NARROW_MOVES:
        searcher.ordering.put_best_first(node, SOLVING)
        for index in range(NARROW_MOVES):
            node.pick(index)
        node.count = NARROW_MOVES


def search_within(searcher: Searcher[AnyNode], node: AnyNode, budget: int) -> None:
    """Deepen while `budget` allows. Workers that are here together share these searches like any other."""
    progress, booking, lookahead = searcher.progress, searcher.booking, searcher.lookahead
    mode, was_open, searcher.mode = searcher.mode, booking.is_open, SELECTIVE
    booking.is_open = lookahead.is_on = node.may_prune = False
    node.searched = 1  # or the splitter would take the current move for the eldest
    began, limit = progress.nodes, progress.nodes + budget
    for depth in range(_DEEPEST):
        before = progress.nodes
        search_each_move(searcher, node, depth)
        if progress.unwind_to != NOWHERE or progress.nodes + _NEXT_DEPTH * (progress.nodes - before) > limit:
            break
    lookahead.spent += progress.nodes - began
    searcher.mode, booking.is_open, lookahead.is_on, node.searched = mode, was_open, True, 0


def search_each_move(searcher: Searcher[AnyNode], node: AnyNode, depth: int) -> None:
    infinity = searcher.scale.INFINITY
    floor = -infinity
    for index in range(node.count):
        node.pick(index)
        value = searcher.search_child(node.descend(), depth, floor, infinity)
        node.ascend()
        if searcher.progress.unwind_to != NOWHERE:
            return
        searcher.lookahead.note_move(index, value, node.move_value())
        floor = max(floor, searcher.lookahead.far_below(value))
