"""All that a compiled program works on, and the methods through which Python calls it."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from parsearch.backends.native.callback import NativeCallback
from parsearch.backends.native.identities import NativeIdentities
from parsearch.backends.native.move_lists import count_moves
from parsearch.backends.native.network import NativeNetwork
from parsearch.backends.native.node import NativeNode
from parsearch.backends.native.program import STACK_MOVES, Sizes, sent_words
from parsearch.backends.native.set_order import in_every_order
from parsearch.backends.native.stack import EVENT_WORDS, MOVE_WORDS
from parsearch.backends.native.surveyed_children import NODES_FROM_ROOT
from parsearch.backends.native.table import NativeTable
from parsearch.compiler.encoding import FOR_CHECKS
from parsearch.compiler.intrinsics import (
    arena_mark,
    arena_release,
    neighbour,
    read_board,
    read_settings,
    unpack_move,
    whole,
    write_state,
)
from parsearch.compiler.memory import WORD, allocate_words
from parsearch.compiler.structs import Row, move_to_memory
from parsearch.network.inputs import Inputs
from parsearch.search.chance.expectation import ChanceScale
from parsearch.search.chance.expectiminimax import ChanceSearcher
from parsearch.search.compiling import ENTRY_POINTS, entry_point, out_of_line
from parsearch.search.constants import EVENTS, LEGAL, MAX_PLY
from parsearch.search.driver import RootAlgorithm
from parsearch.search.probing.keys import Keys
from parsearch.search.probing.prober import NoProber, Prober
from parsearch.search.score import FloatScale, Scale
from parsearch.search.sharing.context import WorkerContext
from parsearch.search.sharing.splitter import Splitter
from parsearch.search.sharing.stream import Stream
from parsearch.search.solving.searcher import SolvingSearcher
from parsearch.search.traits import Traits

OUTCOME, EVALUATION, IS_FORCING, REVERSIBLE_PLIES, LOWEST, HIGHEST = range(6)  # what `observe` can be asked

_KILLER_PLIES = 256
_USUAL_HISTORY = 1024  # earlier positions, for which there is room from the start


class EntryPoints:
    traits: Traits
    searcher: SolvingSearcher[NativeNode]
    algorithm: RootAlgorithm  # an address, like the searcher, so that its class makes no difference here
    root: NativeNode
    empty_arena: int

    def __init__(self, traits: Traits, sizes: Sizes, context: WorkerContext, algorithm: type) -> None:
        scale = FloatScale(traits.scored) if sizes.wide_scores else Scale(traits.scored)
        if traits.has_chance:
            scale = ChanceScale.within(traits.lowest_score, traits.highest_score)
        self.traits = traits
        self.network = Row(NativeNetwork(Inputs.named(sizes.inputs)), 1)[0]
        self._blank = NativeNode(traits, scale, sizes, self.network)
        self._moves = allocate_words(STACK_MOVES * MOVE_WORDS)
        self._make_stack(_USUAL_HISTORY)
        stream = Stream(context.entry_rings, context, sent_words(traits, sizes), _new_words)
        self.table = NativeTable(sizes, stream)
        splitter = Splitter(scale, context, _new_words)
        kind = ChanceSearcher if traits.has_chance else SolvingSearcher
        prober: Prober | NoProber = NoProber()
        if sizes.spelling is not None:
            prober = Prober(traits, scale, Keys(sizes.spelling, NativeIdentities(), _new_words))
        self.searcher = kind(traits, self.root, self.table, splitter, prober, NativeCallback, _new_words)
        self.algorithm = algorithm(self.searcher)
        for block in (self.searcher, self.algorithm, self):
            move_to_memory(block)

    # For Python

    def node_at(self, ply: int) -> NativeNode:
        """The game's history lies at negative plies."""
        return self._nodes[self._history_room + ply]

    def make_room(self, history_plies: int) -> None:
        """It may move all the nodes."""
        if history_plies > self._history_room:
            self._make_stack(2 * history_plies)
            self.searcher.root = self.root

    def _make_stack(self, history_room: int) -> None:
        self._history_room = history_room
        self._nodes = Row(self._blank, history_room + NODES_FROM_ROOT)
        self.root = self.node_at(0)
        self.root.network, self.root.moves = self.network, self._moves

    # For searching

    def load_settings(self, address: int) -> int:
        """Begin a new position, and free all that belonged to the last."""
        self.empty_arena = self.empty_arena or arena_mark()
        arena_release(self.empty_arena)
        read_settings(address)
        return 0

    def load_board(self, ply: int, address: int) -> int:
        read_board(neighbour(self.root, ply).board, address)
        return 0

    @entry_point
    def prepare_root(self, history_plies: int) -> int:
        """Go through the game's history, whose boards lie before the root's, and forget the last job."""
        if self.traits.repeats:
            for earlier in range(history_plies + 1):
                neighbour(self.root, earlier - history_plies).history_plies = earlier
            self.searcher.paths.read_history(neighbour(self.root, -history_plies), history_plies)
        is_chance = self.traits.has_chance and self.root.list_events()
        if not (is_chance or self.root.sizes.int_moves):  # a long move can be unpacked only once it is packed
            self.root.list_moves(LEGAL)
        for ply in range(_KILLER_PLIES):
            node = neighbour(self.root, ply)
            node.killer = node.second_killer = node.last_win = 0
        return 0

    def evaluate_root(self) -> int:
        return self.root.evaluate() if self.root.sizes.has_network else 0

    @entry_point
    def perft_root(self, depth: int) -> int:
        return self.perft(self.root, depth)

    @out_of_line
    def perft(self, node: NativeNode, depth: int) -> int:
        early = in_every_order(node.board.perft_leaves)
        if early is not None:
            return whole(early)
        is_chance = self.traits.has_chance and node.list_events()
        if depth == 1 and not is_chance:
            return in_every_order(count_moves, node.board.legal_moves)
        if node.ply >= MAX_PLY:
            raise ValueError
        if self.searcher.progress.is_called_off():
            return 0
        if not is_chance:
            node.list_moves(LEGAL)
        leaves = 0
        for index in range(node.count):
            node.move = node.moves[index * (EVENT_WORDS if is_chance else MOVE_WORDS)]
            leaves += self.perft(node.play_in(node.child()), depth - (not is_chance))
            node.ascend()
        return leaves

    # For playing the compiled game move by move

    def observe(self, question: int) -> int:
        """What the root's board says, as a value. The outcome of a running game is INFINITY."""
        node = self.root
        if question == OUTCOME:
            result = node.result()
            return node.scale.INFINITY if result is None else result
        if question == EVALUATION:
            return node.own_evaluation()
        if question == IS_FORCING:
            return int(node.is_forcing())
        if self.traits.repeats and question == REVERSIBLE_PLIES:
            return node.reversible_plies()
        if self.traits.has_bounds:
            lowest, highest = node.value_bounds(0)
            return lowest if question == LOWEST else highest
        return 0

    @entry_point
    def own_hash(self) -> int:
        """Halved, since an entry cannot return every int."""
        return whole(self.root.board.__hash__()) >> 1 if self.traits.hash_is_injective else 0

    def list_root_moves(self, kind: int) -> int:
        if kind == EVENTS:
            return self.root.count if self.traits.has_chance and self.root.list_events() else 0
        self.root.list_moves(kind)
        return self.root.count

    def play_at_root(self, move: int) -> int:
        self.root.board.play(unpack_move(move))
        return 0

    def transform_root(self, symmetry: int) -> int:
        if self.traits.has_symmetries:
            self.root.board.transform(symmetry)
        return 0

    def reset_lead_at_root(self) -> int:
        return whole(self.root.board.reset_lead()) if self.traits.has_lead else 0

    def write_root(self) -> int:
        return write_state(self.root.board, FOR_CHECKS)


