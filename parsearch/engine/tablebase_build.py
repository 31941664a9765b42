"""`build_tablebase`."""

from __future__ import annotations

import contextlib
import math
import numbers
from collections.abc import Callable
from concurrent.futures import wait

from parsearch.board.protocol import Board
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.interrupts import WAKE_SECONDS
from parsearch.engine.root import check_board, snapshot
from parsearch.engine.tablebase import Tablebase
from parsearch.engine.tablebase_jobs import TablebaseJobs
from parsearch.errors import InputError
from parsearch.parallel import machine, shortages
from parsearch.parallel.worker import in_background


def build_tablebase(
    board: Board,
    *,
    workers: int | None = None,
    compile: bool = True,
    memory_mb: float | None = None,
    on_progress: Callable[[str], object] | None = None,
) -> Tablebase:
    """List every position that can arise from `board`, and value them all.

    A game that needs more than `memory_mb`, by default most of the free memory, is refused. `on_progress` is
    given a line of text a few times a second, on the caller's thread. It is empty while the game compiles.
    """
    check_board(board)
    _check_memory(memory_mb)
    board, started = snapshot(board), list[TablebaseJobs]()
    is_left = False

    def build() -> Tablebase:
        with shortages.explained():
            started.append(dispatcher.tablebase_jobs(board, memory_mb, lambda: is_left))
            with contextlib.closing(started[0]) as jobs:
                table = jobs.finish()
        return Tablebase(table)

    with contextlib.closing(Dispatcher(workers, 0, compile=compile)) as dispatcher:
        try:
            built = in_background(build, "parsearch tablebase")
            while not wait([built], WAKE_SECONDS).done:
                if on_progress is not None:
                    on_progress(started[0].activity if started else "")
        finally:
            is_left = True
    return built.result()


def _check_memory(memory_mb: object) -> None:
    if memory_mb is None:
        return
    if (
        isinstance(memory_mb, bool)
        or not isinstance(memory_mb, numbers.Real)
        or not 0 < float(memory_mb) < math.inf
    ):
        raise InputError(f"memory_mb must be a number above 0, not {memory_mb!r}")
    if float(memory_mb) > (free_mb := machine.free_memory() >> 20):
        raise InputError(f"memory_mb is more than the {free_mb:,} MB of free memory; lower it")
