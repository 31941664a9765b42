"""All that a compiled program works on, and the methods through which Python calls it."""

from __future__ import annotations

from collections.abc import Callable

from parsearch.backends.native.node import MOVE_WORDS, NativeNode
from parsearch.backends.native.program import MAX_HISTORY, STACK_MOVES, Sizes
from parsearch.backends.native.shared_table import SharedTable
from parsearch.backends.native.table import NativeTable
from parsearch.compiler.intrinsics import call_address, neighbour, whole
from parsearch.compiler.memory import allocate_words
from parsearch.compiler.structs import Row, move_to_memory
from parsearch.search.alphabeta import Searcher
from parsearch.search.backend import Pacer
from parsearch.search.constants import LEGAL, MAX_PLY, QUIET_PLIES
from parsearch.search.kernel import WorkerContext
from parsearch.search.ordering import HISTORY_WORDS, MoveOrdering
from parsearch.search.progress import Progress
from parsearch.search.score import FloatScale, Scale
from parsearch.search.sharing.bounds import unused_words
from parsearch.search.sharing.splitter import Splitter
from parsearch.search.tracing import trace_root
from parsearch.search.traits import Traits

OUTCOME, EVALUATION, IS_FORCING, LOWEST, HIGHEST = range(5)  # what `observe` can be asked

_KILLER_PLIES = 256


class NativePacer(Pacer):
    progress: Progress
    shared_table: SharedTable
    callback: int  # the address of a C function, or 0

    def __init__(self, progress: Progress, shared_table: SharedTable) -> None:
        self.progress, self.shared_table, self.callback = progress, shared_table, 0

    def tick(self) -> None:
        self.shared_table.is_open = self.progress.has_team() and self.shared_table.slots > 0
        if self.callback != 0:
            call_address(self.callback)


class EntryPoints:
    traits: Traits
    searcher: Searcher[NativeNode]
    root: NativeNode
    table: NativeTable
    pacer: NativePacer

    def __init__(self, traits: Traits, sizes: Sizes, context: WorkerContext) -> None:
        scale = FloatScale(traits.scored) if sizes.wide_scores else Scale(traits.scored)
        progress = Progress(context.control)
        self.traits = traits
        self._nodes = Row(NativeNode(traits, scale, sizes), MAX_HISTORY + MAX_PLY + QUIET_PLIES + 2)
        self.root = self.node_at(0)
        self.root.moves = allocate_words(STACK_MOVES * MOVE_WORDS)
        # The shared table never reaches other hosts, so a host's only worker has no use for it.
        spare = unused_words(context.bounds) if context.pool_size > 1 else context.bounds[:0]
        self.table = NativeTable(sizes, SharedTable(sizes, spare))
        self.pacer = NativePacer(progress, self.table.shared)
        ordering = MoveOrdering(traits, allocate_words(HISTORY_WORDS))
        splitter = Splitter(scale, progress, context.bounds, context.worker)
        self.searcher = Searcher(self.root, self.table, ordering, splitter, self.pacer)
        move_to_memory(self)

    def node_at(self, ply: int) -> NativeNode:
        """For Python. The game's history lies at negative plies."""
        return self._nodes[MAX_HISTORY + ply]

    def prepare_root(self, history_plies: int) -> int:
        """Go through the game's history, whose boards lie before the root's, and forget the last job."""
        if self.traits.repeats:
            for earlier in range(history_plies + 1):
                neighbour(self.root, earlier - history_plies).history_plies = earlier
            self.searcher.paths.read_history(neighbour(self.root, -history_plies), history_plies)
        for ply in range(_KILLER_PLIES):
            node = neighbour(self.root, ply)
            node.killer = node.second_killer = node.usual_work = 0
        return 0

    def search_root(self, depth: int, mode: int, alpha: int, beta: int) -> int:
        return self.searcher.search_root(depth, mode, alpha, beta)

    def trace_root(self, value: int) -> int:
        return trace_root(self.searcher, value)

    def perft_root(self, depth: int) -> int:
        return self.perft(self.root, depth)

    def perft(self, node: NativeNode, depth: int) -> int:
        early = node.board.perft_leaves()
        if early is not None:
            return whole(early, "perft_leaves")
        if depth == 1:
            count = 0
            for _ in node.board.legal_moves():
                count += 1
            return count
        if self.searcher.progress.is_called_off() or node.ply >= MAX_PLY:
            return 0
        node.list_moves(LEGAL)
        leaves = 0
        for index in range(node.count):
            node.move = node.move_at(index)
            leaves += self.perft(node.play_on_copy(), depth - 1)
            node.ascend()
        return leaves

    # For playing the compiled game move by move

    def observe(self, question: int) -> int:
        """What the root's board says, as a value. The outcome of a running game is INFINITY."""
        node = self.root
        result = node.result()
        if question == OUTCOME:
            return node.scale.INFINITY if result is None else whole(result, "outcome")
        if question == EVALUATION:
            return node.evaluate()
        if question == IS_FORCING:
            return int(node.is_forcing())
        if self.traits.has_bounds:
            lowest, highest = node.value_bounds(0)
            return lowest if question == LOWEST else highest
        return 0

    def list_root_moves(self, kind: int) -> int:
        self.root.list_moves(kind)
        return self.root.count

    def play_at_root(self, move: int) -> int:
        self.root.board.play(move)
        return 0


ENTRIES: tuple[Callable[..., int], ...] = (
    *(EntryPoints.prepare_root, EntryPoints.search_root, EntryPoints.trace_root, EntryPoints.perft_root),
    *(EntryPoints.observe, EntryPoints.list_root_moves, EntryPoints.play_at_root),
)
