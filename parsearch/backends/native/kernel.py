"""The kernel that runs a compiled program."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

from parsearch.backends.native.program import (
    CHILD_HEADER_WORDS,
    ENTRY_ARGUMENTS,
    FAULT,
    MAX_HISTORY,
    MAX_MOVES,
    MOVE_WORDS,
    STACK_MOVES,
    LoadedCode,
    Program,
)
from parsearch.compiler.layout import WORD
from parsearch.compiler.memory import Region, address_of, view_type
from parsearch.search.alphabeta import HISTORY_WORDS
from parsearch.search.constants import MAX_PLY, QUIET_PLIES
from parsearch.search.kernel import Kernel, WorkerContext
from parsearch.search.score import Scale
from parsearch.search.sharing.bounds import BUCKET_WORDS, CLAIM_WORDS

_FIRST_TABLE_BYTES = 2 << 20
_NOTICE_WORK = 4  # the bit length of the smallest subtree that gets a notice
_BLANK_HISTORY = bytes(HISTORY_WORDS * WORD)


class Fault(Exception):
    """Compiled code raised at the end of a line from the root. The arguments are its moves."""


class NativeKernel(Kernel):
    """Its positions are packed boards: the game's history, oldest first, and then the root."""

    POLL_NODES = 256
    CHEAP_NODES = 50_000

    def __init__(self, program: Program, context: WorkerContext) -> None:
        super().__init__(context)
        self.program, self.scale, self.repeats = program, Scale(program.scored), program.repeats
        self._code = LoadedCode(program)
        self._entry = functools.cache(self._code.entry)
        self._state = Region(program.searcher.size)
        self._nodes = Region((MAX_HISTORY + MAX_PLY + QUIET_PLIES + 2) * program.node.size)
        self._stack = Region(STACK_MOVES * MOVE_WORDS * WORD)
        self._history = Region(len(_BLANK_HISTORY))
        self._children = Region(MAX_MOVES * (CHILD_HEADER_WORDS + program.key_words) * WORD)
        self._node_view = view_type(program.node)
        self.stack = self._stack.bytes.cast("q")

        self.searcher = view_type(program.searcher)(self._state.bytes)
        self.searcher.control = address_of(context.control)
        self.searcher.history = self._history.address
        self.searcher.root_address = self._nodes.address + MAX_HISTORY * program.node.size
        self.searcher.shared.words = address_of(context.bounds) if len(context.bounds) else 0
        self.searcher.table.children = self._children.address
        spare = context.bounds[CLAIM_WORDS + self.shared_buckets * BUCKET_WORDS :]
        spare = spare if context.pool_size > 1 else spare[:0]  # notices never reach other hosts
        self.searcher.table.notices.words = address_of(spare) if len(spare) else 0
        self.searcher.table.notices.count = len(spare) // (program.key_words + 1)
        self.root = self._node(0)
        self.root.moves = self._stack.address
        self.forget()

    def usual_split_nodes(self) -> int:
        """Sharing a node costs several nodes' time, so split only as finely as the workers need."""
        return max(64, 768 // max(2, self.context.pool_size))

    def call(self, name: str, *arguments: int) -> int:
        """Run one of the program's entries."""
        padding = (0,) * (ENTRY_ARGUMENTS - len(arguments))
        result = self._entry(name)(self._state.address, *arguments, *padding)
        if result == FAULT:
            raise Fault(*self._moves_to_fault())
        return result

    def forget(self) -> None:
        bucket_bytes = self.program.bucket_words * WORD
        most = min(max(1, self.context.table_bytes // bucket_bytes), 1 << 31)
        doublings = max(0, (most * bucket_bytes // _FIRST_TABLE_BYTES).bit_length() - 1)
        table = self.searcher.table
        table.buckets = table.undivided = most >> doublings
        table.most_buckets, table.losses = table.buckets << doublings, 0
        self._table = Region(most * bucket_bytes, huge_pages=True)
        table.entries = self._table.address
        self.searcher.shared.saw_draw = False

    def set_tick(self, tick: Callable[[], None]) -> None:
        self._tick = ctypes.CFUNCTYPE(None)(tick)
        self.searcher.tick_address = ctypes.cast(self._tick, ctypes.c_void_p).value

    def load_root(self, position: Sequence[bytes], moves: Sequence[int], seed: int) -> None:
        self._moves = moves
        self.searcher.table.notices.least_work = _NOTICE_WORK if self.searcher.split_nodes else 0
        self._history.bytes[:] = _BLANK_HISTORY
        self._history.bytes.cast("q")[0] = seed & 0xFFFF
        for ply, board in enumerate(position, start=1 - len(position)):
            self.board_bytes(ply)[:] = board
        self.call("prepare_root", len(position) - 1)

    def board_bytes(self, ply: int) -> memoryview:
        offset = self.program.node.fields["board"][0]
        return self._node(ply).bytes[offset : offset + self.program.board_size]  # type: ignore[no-any-return]

    def _node(self, ply: int) -> Any:
        size = self.program.node.size
        return self._node_view(self._nodes.bytes[(MAX_HISTORY + ply) * size :][:size])

    def _search_root(self, depth: int, alpha: int, beta: int) -> int:
        return self.call("search_root", depth, alpha, beta)

    def _trace_root(self, value: int) -> int:
        return self.call("trace_root", value)

    def _choose_root_moves(self, moves: Sequence[int]) -> None:
        for place, index in enumerate(moves):
            self.stack[place * MOVE_WORDS] = self._moves[index]
            self.stack[place * MOVE_WORDS + 1] = -place
        self.root.count = len(moves)

    def _current_root_move(self) -> int:
        return self._moves.index(self.root.move)

    def _root_line(self) -> tuple[int, list[Any]] | None:
        offset = self.program.node.fields["line"][0]
        line = self.root.bytes[offset : offset + self.root.line_length * WORD].cast("q").tolist()
        return (self._moves.index(line[0]), line[1:]) if line else None

    def _current_replies(self, plies: int) -> list[Any]:
        return [self._node(ply).move for ply in range(1, plies)]

    def _moves_to_fault(self) -> list[int]:
        moves: list[int] = []
        while (node := self._node(len(moves))).has_descended:
            node.has_descended = False
            moves.append(node.move)
        return moves
