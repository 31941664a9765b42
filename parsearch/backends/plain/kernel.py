"""The kernel that runs the search as ordinary Python."""

from __future__ import annotations

import operator
import os
import time
from collections.abc import Callable
from typing import Any

from parsearch.backends.plain.collector import rare_collections
from parsearch.backends.plain.frontier import searcher_class
from parsearch.backends.plain.hooks import Hooks
from parsearch.backends.plain.keys import FormKeys
from parsearch.backends.plain.move_names import MoveNames, ObjectNames
from parsearch.backends.plain.node import PlainNode
from parsearch.backends.plain.replays import Replays
from parsearch.backends.plain.table import KEY_WORDS, PlainTable
from parsearch.board.chance import options_of
from parsearch.board.protocol import Board, missing_for_table
from parsearch.board.repetition import repeatable_history, without_history
from parsearch.identity.positions import is_keyed_by_form
from parsearch.identity.shared_state import SharedStateWatch
from parsearch.network.weights import Network
from parsearch.reflection.constants import constants_of
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.parts import parts_of
from parsearch.search.backend import Callback
from parsearch.search.kernel import Address, Kernel
from parsearch.search.probing.prober import NoProber, Prober
from parsearch.search.probing.table_file import MappedTable
from parsearch.search.probing.tokens import Spelling
from parsearch.search.sharing.context import WorkerContext
from parsearch.search.sharing.splitter import Splitter
from parsearch.search.sharing.stream import Stream
from parsearch.search.solving.searcher import SolvingSearcher
from parsearch.search.traits import Traits
from parsearch.shipping.portable import to_portable

_POLL_SECONDS = 0.004
_SLOW_GAME_NODES = 16  # in that time


