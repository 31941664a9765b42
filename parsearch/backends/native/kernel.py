"""The kernel that runs a compiled program."""

from __future__ import annotations

import ctypes
import functools
import operator
from collections.abc import Callable
from typing import Any

from parsearch.backends.native.entry_points import EntryPoints
from parsearch.backends.native.node import NativeNode
from parsearch.backends.native.program import Position, Program
from parsearch.backends.native.stack import EVENT_WORDS, MOVE_WORDS
from parsearch.board.protocol import Board
from parsearch.compiler.machine_code import ENTRY_ARGUMENTS, FAULT, LEAST_RESULT, LoadedCode
from parsearch.compiler.memory import address_of
from parsearch.compiler.stops import Stop, reason_of
from parsearch.compiler.structs import memory_of, move_to_memory
from parsearch.network.weights import Network, blank_network
from parsearch.search.chance.expectation import WEIGHT
from parsearch.search.constants import EVENTS, LEGAL
from parsearch.search.driver import RootAlgorithm
from parsearch.search.kernel import STACK_BYTES, Address, Kernel
from parsearch.search.probing.table_file import MappedTable
from parsearch.search.probing.tokens import Spelling
from parsearch.search.sharing.context import WorkerContext

SEARCH_STACK_BYTES = STACK_BYTES - (2 << 20)  # the rest is for Python's frames, and for the last calls
_ANY_THREADS_STACK_BYTES = 256 << 10
_NO_BOARDS_HASH = 0x5BD1_E995_C6A4_A793  # as unlikely as that two digests are equal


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
    STREAM_NODES = 8
    IS_SAME_MOVE = staticmethod(operator.eq)

    def __init__(self, program: Program, context: WorkerContext) -> None:
        self._state = EntryPoints(program.traits, program.sizes, context, RootAlgorithm)
        self._address = address_of(memory_of(self._state))
        self._code = LoadedCode(program.code)
        self._entry: Callable[[str], Any] = functools.cache(self._code.entry)
        super().__init__(self._state.searcher, context)
        self._path: list[NativeNode] = []
        self.name_of_inputs = program.key

    def call(self, entry: Callable[..., int], *arguments: int) -> int:
        """Run one of the `EntryPoints` that do not recurse. Any thread may."""
        return self._execute(entry.__name__, _ANY_THREADS_STACK_BYTES, *arguments)

    def perft(self, depth: int) -> int:
        """Like a search, it needs a thread with `STACK_BYTES`."""
        return self._execute(EntryPoints.perft_root.__name__, SEARCH_STACK_BYTES, depth)

    def load(self, position: Position) -> None:
        self._state.make_room(len(position.boards) - 1)
        self._path = []
        self.call(EntryPoints.load_settings, _address_of_bytes(position.settings))
        for ply, board in enumerate(position.boards, start=1 - len(position.boards)):
            self.call(EntryPoints.load_board, ply, _address_of_bytes(board))

    def list_moves(self, kind: int) -> list[int]:
        """What the compiled game offers in the root's board."""
        return list(map(self._state.root.move_at, range(self.call(EntryPoints.list_root_moves, kind))))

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

    def _instantiate(self, algorithm: Callable[..., Any]) -> Any:
        move_to_memory(instance := algorithm(self.searcher))
        return instance

    def _enter(self, entry_point: Any, *arguments: int) -> int:
        if entry_point.__self__ is not self.searcher:
            self._state.algorithm = entry_point.__self__
        return self._execute(entry_point.__qualname__, SEARCH_STACK_BYTES, *arguments)

    def _execute(self, name: str, stack_bytes: int, *arguments: int) -> int:
        if not (function := self._entry(name)):
            raise LookupError(f"{name} is not compiled: mark it as an entry_point, and ask for its algorithm")
        result = function(stack_bytes, self._address, *arguments, *[0] * (ENTRY_ARGUMENTS - len(arguments)))
        if result < LEAST_RESULT:
            raise Fault(result - FAULT, *self._moves_to_fault())
        return int(result)

    def _usual_split_nodes(self) -> int:
        """Sharing a node costs several nodes' time, so split only as finely as the workers need."""
        return max(64, 768 // max(2, self.context.pool_size))

    def _load_network(self, network: Network | None) -> None:
        if network is not None:  # a program either always has one, or never
            self._state.network.load(network)

    def _load_tablebase(self, table: MappedTable | None, position: Position) -> None:
        if table is not None:
            self.searcher.prober.open(table.records, table.contents())
        elif self.searcher.prober.is_open:
            self.searcher.prober.is_open = False

    def begin_listing(self, spelling: Spelling) -> None:
        """They are compiled in."""

    def _load_root(self, position: Position, seed: int) -> None:
        self.load(position)
        self.call(EntryPoints.prepare_root, len(position.boards) - 1)
        for place in position.unrepeatable:
            self._state.node_at(place + 1 - len(position.boards)).path_hash = _NO_BOARDS_HASH

    def _set_root_moves(self, moves: list[int]) -> None:
        stack = self._state.root.moves
        for place, move in enumerate(moves):
            stack[place * MOVE_WORDS], stack[place * MOVE_WORDS + 1] = move, -place

    def _root_moves(self, start: int, end: int) -> list[int]:
        return list(map(self._state.root.move_at, range(start, end)))

    def _root_pv(self) -> list[int]:
        root = self.searcher.root
        return list(root.pv[: root.pv_length])

    def _moves_to_fault(self) -> list[int]:
        moves: list[int] = []
        while (node := self._state.node_at(len(moves))).has_descended:
            node.has_descended = False
            moves.append(node.move)
        return moves


def _address_of_bytes(data: bytes) -> int:
    return ctypes.cast(data, ctypes.c_void_p).value or 0  # type: ignore[arg-type]
