"""Counts the nodes that one worker alone would not have searched, for `parsearch bench`.

speculation  on a move that was begun while another worker had an earlier one, which then cut off
duplicates   in a subtree too small to split, which another worker finished first
"""

from __future__ import annotations

from parsearch.search.progress import Progress
from parsearch.search.sharing import control
from parsearch.search.sharing.node_types import SharedNode


class Waste:
    progress: Progress

    def __init__(self, progress: Progress) -> None:
        self.progress = progress

    def note_move(self, node: SharedNode) -> None:
        """The last move of a shared node is over, and the next begins."""
        now = self.useful_nodes()
        node.ahead_nodes += now - node.move_began if node.is_ahead else 0
        node.move_began = now
        node.is_ahead = node.postponed > 0 and node.searched < node.count - node.postponed

    def note_cutoff(self, node: SharedNode, is_adopted: bool) -> None:
        """Moves ahead of their turn were needed only if one of them is what cut off."""
        if is_adopted:
            self.note_move(node)
        if is_adopted or not node.is_ahead:
            self.progress.control[control.SPECULATION] += max(0, node.ahead_nodes)

    def note_overtaken(self, node: SharedNode, ply: int) -> None:
        """Another worker has settled `node`, while this one is at `ply`."""
        while node.ply + 1 < ply and node.split:
            node = node.child()
        if not node.split:
            self.progress.control[control.DUPLICATES] += self.progress.nodes - node.entered

    def useful_nodes(self) -> int:
        words = self.progress.control
        return self.progress.nodes - words[control.SPECULATION] - words[control.DUPLICATES]
