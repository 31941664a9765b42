"""A kernel: one worker's searcher for one game, as the code that deepens and solves sees it."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from parsearch.search.constants import EXACT_DEPTH, NOWHERE, SOLVING
from parsearch.search.query import Query
from parsearch.search.score import Scale
from parsearch.search.sharing import control
from parsearch.search.sharing.bounds import MASK_48, MASK_62, bucket_count, job_tag

NO_LIMIT = 1 << 62


class WorkerContext(NamedTuple):
    """Where a worker sits: its words of shared memory, and its share of the table."""

    control: memoryview
    bounds: memoryview
    worker: int
    table_bytes: int
    has_peers: bool = False
    """Whether workers on other hosts search the same jobs."""
    pool_size: int = 1


class Probe(NamedTuple):
    value: int
    move: int | None
    """The root move that reached `value`, unless it failed low or came from another worker."""
    replies: list[Any]
    in_order: bool
    """Whether the moves were searched as given, so that no earlier one is as good."""


class Stopped(Exception):
    """The engine has called the job off, or its nodes are spent."""


class TooDeep(Exception):
    """A line has reached `MAX_PLY`."""


class Kernel(ABC):
    POLL_NODES: int
    CHEAP_NODES: int
    """Nodes that take a few milliseconds."""

    scale: Scale
    repeats: bool
    searcher: Any
    """A `Searcher`, or the fields of a compiled one."""
    root: Any
    mover: int

    def __init__(self, context: WorkerContext) -> None:
        self.context = context
        self.shared_buckets = bucket_count(len(context.bounds))

    @abstractmethod
    def usual_split_nodes(self) -> int:
        """The size from which a subtree is split."""

    @abstractmethod
    def load_root(self, position: Any, moves: Sequence[Any], seed: int) -> None:
        """Set the root and all its moves, and forget the killers and the history."""

    @abstractmethod
    def set_tick(self, tick: Callable[[], None]) -> None:
        """Have `tick` called at every poll."""

    @abstractmethod
    def forget(self) -> None:
        """Empty the table."""

    @abstractmethod
    def _search_root(self, depth: int, alpha: int, beta: int) -> int: ...

    @abstractmethod
    def _trace_root(self, value: int) -> int: ...

    @abstractmethod
    def _choose_root_moves(self, moves: Sequence[int]) -> None: ...

    @abstractmethod
    def _current_root_move(self) -> int: ...

    @abstractmethod
    def _root_line(self) -> tuple[int, list[Any]] | None:
        """The root's expected line, as its first move's index and the replies."""

    @abstractmethod
    def _current_replies(self, plies: int) -> list[Any]:
        """The current moves of the nodes from ply 1 to before `plies`."""

    def portable(self, move: int, replies: list[Any]) -> tuple[Any, ...]:
        """The replies to a root move, in a form that holds none of the game's own classes."""
        return tuple(replies)

    def begin(self, job: int, position: Any, moves: Sequence[Any], query: Query) -> None:
        searcher, method = self.searcher, query.method
        self.mover = query.mover
        searcher.job = job
        searcher.salt = _digest(job)[0]
        searcher.nodes = searcher.evaluations = 0
        searcher.node_limit = query.nodes or NO_LIMIT
        searcher.split_nodes = self.usual_split_nodes() if method.split_nodes is None else method.split_nodes
        searcher.poll_nodes = max(self.POLL_NODES, searcher.split_nodes)
        searcher.export_nodes = self.CHEAP_NODES // 50 if self.context.has_peers else 0
        searcher.table_plies = method.table_plies if self.has_table() else 0
        searcher.use_symmetry = method.symmetry
        searcher.use_null_windows = method.deepening
        searcher.ordering = method.ordering
        searcher.table.age += 1
        searcher.shared.bucket_mask = self.shared_buckets - 1
        searcher.shared.worker = self.context.worker
        searcher.shared.job_tag = job_tag(job)
        for word in (
            control.NODES,
            control.EVALUATIONS,
            control.CUTS,
            control.ADOPTED,
            control.ROOT_MOVE,
            control.REPLY,
            control.DEPTH,
        ):
            self.context.control[word] = 0
        self.context.control[control.COUNTED_JOB] = job
        self.load_root(position, moves, query.seed)

    def has_table(self) -> bool:
        return self.context.table_bytes > 0

    @property
    def nodes(self) -> int:
        return int(getattr(self.searcher, "nodes", 0))

    @property
    def saw_draw(self) -> bool:
        """Whether any drawn game went into the table's values. If not, no draw can have been proved."""
        return bool(self.searcher.shared.saw_draw)

    def limit_nodes(self, limit: int) -> int:
        """Lower the node limit, and return the old one."""
        old: int = self.searcher.node_limit
        self.searcher.node_limit = min(old, limit)
        return old

    def probe(self, moves: Sequence[int], depth: int, mode: int, alpha: int, beta: int) -> Probe:
        """Search these root moves, in this order, within a window."""
        self._start(moves, mode)
        self.context.control[control.DEPTH] = 0 if depth == SOLVING else depth
        value = self._search_root(depth, alpha, beta)
        self._report_counts()
        if self.searcher.too_deep:
            raise TooDeep
        if self.searcher.unwind_to != NOWHERE:
            raise Stopped
        in_order = not self.root.shared
        if self.root.best != 0 and value >= beta:
            return Probe(value, self._current_root_move(), [], in_order)
        line = self._root_line() if alpha < value < beta else None
        return Probe(value, *line, in_order) if line else Probe(value, None, [], False)

    def trace(self, move: int, value: int, nodes: int) -> list[Any]:
        """The replies of a perfect game after the solved `move`, as far as `nodes` more nodes find them."""
        self._start([move], EXACT_DEPTH)
        limit = self.limit_nodes(self.nodes + nodes)
        self.searcher.next_poll = 0
        plies = self._trace_root(value)
        self.searcher.node_limit = limit
        self._report_counts()
        return self._current_replies(plies)

    def _start(self, moves: Sequence[int], mode: int) -> None:
        searcher = self.searcher
        self._choose_root_moves(moves)
        # The root's value depends on which moves are searched, but the values below it do not.
        self.root.key_a, self.root.key_b = _digest((searcher.job, sorted(moves)))
        searcher.mode = mode
        searcher.unwind_to = NOWHERE
        searcher.postponed = searcher.too_deep = False

    def _report_counts(self) -> None:
        self.context.control[control.NODES] = self.searcher.nodes
        self.context.control[control.EVALUATIONS] = self.searcher.evaluations


def keys_of(data: bytes) -> tuple[int, int]:
    """The two shared keys for whatever `data` identifies."""
    bits = int.from_bytes(hashlib.blake2b(data, digest_size=16).digest(), "little")
    return bits & MASK_62, bits >> 64 & MASK_48


def _digest(facts: object) -> tuple[int, int]:
    return keys_of(repr(facts).encode())
