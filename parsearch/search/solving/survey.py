"""Before a solve with a learned order searches any move, it plays them all.

It takes a win in one or a cutoff that the table has, drops the moves that are known to fail, and ranks the
rest. The last win in one at a ply is tried first, so a move that overlooks a threat is refuted in one node.
"""

from __future__ import annotations

from parsearch.search.alphabeta import AnyNode, Searcher
from parsearch.search.compiling import out_of_line
from parsearch.search.entry import LOWER, UPPER


@out_of_line
def survey(searcher: Searcher[AnyNode], node: AnyNode) -> int:
    """In a null window. Returns the value of a move that cuts off, or else the best of those dropped."""
    best = _play_each_move(searcher, node)
    if best >= node.beta:
        return best
    if node.count > 1:
        searcher.order.rank_moves(node)  # while the children's entries load
    table, kept = searcher.table, 0
    for index in range(node.count):
        if table.find_child(node, index):
            value = searcher.scale.from_table(table.value, node.ply + 1)
            if value >= node.beta and table.bound & LOWER != 0:
                node.best = node.table_code()
                return value
            if value < node.beta and table.bound & UPPER != 0:
                best = max(best, value)
                continue
        node.swap(index, kept)
        kept += 1
    node.count, node.ranked = kept, True
    return best


def _play_each_move(searcher: Searcher[AnyNode], node: AnyNode) -> int:
    """Those that stay open come to the front, and the order has a note on each."""
    scale, order = searcher.scale, searcher.order
    is_threat = node.last_win != 0 and _put_last_win_first(node)
    node.is_surveyed, node.listed, best, kept = True, node.count, -scale.INFINITY, 0
    soonest = scale.MATE - node.ply - 2  # the win of a game that does not end with this move
    is_too_late = not (scale.scored or -soonest < node.beta <= soonest)
    use_symmetry = node.ply < searcher.symmetry_plies
    node.begin_survey(not order.asks_evaluation())  # a game's `evaluate()` may leave a leaf changed
    for index in range(node.count):
        node.preview(index)
        searcher.progress.nodes += 1
        child = node.survey_child()
        result = child.result()
        if result is None and not is_too_late:
            child.has_key = searcher.table.prefetch_child(node, child, kept, use_symmetry)
            order.take_note(kept, node, child)
            node.ascend()
            node.keep_child(index)
            kept += 1
            continue
        if result is None:
            value = soonest if node.beta > 0 else -soonest
        else:
            value = searcher.final_value(child, result) * (1 if child.mover == node.mover else -1)
        node.ascend()
        if value >= node.beta:
            node.best, node.last_win = node.table_code(), node.move_code()
            if index == 0 and is_threat:  # it is found again sooner than it is stored
                node.keyed = node.is_surveyed = False
            return value
        best = max(best, value)
    node.count, node.last_win = kept, 0 if is_threat else node.last_win
    return best


def _put_last_win_first(node: AnyNode) -> bool:
    for index in range(node.count):
        node.preview(index)
        if node.move_code() == node.last_win:
            node.swap(index, 0)
            return True
    return False