class _Clock:
    """Keeps polls a few milliseconds apart, however slow the game is, and splits a slow game finely."""

    def __init__(self, splitter: Splitter, shares_positions: bool) -> None:
        self._splitter, self._shares_positions = splitter, shares_positions
        self._last_poll = 0.0
        self.coarse_split_nodes = 0

    def tick(self) -> None:
        progress, now = self._splitter.progress, time.perf_counter()
        if now - self._last_poll > _POLL_SECONDS:
            progress.poll_nodes = max(1, progress.poll_nodes // 2)
        elif now - self._last_poll < _POLL_SECONDS / 2:
            progress.poll_nodes = min(progress.poll_nodes + 1 + progress.poll_nodes // 4, 128)
        self._last_poll = now
        # In a slow game, sharing a position costs less than meeting it again.
        is_slow = progress.poll_nodes <= _SLOW_GAME_NODES and self._shares_positions
        self._splitter.split_nodes = 0 if is_slow else self.coarse_split_nodes


class PlainKernel(Kernel):
    POLL_NODES = 8
    CHEAP_NODES = 1000
    STREAM_NODES = 6
    IS_SAME_MOVE = staticmethod(operator.is_)

    searcher: SolvingSearcher[PlainNode]

    def __init__(self, game: type[Board], context: WorkerContext, object_names: ObjectNames | None) -> None:
        """Without `object_names`, the other workers are threads, and have the very same objects."""
        self._object_names = object_names or self._names_in_this_process
        self._hooks = hooks = Hooks(game)
        self._constants = fingerprint(game).objects
        self._shared_state = SharedStateWatch(game)
        constants_of(game).refresh()
        self._shared_names = object_names() if object_names else {}  # as yet, those of the class alone
        splitter = Splitter(hooks.scale, context, _new_words)
        self._clock = _Clock(splitter, hooks.traits.hash_is_injective)
        stream = Stream(context.entry_rings, context, KEY_WORDS, _new_words)
        table = PlainTable(stream, owns_process=object_names is not None)
        root, kind = PlainNode(hooks, None, 0), self.searcher_class(hooks.traits)
        searcher = kind(hooks.traits, root, table, splitter, NoProber(), Callback, _new_words)
        super().__init__(searcher, context)
        searcher.pacer.attach(self._clock.tick)

    def searcher_class(self, traits: Traits) -> type[SolvingSearcher[PlainNode]]:
        return searcher_class(traits)

    def has_table(self) -> bool:
        return super().has_table() and not missing_for_table(self._hooks.game)

    def portable(self, move: int, replies: list[Any]) -> tuple[Any, ...]:
        return to_portable(self._position, self._moves[move], replies)

    def addresses(self, plies: list[int], key_of: Callable[[Board], bytes]) -> list[Address]:
        """A board that is undone shows only the last node, so it goes back to the others and returns."""
        nodes, hooks = self.nodes_on_path(plies[-1] + 1), self._hooks
        if hooks.undo is None or len(plies) == 1:
            return [key_of(nodes[ply].board) for ply in plies]
        for node in reversed(nodes[plies[0] : -1]):
            hooks.undo(node.board, node.move)
        addresses: list[Address] = []
        for node in nodes[plies[0] :]:
            if node.ply in plies:
                addresses.append(key_of(node.board))
            if node is not nodes[-1]:
                hooks.play(node.board, node.move)
        return addresses

    def _usual_split_nodes(self) -> int:
        return 8 if self.traits.hash_is_injective else max(8, 64 // self.context.pool_size)

    def _load_network(self, network: Network | None) -> None:
        self._hooks.network = None
        if network is not None:
            from parsearch.backends.plain.network import PlainNetwork  # and with it NumPy

            self._hooks.network = PlainNetwork(network)

    def _load_tablebase(self, table: MappedTable | None, position: Board) -> None:
        self.searcher.prober = NoProber()  # type: ignore[assignment]
        if table is not None:
            from parsearch.backends.plain.exact_keys import prober_of

            self.searcher.prober = prober_of(table.records, table.contents(), position, self.scale)

    def begin_listing(self, spelling: Spelling) -> None:
        from parsearch.backends.plain.exact_keys import PlainKeys

        self.searcher.prober = Prober(self.traits, self.scale, PlainKeys(self._position, spelling))
        self._hooks.replays = Replays(without_history(self._position), self._hooks.play)

    def _load_root(self, position: Board, seed: int) -> None:
        self._position, twin = position, without_history(position)
        self._shared_state.begin(position)
        self._hooks.move_watch.look_at(twin, options_of(twin))
        self._hooks.form_keys = keys = FormKeys(self._hooks.game, self._shared_names)
        if is_keyed_by_form(self._hooks.game):
            keys.flat_form.begin(position)
            self._hooks.hash_of = keys.of_position
        self._hooks.random.seed(seed)
        self._hooks.move_names = MoveNames(self._moves, self._object_names)
        self._clock.coarse_split_nodes = self.searcher.splitter.split_nodes
        earlier = repeatable_history(position) if self.traits.repeats else ()
        path: list[PlainNode] = []
        for ply, board in enumerate((*earlier, without_history(position)), start=-len(earlier)):
            path.append(PlainNode(self._hooks, path[-1] if path else None, ply))
            path[-1].board = board
        self.searcher.root = path[-1]
        if self.traits.repeats:
            self.searcher.paths.read_history(path[0], len(earlier))

    def _names_in_this_process(self) -> dict[int, str]:
        # Kept, so that no other object takes over an address.
        self._named = [*self._constants.values(), *parts_of(self._position)]
        return {id(part): f"{os.getpid()}:{id(part)}" for part in self._named}

    def _set_root_moves(self, moves: list[Any]) -> None:
        self.searcher.root.moves = moves

    def _root_moves(self, start: int, end: int) -> list[Any]:
        return self.searcher.root.moves[start:end]

    def _enter(self, entry_point: Callable[..., int], *arguments: int) -> int:
        try:
            with rare_collections():
                return entry_point(*arguments)
        finally:  # it is the likely cause of an error too
            self._shared_state.check()

    def _root_pv(self) -> list[Any]:
        return self.searcher.root.pv

    def nodes_on_path(self, plies: int) -> list[PlainNode]:
        nodes = [self.searcher.root]
        while len(nodes) < plies:
            nodes.append(nodes[-1].below)
        return nodes[:plies]


def _new_words(count: int) -> list[int]:
    return [0] * count
