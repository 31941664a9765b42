"""The page's trees: one search, with the switches turned on one after another."""

from __future__ import annotations

import functools
import threading
from typing import Any

from parsearch.board.protocol import Board
from parsearch.engine.root import snapshot
from parsearch.errors import InputError
from parsearch.view.analysing import Send, on_thread
from parsearch.view.recording import record
from parsearch.view.search_tree import USUAL_NODES
from parsearch.view.tree import TreeNode

SWITCHES = ("ordering", "deepening", "table", "symmetry")


async def record_ladder(board: Board, depth: int, chosen: int, boards: list[Board], send: Send) -> None:
    """Sends the tree with so many switches on, and then each rung's count. Fills `boards` by node number."""
    called_off = threading.Event()
    try:
        for rung in sorted(range(len(SWITCHES) + 1), key=lambda rung: rung != chosen):
            switches = {name: place < rung for place, name in enumerate(SWITCHES)}
            work = functools.partial(
                record, snapshot(board), depth, USUAL_NODES, called_off.is_set, **switches
            )
            try:
                tree = await on_thread(work)
            except InputError as refusal:
                send("rung", {"rung": rung, "refusal": str(refusal)})
                continue
            if rung == chosen:
                send("tree", [_as_json(root, boards) for root in tree.passes])
            send("rung", {"rung": rung, "evaluations": tree.evaluations, "missing": tree.missing})
    finally:
        called_off.set()


def _as_json(node: TreeNode, boards: list[Board]) -> dict[str, Any]:
    boards.append(node.board)
    fields = {name: value for name, value in vars(node).items() if name != "board"}
    return fields | {
        "number": len(boards) - 1,
        "children": [_as_json(each, boards) for each in node.children],
    }
