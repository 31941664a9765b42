"""A kernel: one worker's searcher for one game, as the code that deepens and solves sees it."""

from __future__ import annotations

import contextlib
import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from parsearch.board.protocol import Board
from parsearch.network.weights import Network
from parsearch.search.booking import BookLink
from parsearch.search.constants import EXACT_DEPTH, SOLVING
from parsearch.search.entry import LOWER, MAX_WORK, PROVING
from parsearch.search.graph_history import may_end_at_first_cycle
from parsearch.search.probing.table_file import MappedTable, TableHandle
from parsearch.search.probing.tokens import Spelling
from parsearch.search.progress import NOWHERE, TOO_DEEP
from parsearch.search.query import Query, Report
from parsearch.search.sharing import control
from parsearch.search.sharing.context import WorkerContext
from parsearch.search.sharing.seal import keys_of
from parsearch.search.solving.searcher import SolvingSearcher

STACK_BYTES = (16 if sys.platform == "win32" else 64) << 20  # Windows commits it all; others, what is touched
"""The stack of a thread that runs a kernel. It has room for a line of `MAX_PLY`."""

Address: TypeAlias = bytes | tuple[int, ...]
"""A plain position's key in a book, or the compiled moves that lead to a position from the root."""

_Algorithm = TypeVar("_Algorithm")

_SELECTIVE_FINENESS = 3  # such a search is shared more finely: its tree is narrow, and its nodes are dear
_WORKERS_FOR_HOSTS = 13  # what the other hosts count for, in the choice of what to send
_BOOKED_SIZE = 4  # of a subtree that is worth a row in a book, in cheap searches
_BOOKED_SIZE_FOR_A_HOST = 64  # whose questions cross a network


class RootResult(NamedTuple):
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


class Paused(Exception):
    """See `Query.pause_after`."""


