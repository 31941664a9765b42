"""Turns requests into jobs for a set of workers. `Engine` is its public face."""

from __future__ import annotations

import dataclasses
import os
import weakref
from collections.abc import Callable, Generator, Iterable

from parsearch.board.protocol import Board
from parsearch.book.open_book import Book, BookPath
from parsearch.cluster import connect
from parsearch.engine.analysis import Analysis, submit
from parsearch.engine.book_root import BookRoot
from parsearch.engine.cyclic_solve import CyclicSolves
from parsearch.engine.interrupts import with_cleanup
from parsearch.engine.random_warning import RandomGameWatch
from parsearch.engine.request import Request, check_count
from parsearch.engine.result import Result
from parsearch.engine.root import Root, check_board
from parsearch.engine.runs import Run, Runs, Workers
from parsearch.engine.series import Attempt, Series, Tag
from parsearch.engine.table_answers import answer_from
from parsearch.engine.tablebase import Tablebase, table_of
from parsearch.engine.tablebase_jobs import TablebaseJobs
from parsearch.errors import SearchError
from parsearch.network.learned import Evaluation, network_for
from parsearch.parallel.pool import Pool
from parsearch.parallel.sizing import MAX_WORKERS, fit_to_machine
from parsearch.search.constants import MAX_PLY
from parsearch.search.sharing.context import TableSize


class Dispatcher:
    def __init__(
        self,
        workers: int | None = None,
        table_mb: float | None = None,
        *,
        table_plies: int | None = None,
        compile: bool = True,
        evaluation: Evaluation | None = None,
        book: BookPath | None = None,
        tablebase: Tablebase | None = None,
        cluster: object = None,
        pool: Workers | None = None,
    ) -> None:
        """A given `pool` has sized its own workers and tables."""
        check_count("workers", workers, most=MAX_WORKERS)
        check_count("table_plies", table_plies, least=0)
        self._table_plies = table_plies and min(int(table_plies), MAX_PLY)
        self.may_compile, self._evaluation = compile, evaluation
        self._has_table = table_mb != 0 and table_plies != 0
        self._process, self._generation = os.getpid(), 0
        self._random_games = RandomGameWatch()
        self._tablebase = None if tablebase is None else table_of(tablebase)
        self._cyclic_solves, is_local = CyclicSolves(), cluster is None and pool is None
        self.book: Book | None = None
        try:
            self.book = None if book is None else Book(book)
            if cluster is not None:
                pool = connect(cluster, workers=workers, table_mb=table_mb)
            pool = pool or Pool(*fit_to_machine(workers, table_mb))
            self.workers: Workers = pool
            self._runs = Runs(pool, self._cyclic_solves.go_on if is_local else None)
            self._finalizer = weakref.finalize(self, _close, self._runs, self.book, self._process)
        except BaseException:
            if pool is not None:
                pool.close()
            if self.book is not None:
                self.book.close()
            raise

    def start(self, board: Board, request: Request, *, eager: bool = False) -> Analysis:
        """With `eager`, the analysis gives every finished depth or bound; without, only the last."""
        return submit(self.prepare(board, request, eager=eager))

    def prepare(self, board: Board, request: Request, *, eager: bool = False) -> Analysis:
        """An analysis to `submit`. Until then nothing runs, so the caller can first arrange to stop it."""
        if os.getpid() != self._process:
            raise SearchError("this engine belongs to the process that made it; make another in this one")
        if not self._finalizer.alive:
            raise SearchError("this engine is closed; make a new one")
        if self._generation:
            request = dataclasses.replace(request, generation=self._generation)
        if self._table_plies is not None:
            request = dataclasses.replace(
                request, method=request.method._replace(table_plies=self._table_plies)
            )
        if self._evaluation is not None:
            check_board(board)
            request = dataclasses.replace(request, network=network_for(self._evaluation, board))
        root = Root(board, request, may_compile=self.may_compile)
        self._random_games.check(root)
        is_known = self._consult_tablebases(root)
        return self._analysis_of(root, None if is_known else self._consult_book(root), eager=eager)

    def tablebase_jobs(
        self, board: Board, memory_mb: float | None, is_called_off: Callable[[], bool]
    ) -> TablebaseJobs:
        check_board(board)
        return TablebaseJobs(
            board, self._runs, may_compile=self.may_compile, memory_mb=memory_mb, is_called_off=is_called_off
        )

    def start_each(
        self,
        items: Iterable[tuple[Tag, Board | None]],
        request: Request,
        *,
        eager: bool = False,
        on_start: Callable[[Tag, Analysis], None] | None = None,
        played: Callable[[Tag], str | None] = lambda _: None,
    ) -> Generator[tuple[Tag, Attempt], None, None]:
        """Each item's analysis, in order. Leaving the loop stops the current one and all later ones.

        Where the answers do not depend on it, later positions start early, each on a worker of its own.
        `on_start` hears of each analysis at once, perhaps on another thread. `played` is as in a request.
        """

        def prepare(tag: Tag, board: Board) -> Analysis:
            return self.prepare(board, dataclasses.replace(request, played=played(tag)), eager=eager)

        series = Series(items, prepare, on_start)
        attempts = series.reading_ahead(self.workers) if request.is_repeatable else series.one_at_a_time()
        return with_cleanup(attempts, series.cancel)

    def forget(self) -> None:
        self._generation += 1
        self._cyclic_solves.table = None

    def stop(self) -> None:
        self._runs.stop()

    def close(self) -> None:
        if self._finalizer.alive:
            _close(self._runs, self.book, self._process)
            self._finalizer.detach()  # last, so that a close that Ctrl-C cut short can be repeated

    def look_up(self, board: Board, request: Request) -> Result | None:
        """The book's answer, if it has the whole of one."""
        root = Root(board, request, may_compile=self.may_compile)
        book = self._consult_book(root)
        return submit(self._analysis_of(root, book, eager=False)).result() if root.known_lines else None

    def _consult_tablebases(self, root: Root) -> bool:
        """Gives the root its `known_lines` and returns True, or else gives it the engine's tablebase."""
        if (table := self._tablebase) is not None and root.request.task is None:
            table.check(root.board)
            if answer_from(table, root):
                return True
            if not (root.has_chance and root.request.solve):  # which would pass its error off as exact
                root.tablebase = table
        return root.request.solve and self._cyclic_solves.answer(root)

    def _consult_book(self, root: Root) -> BookRoot | None:
        """Gives the root its `known_lines`, if there are any."""
        if self.book is None or not root.moves:
            return None
        keys = self.book.keys_for(root.board, may_create=root.request.solve)
        if keys is None or not root.request.takes_proofs:
            return None
        book = BookRoot(self.book, keys, root)
        root.known_lines = book.answer()
        return book

    def _analysis_of(self, root: Root, book: BookRoot | None, *, eager: bool) -> Analysis:
        return Analysis(Run(root, book, self._runs, eager=eager), self.workers, self._has_table, owner=self)


def pool_size(workers: int | None, table_mb: float | None) -> tuple[int, TableSize]:
    """The number of workers and the table of each, checked against this machine."""
    check_count("workers", workers, most=MAX_WORKERS)
    return fit_to_machine(workers, table_mb)


def _close(runs: Runs, book: Book | None, process: int) -> None:
    if os.getpid() == process:  # a forked child has copies of the pipes, but the workers are not its own
        runs.close()
        if book is not None:
            book.close()
