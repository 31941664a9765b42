"""`Engine`, and the functions that use one for a single question."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeAlias

from parsearch.board.protocol import Board
from parsearch.book.open_book import BookPath
from parsearch.engine.analysis import Analysis, awaited, submit
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.interrupts import with_cleanup
from parsearch.engine.request import DEFAULT_SECONDS, Request
from parsearch.engine.result import Result
from parsearch.engine.root import check_board, snapshot
from parsearch.engine.series import Attempt
from parsearch.engine.tablebase import TablebaseOrPath, opened
from parsearch.network.learned import EvaluationOrPath, loaded
from parsearch.shipping.stand_in import stand_in_for

if TYPE_CHECKING:
    from distributed import Client

OnProgress: TypeAlias = Callable[[Result], object]


class Engine:
    """Keeps its workers, and their tables, from one search to the next. Threads may share one.

    `workers` defaults to the cores that this process may use, and 1 starts no process. `table_mb` is the
    total over all workers, by default 256 each, and 0 turns the table off. `table_plies` keeps the table to
    that many plies from the root. `compile=False` runs a compiled game as plain Python.

    `cluster` is a Dask client or a scheduler's address. The search then runs on that cluster's workers,
    and `workers` and `table_mb` apply to each of them.

    `evaluation` is what `train` has learned, or its file. Searches then use it in place of `evaluate()`.
    `book` is a file of proven results, which solves add to. A solve that was cut short goes on from it.
    `tablebase` is what `build_tablebase` returns, or its file. Searches read it at every node.
    """

    def __init__(
        self,
        workers: int | None = None,
        table_mb: float | None = None,
        *,
        table_plies: int | None = None,
        compile: bool = True,
        cluster: Client | str | None = None,
        evaluation: EvaluationOrPath | None = None,
        book: BookPath | None = None,
        tablebase: TablebaseOrPath | None = None,
    ) -> None:
        self._dispatcher = Dispatcher(
            workers,
            table_mb,
            table_plies=table_plies,
            compile=compile,
            evaluation=loaded(evaluation),
            book=book,
            tablebase=opened(tablebase),
            cluster=cluster,
        )
        self._this_thread = threading.local()

    @property
    def workers(self) -> int:
        return self._dispatcher.workers.size

    def search(
        self,
        board: Board,
        *,
        depth: int | None = None,
        time: float | None = None,
        nodes: int | None = None,
        multipv: int = 1,
        selective: bool = False,
        seed: int | None = None,
    ) -> Result:
        """Search until the first limit is reached; for one second if there is none."""
        return self._run(board, _search_request(depth, time, nodes, multipv, selective, seed))

    async def search_async(
        self,
        board: Board,
        *,
        depth: int | None = None,
        time: float | None = None,
        nodes: int | None = None,
        multipv: int = 1,
        selective: bool = False,
        seed: int | None = None,
    ) -> Result:
        """`search` for asyncio. Cancelling it stops the search. Several at once share the workers."""
        import asyncio

        request = _search_request(depth, time, nodes, multipv, selective, seed)
        check_board(board)
        self._stop_own_analysis()
        # On a thread, since a game's first search compiles it.
        return await awaited(await asyncio.to_thread(self._dispatcher.prepare, snapshot(board), request))

    def solve(
        self,
        board: Board,
        *,
        weak: bool = False,
        all_moves: bool = False,
        time: float | None = None,
        seed: int | None = None,
        on_progress: OnProgress | None = None,
    ) -> Result:
        """The exact value; with `weak` only its sign, and with `all_moves` that of every move.

        If `time` runs out first, the result has `bounds` in its place. `on_progress` is given such a result
        whenever more is known, on the caller's thread.
        """
        request = Request(solve=True, weak=weak, all_moves=all_moves, time=time, seed=seed)
        return self._run(board, request, on_progress)

    def analyse(
        self,
        board: Board,
        *,
        depth: int | None = None,
        time: float | None = None,
        nodes: int | None = None,
        multipv: int = 1,
        selective: bool = False,
        seed: int | None = None,
    ) -> Analysis:
        """Start a search in the background. It ends at a limit, when stopped, or at this thread's next."""
        request = Request(
            depth=depth, time=time, nodes=nodes, multipv=multipv, selective=selective, seed=seed
        )
        self._stop_own_analysis()
        analysis = self._this_thread.analysis = self._dispatcher.prepare(board, request, eager=True)
        return submit(analysis)

    def search_each(
        self,
        boards: Iterable[Board],
        *,
        depth: int | None = None,
        time: float | None = None,
        nodes: int | None = None,
        multipv: int = 1,
        selective: bool = False,
        seed: int | None = None,
    ) -> Iterator[Result]:
        """`search` for many boards, in order. With only a depth, each worker takes whole positions."""
        return self._each(boards, _search_request(depth, time, nodes, multipv, selective, seed))

    def solve_each(
        self, boards: Iterable[Board], *, weak: bool = False, all_moves: bool = False, seed: int | None = None
    ) -> Iterator[Result]:
        """`solve` for many boards, in order. Whole positions are spread over the workers."""
        return self._each(boards, Request(solve=True, weak=weak, all_moves=all_moves, seed=seed))

    def forget(self) -> None:
        """Let the next search begin as a new engine's would, with empty tables."""
        self._dispatcher.forget()

    def stop(self) -> None:
        """Make every running search return its last finished depth. Any thread may call this."""
        self._dispatcher.stop()

    def close(self) -> None:
        """End the workers. An engine that is dropped, or still open at exit, does this itself."""
        self._dispatcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __deepcopy__(self, memo: object = None) -> Self:
        return self

    __copy__ = __deepcopy__

    def __reduce__(self) -> tuple[object, ...]:
        """A game may refer to its players, and they to an engine, which must not keep it from the workers."""
        return stand_in_for(self, "an engine belongs to the process that made it; make another in this one")

    def _run(self, board: Board, request: Request, on_progress: OnProgress | None = None) -> Result:
        self._stop_own_analysis()
        analysis = self._dispatcher.prepare(board, request, eager=on_progress is not None)
        try:
            submit(analysis)
            while on_progress and (result := next(analysis, None)) and result.progress:
                on_progress(result)
            return analysis.result()
        finally:
            analysis.stop()

    def _each(self, boards: Iterable[Board], request: Request) -> Iterator[Result]:
        self._stop_own_analysis()
        attempts = self._dispatcher.start_each(((board, board) for board in boards), request)
        yield from with_cleanup((_result_of(*attempt) for attempt in attempts), attempts.close)

    def _stop_own_analysis(self) -> None:
        """A thread that waited for a worker which its own analysis holds would wait for ever."""
        if analysis := getattr(self._this_thread, "analysis", None):
            analysis.stop()
            self._this_thread.analysis = None


