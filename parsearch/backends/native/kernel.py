"""The kernel that runs a compiled program."""

from __future__ import annotations

import ctypes
import functools
import random
from collections.abc import Callable, Iterator, Sequence

from parsearch.backends.native.entry_points import OUTCOME, EntryPoints
from parsearch.backends.native.node import MOVE_WORDS
from parsearch.backends.native.program import Program
from parsearch.compiler.layout import WORD
from parsearch.compiler.machine_code import ENTRY_ARGUMENTS, FAULT, LoadedCode
from parsearch.compiler.memory import address_of
from parsearch.compiler.structs import memory_of
from parsearch.search.constants import LEGAL
from parsearch.search.kernel import Kernel, WorkerContext
from parsearch.search.ordering import HISTORY_WORDS
from parsearch.search.settings import Attributes


class Fault(Exception):
    """Compiled code raised at the end of a line from the root. The arguments are its moves."""


class NativeKernel(Kernel):
    """Its positions are packed boards: the game's history, oldest first, and then the root."""

    POLL_NODES = 256
    CHEAP_NODES = 50_000

    def __init__(self, program: Program, context: WorkerContext) -> None:
        self._state = EntryPoints(program.traits, program.sizes, context)
        self._address = address_of(memory_of(self._state))
        self._entry = functools.cache(LoadedCode(program.code).entry)
        self._unkeyed_fields = program.unkeyed_fields
        super().__init__(self._state.searcher, context)
        self.forget()

    def call(self, entry: Callable[..., int], *arguments: int) -> int:
        """Run the machine code of one of the `ENTRIES`."""
        padding = (0,) * (ENTRY_ARGUMENTS - len(arguments))
        result = self._entry(entry.__name__)(self._address, *arguments, *padding)
        if result == FAULT:
            raise Fault(*self._moves_to_fault())
        return result

    def board_bytes(self, ply: int) -> memoryview:
        return memory_of(self._state.node_at(ply), "board")

    def list_moves(self, kind: int) -> list[int]:
        """What the compiled game offers in the root's board."""
        count = self.call(EntryPoints.list_root_moves, kind)
        return [self._state.root.move_at(index) for index in range(count)]

    def set_tick(self, tick: Callable[[], None]) -> None:
        self._tick = ctypes.CFUNCTYPE(None)(tick)
        self._state.pacer.callback = ctypes.cast(self._tick, ctypes.c_void_p).value or 0

    def _usual_split_nodes(self) -> int:
        """Sharing a node costs several nodes' time, so split only as finely as the workers need."""
        return max(64, 768 // max(2, self.context.pool_size))

    def _empty_table(self) -> None:
        self._state.table.empty(self.context.table_bytes)

    def _random_game(self, position: Sequence[bytes], rng: random.Random) -> Iterator[Attributes]:
        board = self.board_bytes(0)
        board[:] = position[-1]
        while True:
            yield {name: bytes(board[span]) for name, span in self._unkeyed_fields.items()}
            if self.call(EntryPoints.observe, OUTCOME) != self.scale.INFINITY:
                return
            self.call(EntryPoints.play_at_root, rng.choice(self.list_moves(LEGAL)))

    def _load_root(self, position: Sequence[bytes], seed: int) -> None:
        splitter = self.searcher.splitter
        self._state.table.begin(splitter.salt, shares_everything=splitter.split_nodes == 0)
        history = self.searcher.ordering.history = memoryview(bytearray(WORD * HISTORY_WORDS)).cast("q")
        history[0] = seed & 0xFFFF
        for ply, board in enumerate(position, start=1 - len(position)):
            self.board_bytes(ply)[:] = board
        self.call(EntryPoints.prepare_root, len(position) - 1)

    def _set_root_moves(self, moves: list[int]) -> None:
        stack = self._state.root.moves
        for place, move in enumerate(moves):
            stack[place * MOVE_WORDS], stack[place * MOVE_WORDS + 1] = move, -place

    def _is_same_move(self, first: int, second: int) -> bool:
        return first == second

    def _search_root(self, depth: int, mode: int, alpha: int, beta: int) -> int:
        return self.call(EntryPoints.search_root, depth, mode, alpha, beta)

    def _trace_root(self, value: int) -> int:
        return self.call(EntryPoints.trace_root, value)

    def _root_pv(self) -> list[int]:
        pv = self._state.root.pv
        return [pv[index] for index in range(self._state.root.pv_length)]

    def _current_moves(self, plies: int) -> list[int]:
        return [self._state.node_at(ply).move for ply in range(plies)]

    def _moves_to_fault(self) -> list[int]:
        moves: list[int] = []
        while (node := self._state.node_at(len(moves))).has_descended:
            node.has_descended = False
            moves.append(node.move)
        return moves
