"""`search_tree`, for Python and notebooks."""

from __future__ import annotations

from parsearch.board.protocol import Board
from parsearch.view.tree import SearchTree

USUAL_NODES = 10_000


def search_tree(
    board: Board,
    depth: int,
    *,
    ordering: bool = False,
    deepening: bool = False,
    table: bool = False,
    symmetry: bool = False,
    nodes: int = USUAL_NODES,
) -> SearchTree:
    """Search as plain Python, and keep every node. A search of more than `nodes` is refused.

    With no switch on, it is the textbook's alpha-beta, in the order of `legal_moves()`.
    """
    from parsearch.view.recording import record  # and with it the plain backend, which many never need

    switches = {"ordering": ordering, "deepening": deepening, "table": table, "symmetry": symmetry}
    return record(board, depth, nodes, lambda: False, **switches)
