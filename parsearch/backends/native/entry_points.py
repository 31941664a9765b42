"""The compiled searcher, and the other entry points of a program."""

from __future__ import annotations

from typing import Any

from parsearch.backends.native.node import OwnWords
from parsearch.backends.native.table import NativeTable
from parsearch.compiler.translate.primitives import call_address, neighbour, record_at, whole
from parsearch.search.alphabeta import Searcher
from parsearch.search.constants import LEGAL, MAX_PLY
from parsearch.search.sharing import control

ENTRIES = (
    "search_root",
    "trace_root",
    "prepare_root",
    "perft_root",
    "observe",
    "list_root_moves",
    "play_at_root",
)
OUT_OF_LINE = (
    "search_interior",
    "quiesce",
    "perft",
    "trace_solution",
    "review_path",
    "grow",
    "poll",
    "enter",
    "publish",
    "leave",
    "adopt",
    "pass_on",
    "tighten",
    "follow_eldest",
    "share",
)

_KILLER_PLIES = 256


class NativeSearcher(Searcher):
    table: NativeTable
    root_address: OwnWords
    tick_address: int
    node_type: Any  # never read: it lends its type to `root`

    def root(self) -> Any:
        return record_at(self.root_address, self.node_type)

    def tick(self) -> None:
        self.table.notices.is_open = self.control[control.TEAM] != 0 and self.table.notices.count > 0
        if self.tick_address != 0:
            call_address(self.tick_address)

    def prepare_root(self, history_plies: int) -> int:
        """Go through the game's history, whose boards lie before the root's, and forget the last job."""
        if self.DRAW_AT != 0:
            most = 0
            for earlier in range(history_plies + 1):
                node = neighbour(self.root(), earlier - history_plies)
                node.history_plies = earlier
                most = node.most_occurrences = max(most, node.count_occurrences())
        self.table.notices.salt = self.salt
        if self.table.undivided == self.table.buckets:
            self.table.losses = 0
        for ply in range(_KILLER_PLIES):
            node = neighbour(self.root(), ply)
            node.killer = node.second_killer = node.usual_work = 0
        return 0

    def perft_root(self, depth: int) -> int:
        return self.perft(self.root(), depth)

    def perft(self, node: Any, depth: int) -> int:
        early = node.board.perft_leaves()
        if early is not None:
            return whole(early, "perft_leaves")  # type: ignore[no-any-return]
        if depth == 1:
            count = 0
            for _ in node.board.legal_moves():
                count += 1
            return count
        if self.control[control.JOB] != self.job or node.ply >= MAX_PLY:
            return 0
        node.list_moves(LEGAL)
        leaves = 0
        for index in range(node.count):
            node.move = node.move_at(index)
            leaves += self.perft(node.descend(), depth - 1)
            node.ascend()
        return leaves

    # For comparing the compiled game with the plain one

    def observe(self, question: int) -> int:
        """The root's answer to one of `crosscheck.QUESTIONS`, by its place there."""
        node = self.root()
        result = node.result()
        if question == 0:
            return self.INFINITY if result is None else whole(result, "outcome")
        if question == 1:
            return node.evaluate()  # type: ignore[no-any-return]
        if question == 2:
            return int(node.is_forcing())
        if self.HAS_BOUNDS:
            lowest, highest = node.value_bounds(0)
            return lowest if question == 3 else highest  # type: ignore[no-any-return]
        return 0

    def list_root_moves(self, kind: int) -> int:
        node = self.root()
        node.list_moves(kind)
        return node.count  # type: ignore[no-any-return]

    def play_at_root(self, move: int) -> int:
        self.root().board.play(move)
        return 0
