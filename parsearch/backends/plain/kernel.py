"""The kernel that runs the search as ordinary Python."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

from parsearch.backends.plain.hooks import Rules
from parsearch.backends.plain.node import PlainNode
from parsearch.backends.plain.settings import SettingsWatch
from parsearch.backends.plain.table import PlainTable
from parsearch.board.protocol import Board, missing_for_table
from parsearch.board.repetition import repeatable_history, without_history
from parsearch.search.alphabeta import HISTORY_WORDS, Searcher
from parsearch.search.kernel import Kernel, WorkerContext
from parsearch.search.sharing.bounds import SharedBounds
from parsearch.search.traits import traits_of
from parsearch.shipping.portable import to_portable

_POLL_SECONDS = 0.004
_SLOW_GAME_NODES = 16  # in that time


class _PlainSearcher(Searcher):
    root_node: PlainNode

    def root(self) -> PlainNode:
        return self.root_node

    last_poll = 0.0
    coarse_split_nodes = 0

    def tick(self) -> None:
        """Keep polls a few milliseconds apart, however slow the game is, and split a slow game finely."""
        now = time.perf_counter()
        if now - self.last_poll > _POLL_SECONDS:
            self.poll_nodes = max(1, self.poll_nodes // 2)
        elif now - self.last_poll < _POLL_SECONDS / 2:
            self.poll_nodes = min(self.poll_nodes + 1 + self.poll_nodes // 4, 128)
        self.last_poll = now
        # In a slow game, sharing a position costs less than meeting it again.
        if self.poll_nodes <= _SLOW_GAME_NODES and self.root_node.rules.game.hash_is_injective:
            self.split_nodes = 0
        else:
            self.split_nodes = self.coarse_split_nodes


class PlainKernel(Kernel):
    POLL_NODES = 8
    CHEAP_NODES = 1000

    def __init__(self, game: type[Board], context: WorkerContext) -> None:
        super().__init__(context)
        self._rules = Rules(game)
        self._settings = SettingsWatch()
        self.scale = self._rules.scale
        self.repeats = game.repetition is not None
        # Constants go on a class of their own, so that the searcher keeps the fast layout of a small object.
        self.searcher = type("Searcher", (_PlainSearcher,), traits_of(game, self.scale))()
        self.searcher.control = context.control
        self.searcher.shared = SharedBounds()
        self.searcher.shared.words = context.bounds
        self.searcher.shared.value = self.searcher.path_draws = 0
        self.forget()

    def usual_split_nodes(self) -> int:
        return 8 if self._rules.game.hash_is_injective else max(8, 64 // self.context.pool_size)

    def has_table(self) -> bool:
        return super().has_table() and not missing_for_table(self._rules.game)

    def forget(self) -> None:
        self.searcher.table = PlainTable(self.context.table_bytes)
        self.searcher.shared.saw_draw = False

    def set_tick(self, tick: Callable[[], None]) -> None:
        self.searcher.tick = tick

    def load_root(self, position: Board, moves: Sequence[Any], seed: int) -> None:
        self._position, self._moves = position, moves
        if self.has_table() and not self._settings.same_as_last(without_history(position)):
            self.forget()
        self._rules.random.seed(seed)
        self.searcher.coarse_split_nodes = self.searcher.split_nodes
        self.searcher.history = [0] * HISTORY_WORDS
        earlier = repeatable_history(position) if self.repeats else ()
        node = None
        for ply, board in enumerate((*earlier, without_history(position)), start=-len(earlier)):
            node = PlainNode(self._rules, node, ply)
            node.board = board
            if self.repeats:
                before = node.above.most_occurrences if node.above else 0
                node.most_occurrences = max(before, node.count_occurrences())
        self.root = self.searcher.root_node = node

    def portable(self, move: int, replies: list[Any]) -> tuple[Any, ...]:
        return to_portable(self._position, self._moves[move], replies)

    def _search_root(self, depth: int, alpha: int, beta: int) -> int:
        return _PlainSearcher.search_root(self.searcher, depth, alpha, beta)

    def _trace_root(self, value: int) -> int:
        return _PlainSearcher.trace_root(self.searcher, value)

    def _choose_root_moves(self, moves: Sequence[int]) -> None:
        self._chosen = moves
        self.root.moves = [self._moves[index] for index in moves]

    def _index_of(self, move: Any) -> int:
        return next(index for index in self._chosen if self._moves[index] is move)

    def _current_root_move(self) -> int:
        return self._index_of(self.root.move)

    def _root_line(self) -> tuple[int, list[Any]] | None:
        line = self.root.line
        return (self._index_of(line[0]), line[1:]) if line else None

    def _current_replies(self, plies: int) -> list[Any]:
        replies, node = [], self.root.below
        for _ in range(1, plies):
            replies.append(node.move)
            node = node.below
        return replies