def dispatcher_of(engine: Engine) -> Dispatcher:
    return engine._dispatcher


def look_up(engine: Engine, board: Board, *, multipv: int, seed: int | None) -> Result | None:
    """The answer of the engine's book, if it has the whole of one."""
    return engine._dispatcher.look_up(board, Request(multipv=multipv, seed=seed))


def _result_of(board: Board, attempt: Attempt) -> Result:
    if not isinstance(attempt, Analysis):
        check_board(board)
        raise attempt  # type: ignore[misc]
    return attempt.result()


def _search_request(
    depth: int | None, time: float | None, nodes: int | None, multipv: int, selective: bool, seed: int | None
) -> Request:
    if depth is None and time is None and nodes is None:
        time = DEFAULT_SECONDS
    return Request(depth=depth, time=time, nodes=nodes, multipv=multipv, selective=selective, seed=seed)


def search(
    board: Board,
    *,
    depth: int | None = None,
    time: float | None = None,
    nodes: int | None = None,
    multipv: int = 1,
    selective: bool = False,
    seed: int | None = None,
    workers: int | None = None,
    table_mb: float | None = None,
    table_plies: int | None = None,
    compile: bool = True,
    cluster: Client | str | None = None,
    evaluation: EvaluationOrPath | None = None,
    book: BookPath | None = None,
    tablebase: TablebaseOrPath | None = None,
) -> Result:
    """`Engine.search` on an engine of its own, which gets the options from `workers` on."""
    request = _search_request(depth, time, nodes, multipv, selective, seed)
    with Engine(
        workers,
        table_mb,
        table_plies=table_plies,
        compile=compile,
        cluster=cluster,
        evaluation=evaluation,
        book=book,
        tablebase=tablebase,
    ) as engine:
        return engine._run(board, request)


def solve(
    board: Board,
    *,
    weak: bool = False,
    all_moves: bool = False,
    time: float | None = None,
    seed: int | None = None,
    on_progress: OnProgress | None = None,
    workers: int | None = None,
    table_mb: float | None = None,
    table_plies: int | None = None,
    compile: bool = True,
    cluster: Client | str | None = None,
    evaluation: EvaluationOrPath | None = None,
    book: BookPath | None = None,
    tablebase: TablebaseOrPath | None = None,
) -> Result:
    """`Engine.solve` on an engine of its own, which gets the options from `workers` on."""
    with Engine(
        workers,
        table_mb,
        table_plies=table_plies,
        compile=compile,
        cluster=cluster,
        evaluation=evaluation,
        book=book,
        tablebase=tablebase,
    ) as engine:
        return engine.solve(
            board, weak=weak, all_moves=all_moves, time=time, seed=seed, on_progress=on_progress
        )