class Kernel(ABC):
    """Outside it, a root move is known by its place in the job's list, so that equal moves stay apart."""

    POLL_NODES: int
    CHEAP_NODES: int
    """Nodes that take a few milliseconds."""
    STREAM_NODES: int
    """For each worker, the size from which a subtree is sent. So there is as much to read in any pool."""
    IS_SAME_MOVE: Callable[[Any, Any], bool]

    name_of_inputs = ""
    """It is the same wherever a learned order reads the same bits from a position."""

    def __init__(self, searcher: SolvingSearcher[Any], context: WorkerContext) -> None:
        self.searcher, self.context = searcher, context
        self.traits, self.scale, self.progress = searcher.traits, searcher.scale, searcher.progress
        self.book: BookLink | None = None
        self.tell: Callable[[Report], None] | None = None
        """Sends a report from within a search, if anybody is waiting for those."""
        self._moves: Sequence[Any] = ()
        self._algorithms: dict[type, Any] = {}
        self._settings: object = "", None, False
        self._was_selective = False
        self._tablebase: TableHandle | None = None
        self._network: Network | None = None
        self.forget()

    def begin(
        self, job: int, position: Any, moves: Sequence[Any], query: Query, book: BookLink | None
    ) -> None:
        searcher, method = self.searcher, query.method
        self._begin_sharing(job, query)
        searcher.table_plies = method.table_plies if self.has_table() else 0
        # A network's score for a position is not quite that for its image.
        use_symmetry = method.symmetry and (query.network is None or query.solve)
        searcher.symmetry_plies = self.traits.symmetry_plies if use_symmetry else 0
        searcher.use_null_windows, self.progress.is_alone = method.deepening, query.task is not None
        searcher.ordering.method = method.ordering
        searcher.lookahead.turn_off()
        searcher.lookahead.spent = 0
        if query.network != self._network:
            self._load_network(query.network)
        is_proving = query.solve and query.task is None
        searcher.paths.ends_at_first_cycle = is_proving and may_end_at_first_cycle(self.traits)
        if query.tablebase != self._tablebase:
            self._tablebase = None
            self._load_tablebase(query.tablebase and MappedTable.of(query.tablebase), position)
            self._tablebase = query.tablebase
        settings = query.settings, query.tablebase, searcher.paths.ends_at_first_cycle
        if (query.network, settings) != (self._network, self._settings):
            self._network, self._settings = query.network, settings
            self.forget()
        searcher.table.begin(self.context.table.may_double if query.solve else None)
        self._moves = moves
        if not (query.selective and self._was_selective):  # in a game, the last move's history still helps
            searcher.ordering.clear_history(query.seed)
        self._was_selective = query.selective
        self._load_root(position, query.seed)
        searcher.root.mover = query.mover
        searcher.root.leads_to_book = book is not None and book.has_root
        self.book, size = book, _BOOKED_SIZE_FOR_A_HOST if self.context.has_peers else _BOOKED_SIZE
        searcher.booking.begin(book, size * (method.cheap_nodes or self.CHEAP_NODES))

    def _begin_sharing(self, job: int, query: Query) -> None:
        splitter, split_nodes = self.searcher.splitter, query.method.split_nodes
        fineness = _SELECTIVE_FINENESS if query.selective else 1
        if split_nodes is None:
            split_nodes = self._usual_split_nodes() // fineness
        self.progress.begin(job, query.nodes, poll_nodes=max(self.POLL_NODES // fineness, split_nodes))
        splitter.begin(job, split_nodes, self.CHEAP_NODES // 50 if self.context.has_peers else 0)
        workers = self.context.pool_size + _WORKERS_FOR_HOSTS * self.context.has_peers
        sent_nodes = self.STREAM_NODES * workers // fineness
        self.searcher.table.stream.begin(splitter.salt, sent_nodes if split_nodes > 0 else 0)
        self.searcher.order.begin(listeners=workers - 1)

    def has_table(self) -> bool:
        return self.context.table.bytes > 0

    def forget(self) -> None:
        """Empty the table, and drop all else that was learned about the game."""
        self.searcher.table.empty(self.context.table.bytes)
        self.searcher.selection.margins.forget()
        self.searcher.order.forget()
        self.progress.saw_draw = self._was_selective = False

    @property
    def nodes(self) -> int:
        return self.progress.nodes

    @property
    def moves(self) -> range:
        return range(len(self._moves))

    def instance_of(self, algorithm: type[_Algorithm]) -> _Algorithm:
        """This kernel's own one of a `RootAlgorithm`, which lasts from job to job."""
        if algorithm not in self._algorithms:
            self._algorithms[algorithm] = self._instantiate(algorithm)
        return self._algorithms[algorithm]  # type: ignore[no-any-return]

    def run(self, entry_point: Callable[..., int], *arguments: int, moves: Sequence[int] = ()) -> int:
        """Call a method of the searcher or of the job's algorithm, with these root moves or else with all."""
        self._choose(moves or self.moves)
        self.progress.unwind_to = NOWHERE
        result = self._enter(entry_point, *arguments)
        self.progress.report_counts()
        if self.progress.unwind_to != NOWHERE:
            raise TooDeep if self.progress.unwind_to == TOO_DEEP else Stopped
        return result

    @contextlib.contextmanager
    def trying_for(self, nodes: int) -> Iterator[int]:
        """Leave the block once it has taken so many nodes, or its round is over. Gives the job's limit."""
        usual = self.progress.node_limit
        self.progress.node_limit = min(usual, self.nodes + nodes)
        try:
            yield usual
        except Stopped:
            if self.nodes >= usual or self.progress.is_called_off():
                raise
        finally:
            self.progress.node_limit = usual

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """Within the block, this worker neither hears of the others nor tells them anything."""
        usual, self.progress.is_alone = self.progress.is_alone, True
        try:
            yield
        finally:
            self.progress.is_alone = usual

    def search_root(self, moves: Sequence[int], depth: int, mode: int, alpha: int, beta: int) -> RootResult:
        """Search these root moves, in this order, within a window."""
        self.context.control[control.DEPTH] = 0 if depth == SOLVING else depth
        value = self.run(self.searcher.search_root, depth, mode, alpha, beta, moves=moves)
        book = self.book if depth == SOLVING and mode == EXACT_DEPTH else None
        is_cutoff = value >= beta and self.searcher.root.best != 0
        pv = self._current_moves(1) if is_cutoff else self._root_pv() if alpha < value < beta else []
        if not pv:
            if book and value <= alpha and not self.searcher.root.is_chance:
                book.tell_of_root(list(moves), -self.scale.INFINITY, value)
            return RootResult(value, None, [], False)
        move = self.place_of(pv[0], moves)
        if book:
            book.tell_of_root([move], value, self.scale.INFINITY)
        return RootResult(value, move, pv[1:], in_order=not self.searcher.root.shared)

    def agreed_guess(self, moves: Sequence[int], value: int | None = None) -> int | None:
        """The first value that any worker has offered for these moves, so that all try the same windows."""
        if not self.context.bounds:
            return value
        root, bounds = self.searcher.root, self.searcher.splitter.bounds
        root.key_a, root.key_b = keys_of(repr((self.progress.job, sorted(moves), "guess")).encode())
        root.depth_mode, root.best = PROVING, 0
        bounds.find(root)
        if bounds.bound == 0 and value is not None:
            bounds.publish(root, value, LOWER, 1 << MAX_WORK, saw_draw=False, is_for_hosts=False)
            return value
        return bounds.value if bounds.bound != 0 else None

    def trace(self, move: int, value: int, nodes: int) -> list[Any]:
        """The replies of a perfect game after the solved `move`, as far as `nodes` more nodes find them."""
        self._choose([move])
        self.searcher.lookahead.turn_off()  # it would take most of the nodes
        with self.trying_for(nodes):
            plies = self._enter(self.searcher.trace_root, value)
        self.progress.report_counts()
        return self._current_moves(plies)[1:]

    def place_of(self, root_move: Any, places: Iterable[int]) -> int:
        return next(place for place in places if self.IS_SAME_MOVE(self._moves[place], root_move))

    def moves_left(self) -> list[int]:
        """Those that the search under way has yet to finish at the root."""
        root = self.searcher.root
        return [self.place_of(move, self.moves) for move in self._root_moves(root.searched, root.count)]

    def portable(self, move: int, replies: list[Any]) -> tuple[Any, ...]:
        """The replies to a root move, in a form that holds none of the game's own classes."""
        return tuple(replies)

    def _current_moves(self, plies: int) -> list[Any]:
        return [node.move for node in self.nodes_on_path(plies)]

    def _choose(self, moves: Sequence[int]) -> None:
        self._set_root_moves([self._moves[index] for index in moves])
        root = self.searcher.root
        root.count = len(moves)
        # The root's value depends on which moves are searched, but the values below it do not.
        root.key_a, root.key_b = _keys_of_root(self.progress.job, frozenset(moves))

    # What a backend adds

    def _instantiate(self, algorithm: Callable[..., Any]) -> Any:
        return algorithm(self.searcher)

    @abstractmethod
    def _enter(self, entry_point: Callable[..., int], *arguments: int) -> int: ...

    @abstractmethod
    def addresses(self, plies: list[int], key_of: Callable[[Board], bytes]) -> list[Address]:
        """For a book, of some nodes on the path. The last is the one that the search is at."""

    @abstractmethod
    def _usual_split_nodes(self) -> int:
        """The size from which a subtree is split."""

    @abstractmethod
    def _load_network(self, network: Network | None) -> None: ...

    @abstractmethod
    def _load_tablebase(self, table: MappedTable | None, position: Any) -> None: ...

    @abstractmethod
    def begin_listing(self, spelling: Spelling) -> None:
        """Give the searcher's prober its keys, for a new tablebase from the job's position."""

    @abstractmethod
    def _load_root(self, position: Any, seed: int) -> None:
        """Set the root and the game's history, and forget the killer moves."""

    @abstractmethod
    def _set_root_moves(self, moves: list[Any]) -> None: ...

    @abstractmethod
    def _root_moves(self, start: int, end: int) -> list[Any]:
        """In the order that the search has left them in."""

    @abstractmethod
    def _root_pv(self) -> list[Any]: ...

    @abstractmethod
    def nodes_on_path(self, plies: int) -> Sequence[Any]:
        """The first so many, from the root."""


@functools.lru_cache(maxsize=1)  # a solve tests the same moves many times
def _keys_of_root(job: int, moves: frozenset[int]) -> tuple[int, int]:
    return keys_of(repr((job, sorted(moves))).encode())
