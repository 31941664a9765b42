"""The kernel that runs a compiled program."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable

from parsearch.backends.native.entry_points import EntryPoints
from parsearch.backends.native.node import EVENT_WORDS, MOVE_WORDS, NativeNode
from parsearch.backends.native.program import Position, Program
from parsearch.board.protocol import Board
from parsearch.compiler.machine_code import ENTRY_ARGUMENTS, FAULT, LEAST_RESULT, LoadedCode
from parsearch.compiler.memory import WORD, address_of
from parsearch.compiler.stops import Stop, reason_of
from parsearch.compiler.structs import memory_of
from parsearch.network.weights import Network, blank_network
from parsearch.search.chance.expectation import WEIGHT
from parsearch.search.constants import EVENTS, LEGAL
from parsearch.search.kernel import STACK_BYTES, Address, Kernel, WorkerContext
from parsearch.search.ordering import HISTORY_WORDS

SEARCH_STACK_BYTES = STACK_BYTES - (2 << 20)  # the rest is for Python's frames, and for the last calls
_ANY_THREADS_STACK_BYTES = 256 << 10
_SEARCHES = EntryPoints.search_root, EntryPoints.trace_root, EntryPoints.perft_root, EntryPoints.play_game


class Fault(Exception):
    """Compiled code stopped at the end of a line from the root. The arguments are the status and moves."""

    @property
    def status(self) -> int:
        return int(self.args[0])

    @property
    def reason(self) -> Stop:
        return reason_of(self.status)

    @property
    def moves(self) -> tuple[int, ...]:
        return self.args[1:]


class NativeKernel(Kernel):
    POLL_NODES = 256
    CHEAP_NODES = 50_000

    def __init__(self, program: Program, context: WorkerContext) -> None:
        self._state = EntryPoints(program.traits, program.sizes, context)
        self._address = address_of(memory_of(self._state))
        self._program, self._code = program, LoadedCode(program.code)
        self._entry = functools.cache(self._code.entry)
        super().__init__(self._state.searcher, context)
        self.self_play = self._state.self_play
        self._path: list[NativeNode] = []
        self.forget()

    def call(self, entry: Callable[..., int], *arguments: int) -> int:
        """Run the machine code of one of the `ENTRIES`. A search needs a thread with `STACK_BYTES`."""
        stack_bytes = SEARCH_STACK_BYTES if entry in _SEARCHES else _ANY_THREADS_STACK_BYTES
        padding = (0,) * (ENTRY_ARGUMENTS - len(arguments))
        result = self._entry(entry.__name__)(stack_bytes, self._address, *arguments, *padding)
        if result < LEAST_RESULT:
            raise Fault(result - FAULT, *self._moves_to_fault())
        return result

    def load(self, position: Position) -> None:
        self.call(EntryPoints.load_settings, _address_of_bytes(position.settings))
        for ply, board in enumerate(position.boards, start=1 - len(position.boards)):
            self.call(EntryPoints.load_board, ply, _address_of_bytes(board))

    def list_moves(self, kind: int) -> list[int]:
        """What the compiled game offers in the root's board."""
        count = self.call(EntryPoints.list_root_moves, kind)
        return self._state.root.moves[: count * MOVE_WORDS : MOVE_WORDS].tolist()  # type: ignore[index,attr-defined,no-any-return]

    def list_events(self) -> list[tuple[int, float]]:
        """Those in the root's board, with their weights."""
        root, count = self._state.root, self.call(EntryPoints.list_root_moves, EVENTS)
        return [(root.moves[row * EVENT_WORDS], root.number(row, WEIGHT)) for row in range(count)]

    def list_options(self) -> list[int]:
        return [event for event, _ in self.list_events()] or self.list_moves(LEGAL)

    def written_root(self) -> bytes:
        return bytes(self._code.stream[: self.call(EntryPoints.write_root)])

    def root_inputs(self, names: str) -> list[tuple[int, int]]:
        """What the compiled network reads in the root's board. Any weights are dropped."""
        self._state.network.load(blank_network(names))
        self.call(EntryPoints.evaluate_root)
        return self._state.network.last_pairs()

    def addresses(self, plies: list[int], key_of: Callable[[Board], bytes]) -> list[Address]:
        path = tuple(self._current_moves(plies[-1]))
        return [path[:ply] for ply in plies]

    def nodes_on_path(self, plies: int) -> list[NativeNode]:
        self._path += map(self._state.node_at, range(len(self._path), plies))
        return self._path[:plies]

    def _usual_split_nodes(self) -> int:
        """Sharing a node costs several nodes' time, so split only as finely as the workers need."""
        return max(64, 768 // max(2, self.context.pool_size))

    def _empty_table(self) -> None:
        self._state.table.empty(self.context.table_bytes)

    def _clear_history(self, seed: int) -> None:
        history = self.searcher.ordering.history = memoryview(bytearray(WORD * HISTORY_WORDS)).cast("q")
        history[0] = seed & 0xFFFF

    def _load_network(self, network: Network | None) -> None:
        if network is not None:  # a program either always has one, or never
            self._state.network.load(network)

    def _play_game(self) -> None:
        self.call(EntryPoints.play_game)

    def _load_root(self, position: Position, seed: int) -> None:
        splitter = self.searcher.splitter
        self._state.table.begin(splitter.salt, self.context, shares_everything=splitter.split_nodes == 0)
        self.load(position)
        self.call(EntryPoints.prepare_root, len(position.boards) - 1)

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

    def _moves_to_fault(self) -> list[int]:
        moves: list[int] = []
        while (node := self._state.node_at(len(moves))).has_descended:
            node.has_descended = False
            moves.append(node.move)
        return moves


def _address_of_bytes(data: bytes) -> int:
    return ctypes.cast(data, ctypes.c_void_p).value or 0  # type: ignore[arg-type]