def _new_words(count: int) -> memoryview:
    return memoryview(bytearray(WORD * count)).cast("q")


GAME_ENTRIES: tuple[Callable[..., int], ...] = (
    *(EntryPoints.list_root_moves, EntryPoints.play_at_root, EntryPoints.transform_root, EntryPoints.observe),
    *(EntryPoints.load_settings, EntryPoints.load_board, EntryPoints.write_root, EntryPoints.evaluate_root),
    EntryPoints.reset_lead_at_root,
)
"""These reach nearly all of the game and little of the search, so that the game's types are quickly found."""


def entries_with(algorithm: type[RootAlgorithm]) -> list[Callable[..., int]]:
    """All the entry points of a program."""
    return [
        *GAME_ENTRIES,
        *_declared_in(EntryPoints),
        *(_forwarding("searcher", method) for method in _declared_in(SolvingSearcher)),
        *(_forwarding("algorithm", method) for method in _declared_in(algorithm)),
    ]


def _declared_in(owner: type) -> list[Any]:
    return [method for _, method in inspect.getmembers(owner, inspect.isfunction) if method in ENTRY_POINTS]


def _forwarding(part: str, method: Any) -> Callable[..., int]:
    count = method.__code__.co_argcount - 1

    def entry(state: EntryPoints, first: int, second: int, third: int, fourth: int) -> int:
        return method(getattr(state, part), *(first, second, third, fourth)[:count])  # type: ignore[no-any-return]

    entry.__name__ = method.__qualname__
    return entry
