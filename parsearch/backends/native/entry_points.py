"""All that a compiled program works on, and the methods through which Python calls it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from parsearch.backends.native.network import NativeNetwork
from parsearch.backends.native.node import EVENT_WORDS, MOVE_WORDS, NativeNode
from parsearch.backends.native.program import MAX_HISTORY, STACK_MOVES, Sizes
from parsearch.backends.native.set_order import in_every_order
from parsearch.backends.native.shared_table import SharedTable
from parsearch.backends.native.table import NativeTable
from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import (
    arena_mark,
    arena_release,
    call_address,
    neighbour,
    read_board,
    read_settings,
    unpack_move,
    whole,
    write_state,
)
from parsearch.compiler.memory import allocate_words
from parsearch.compiler.structs import Row, move_to_memory
from parsearch.network.inputs import Inputs
from parsearch.search.alphabeta import Searcher
from parsearch.search.booking import Booking
from parsearch.search.chance.expectation import ChanceScale
from parsearch.search.chance.expectiminimax import ChanceSearcher
from parsearch.search.constants import EVENTS, LEGAL, MAX_PLY, QUIET_PLIES
from parsearch.search.kernel import WorkerContext
from parsearch.search.node import Callback
from parsearch.search.ordering import HISTORY_WORDS, MoveOrdering
from parsearch.search.progress import Progress
from parsearch.search.score import FloatScale, Scale
from parsearch.search.selective.margins import MARGIN_WORDS
from parsearch.search.selective.selection import Selection
from parsearch.search.sharing.bounds import unused_words
from parsearch.search.sharing.splitter import Splitter
from parsearch.search.solving.lookahead import LOOKAHEAD_WORDS, Lookahead
from parsearch.search.solving.tracing import trace_root
from parsearch.search.traits import Traits
from parsearch.training.self_play import SelfPlay

OUTCOME, EVALUATION, IS_FORCING, REVERSIBLE_PLIES, LOWEST, HIGHEST = range(6)  # what `observe` can be asked

_KILLER_PLIES = 256


class NativeCallback(Callback):
    address: int  # of a C function, or 0

    def attach(self, function: Callable[[], None]) -> None:
        self._function = pointer = ctypes.CFUNCTYPE(None)(function)  # which must be kept while it may run
        self.address = ctypes.cast(pointer, ctypes.c_void_p).value or 0

    def run(self) -> None:
        if self.address != 0:
            call_address(self.address)


class NativePacer(NativeCallback):
    progress: Progress
    shared_table: SharedTable

    def __init__(self, progress: Progress, shared_table: SharedTable) -> None:
        self.progress, self.shared_table = progress, shared_table

    def run(self) -> None:
        self.shared_table.is_open = self.progress.has_team() and self.shared_table.slots > 0
        NativeCallback.run(self)


class EntryPoints:
    traits: Traits
    searcher: Searcher[NativeNode]
    root: NativeNode
    table: NativeTable
    pacer: NativePacer
    self_play: SelfPlay
    empty_arena: int

    def __init__(self, traits: Traits, sizes: Sizes, context: WorkerContext) -> None:
        scale = FloatScale(traits.scored) if sizes.wide_scores else Scale(traits.scored)
        if traits.has_chance:
            scale = ChanceScale.within(traits.lowest_score, traits.highest_score)
        progress = Progress(context.control)
        self.traits = traits
        self.network = Row(NativeNetwork(Inputs.named(sizes.inputs)), 1)[0]
        self._nodes = Row(
            NativeNode(traits, scale, sizes, self.network), MAX_HISTORY + MAX_PLY + QUIET_PLIES + 2
        )
        self.root = self.node_at(0)
        self.root.network = self.network
        self.root.moves = allocate_words(STACK_MOVES * MOVE_WORDS)
        self.table = NativeTable(sizes, SharedTable(sizes, unused_words(context.bounds), context.control))
        self.pacer = NativePacer(progress, self.table.shared)
        ordering = MoveOrdering(traits, allocate_words(HISTORY_WORDS))
        splitter = Splitter(scale, progress, context.bounds, context.worker)
        selection = Selection(traits, scale, progress, allocate_words(MARGIN_WORDS))
        booking = Booking(scale, progress, NativeCallback())
        lookahead = Lookahead(scale, allocate_words(LOOKAHEAD_WORDS))
        self.searcher = (ChanceSearcher if traits.has_chance else Searcher)(
            self.root, self.table, ordering, lookahead, selection, splitter, booking, self.pacer
        )
        self.self_play = SelfPlay(self.searcher, self.network)
        move_to_memory(self)

    def node_at(self, ply: int) -> NativeNode:
        """For Python. The game's history lies at negative plies."""
        return self._nodes[MAX_HISTORY + ply]

    def load_settings(self, address: int) -> int:
        """Begin a new position, and free all that belonged to the last."""
        self.empty_arena = self.empty_arena or arena_mark()
        arena_release(self.empty_arena)
        read_settings(address)
        return 0

    def load_board(self, ply: int, address: int) -> int:
        read_board(neighbour(self.root, ply).board, address)
        return 0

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
            node.killer = node.second_killer = node.usual_work = 0
        return 0

    def search_root(self, depth: int, mode: int, alpha: int, beta: int) -> int:
        return self.searcher.search_root(depth, mode, alpha, beta)

    def trace_root(self, value: int) -> int:
        return trace_root(self.searcher, value)

    def play_game(self) -> int:
        return self.self_play.play_game() if self.root.sizes.has_network else 0

    def evaluate_root(self) -> int:
        return self.root.evaluate() if self.root.sizes.has_network else 0

    def perft_root(self, depth: int) -> int:
        return self.perft(self.root, depth)

    def perft(self, node: NativeNode, depth: int) -> int:
        early = in_every_order(node.board.perft_leaves)
        if early is not None:
            return whole(early)
        is_chance = self.traits.has_chance and node.list_events()
        if depth == 1 and not is_chance:
            return in_every_order(_count_moves, node.board)
        if node.ply >= MAX_PLY:
            raise ValueError
        if self.searcher.progress.is_called_off():
            return 0
        if not is_chance:
            node.list_moves(LEGAL)
        leaves = 0
        for index in range(node.count):
            node.move = node.moves[index * (EVENT_WORDS if is_chance else MOVE_WORDS)]
            leaves += self.perft(node.play_on_copy(), depth - (not is_chance))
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
        return write_state(self.root.board)


def _count_moves(board: Board) -> int:
    count = 0
    for _ in board.legal_moves():
        count += 1
    return count


GAME_ENTRIES: tuple[Callable[..., int], ...] = (
    *(EntryPoints.list_root_moves, EntryPoints.play_at_root, EntryPoints.transform_root, EntryPoints.observe),
    *(EntryPoints.load_settings, EntryPoints.load_board, EntryPoints.write_root, EntryPoints.evaluate_root),
    EntryPoints.reset_lead_at_root,
)
"""These reach nearly all of the game and little of the search, so that the game's types are quickly found."""

ENTRIES: tuple[Callable[..., int], ...] = (
    *GAME_ENTRIES,
    *(EntryPoints.own_hash, EntryPoints.prepare_root),
    *(EntryPoints.search_root, EntryPoints.trace_root, EntryPoints.perft_root, EntryPoints.play_game),
)
