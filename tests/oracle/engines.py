"""The ways to put a question: to one worker, to several in lockstep, to worker processes, or with a book."""

import contextlib
import tempfile
from pathlib import Path
from typing import NamedTuple

from parsearch import Engine
from parsearch.bench.lockstep import Answer, Lockstep
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.search.query import Method
from parsearch.search.sharing.node_types import CROWD

MODES = ("one", "lockstep", "processes", "book")
_TINY_MB = 0.002  # a few entries, so that they keep pushing each other out


class Setup(NamedTuple):
    mode: str
    workers: int = 1
    table_mb: float = 1
    table_plies: int | None = None
    split_nodes: int = 0
    turn_nodes: int = 1

    @property
    def as_hosts(self):
        return self.workers == 4

    @property
    def cheap_nodes(self):
        """So few that even these small solves look ahead or learn, and write to a book."""
        return None if self.split_nodes == 2 else self.turn_nodes


def random_setup(mode, chance):
    if mode == "processes":  # they are slow to start, so there are few kinds, and each serves many games
        return chance.choice((Setup(mode, 2, 1), Setup(mode, 3, 3 * _TINY_MB)))
    workers = 1 if mode in ("one", "book") else chance.choice((2, 2, 2, 3, 3, 4, 4, CROWD))
    return Setup(
        mode,
        workers,
        table_mb=workers * chance.choice((0, _TINY_MB, _TINY_MB, 0.25, 0.25, 0.25, 0.25, 0.25)),
        table_plies=chance.choice((None, None, None, None, None, 3)),
        split_nodes=chance.choice((0, 0, 2, 6)),
        turn_nodes=chance.choice((1, 3, 5, 8, 13)),
    )


class PublicEngine:
    def __init__(self, setup, compile=True):
        self._engine = Engine(setup.workers, setup.table_mb, table_plies=setup.table_plies, compile=compile)
        self.stop, self.close = self._engine.stop, self._engine.close

    def ask(self, board, question):
        options = dict(question.options)
        if question.kind == "stopped":  # a caller can stop a solve only by the clock
            options["time"] = options.pop("nodes") * 1e-5
        result = (self._engine.solve if question.is_solve else self._engine.search)(board, **options)
        return Answer((result, *result.lines[1:]), result.depth, result.bounds, nodes=result.nodes)


class LockstepEngine:
    def __init__(self, setup):
        table_bytes = int(setup.table_mb * 2**20)
        self._lockstep = Lockstep(
            setup.workers,
            table_bytes,
            shared_bytes=2**16,
            turn_nodes=setup.turn_nodes,
            as_hosts=setup.as_hosts,
        )
        self._method = Method(split_nodes=setup.split_nodes, cheap_nodes=setup.cheap_nodes)
        if setup.table_plies is not None:
            self._method = self._method._replace(table_plies=setup.table_plies)
        self.stop = self._lockstep.stop

    def ask(self, board, question):
        request = Request(solve=question.is_solve, method=self._method, **question.options)
        return self._lockstep.answer(board, request)


class BookEngine:
    """Has a book for each edition. Every other question meets empty tables, as after a crash."""

    def __init__(self, setup, folder):
        self._setup, self._folder, self._dispatchers, self._count = setup, Path(folder), {}, 0

    def ask(self, board, question):
        setup, self._count = self._setup, self._count + 1
        if self._count % 2 == 0:
            self.close()
        if question.edition not in self._dispatchers:
            book = self._folder / str(question.edition)
            self._dispatchers[question.edition] = Dispatcher(1, setup.table_mb, book=book)
            self._dispatchers[question.edition].book.keys_for(board, may_create=True)
        method = Method(cheap_nodes=setup.cheap_nodes)
        request = Request(solve=question.is_solve, method=method, **question.options)
        result = self._dispatchers[question.edition].start(board, request).result()
        return Answer((result, *result.lines[1:]), result.depth, result.bounds, nodes=result.nodes)

    def stop(self):
        for dispatcher in self._dispatchers.values():
            dispatcher.stop()

    def close(self):
        while self._dispatchers:
            self._dispatchers.popitem()[1].close()


class Engines(contextlib.ExitStack):
    """Gives each series a new engine, so that it can be replayed alone. Only worker processes are kept."""

    def __init__(self):
        super().__init__()
        self._kept = {}

    @contextlib.contextmanager
    def engine_for(self, setup):
        if setup.mode == "lockstep":
            yield LockstepEngine(setup)
        elif setup.mode == "book":
            with (
                tempfile.TemporaryDirectory() as folder,
                contextlib.closing(BookEngine(setup, folder)) as engine,
            ):
                yield engine
        elif setup.mode == "one":
            with contextlib.closing(PublicEngine(setup)) as engine:
                yield engine
        else:
            if setup not in self._kept:
                self._kept[setup] = self.enter_context(contextlib.closing(PublicEngine(setup)))
            yield self._kept[setup]


def ask_fresh_engine(board, question):
    with contextlib.closing(PublicEngine(Setup("one"), compile=False)) as engine:
        return engine.ask(board, question)
