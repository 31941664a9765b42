"""How one question speeds up with more workers: measured on this machine, or simulated."""

from __future__ import annotations

import contextlib
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from parsearch.bench import charts
from parsearch.bench.simulation import simulate
from parsearch.board.protocol import Board
from parsearch.engine.analysis import busy_seconds
from parsearch.engine.dispatcher import Dispatcher, pool_size
from parsearch.engine.request import Request
from parsearch.engine.result import Line
from parsearch.errors import SearchError
from parsearch.parallel.pool import Pool
from parsearch.search.query import Method
from parsearch.search.sharing import control

_DEFAULT_SECONDS = 2.0
_ROLL_CALL = Request(depth=1, seed=0, method=Method(split_nodes=0))  # split, so that all join at once


class Run(NamedTuple):
    line: Line
    seconds: float
    nodes: int
    idle: float


@dataclass(frozen=True)
class Row:
    workers: int
    simulated: bool
    seconds: float
    """A simulated row's is one worker's measured time over the speed-up."""
    speed_up: float
    nodes: int
    extra_nodes: float
    """As a share of one worker's."""
    idle: float | None
    """The share of the workers' time in which they were not searching; None where simulated."""


@contextlib.contextmanager
def warm_engine(
    board: Board, workers: int, table_mb: float | None = None, *, compile: bool = True
) -> Iterator[Dispatcher]:
    """A new engine whose workers have all started and loaded the game, with all but empty tables."""
    dispatcher = Dispatcher(workers, table_mb, compile=compile)
    try:
        call_the_roll(dispatcher, board)
        yield dispatcher
    finally:
        dispatcher.close()


def call_the_roll(dispatcher: Dispatcher, board: Board) -> None:
    """Search one ply until every worker has taken part, and so has left whatever it did before."""
    pool = dispatcher.workers
    assert isinstance(pool, Pool)
    controls = [pool.block.control(index) for index in range(pool.size)]
    before = [words[control.COUNTED_JOB] for words in controls]
    while any(words[control.COUNTED_JOB] == job for words, job in zip(controls, before, strict=True)):
        dispatcher.start(board, _ROLL_CALL).result()
        time.sleep(0.01)


def run_once(
    board: Board, request: Request, workers: int, table_mb: float | None = None, *, compile: bool = True
) -> Run:
    with warm_engine(board, workers, table_mb, compile=compile) as dispatcher:
        analysis = dispatcher.start(board, request)
        result = analysis.result()
        call_the_roll(dispatcher, board)
        idle = 1 - busy_seconds(analysis) / (workers * result.seconds)
    return Run(result, result.seconds, result.nodes, max(0.0, idle))


def default_depth(board: Board, *, compile: bool = True) -> int:
    """A depth that takes one worker a second or two."""
    with warm_engine(board, 1, compile=compile) as dispatcher:
        return max(1, dispatcher.start(board, Request(time=_DEFAULT_SECONDS)).result().depth)


def measure(
    board: Board,
    request: Request,
    real: Sequence[int],
    simulated: Sequence[int] = (),
    *,
    runs: int = 3,
    table_mb: float | None = None,
    compile: bool = True,
) -> list[Row]:
    """Medians of `runs`, on fresh engines and in turns, so that the machine's moods hit all alike."""
    counts = sorted({1, *real})
    rounds = [
        [run_once(board, request, count, table_mb, compile=compile) for count in counts] for _ in range(runs)
    ]
    answer = rounds[0][0].line
    by_count = list(zip(*rounds, strict=True))
    seconds, nodes = (
        statistics.median(getattr(run, name) for run in by_count[0]) for name in ("seconds", "nodes")
    )
    rows = []
    for count, its_runs in zip(counts, by_count, strict=True):
        for run in its_runs:
            _check_same(answer, run.line, count)
        its_seconds, its_nodes, idle = map(
            statistics.median, zip(*(run[1:] for run in its_runs), strict=True)
        )
        rows.append(
            Row(count, False, its_seconds, seconds / its_seconds, int(its_nodes), its_nodes / nodes - 1, idle)
        )
    for count in sorted(set(simulated)):
        line, clock, its_nodes = simulate(board, request, count, pool_size(1, table_mb)[1], compile=compile)
        _check_same(answer, line, count)
        rows.append(
            Row(count, True, seconds * clock / nodes, nodes / clock, its_nodes, its_nodes / nodes - 1, None)
        )
    return rows


def _check_same(answer: Line, other: Line, workers: int) -> None:
    if other.score != answer.score:
        raise SearchError(
            f"the score is {answer.score} with one worker but {other.score} with {workers}; "
            "run `parsearch check` on the game"
        )


def plot(rows: Sequence[Row], title: str, path: Path) -> None:
    counts = sorted({row.workers for row in rows})
    measured, simulated = ([row for row in rows if row.simulated is kind] for kind in (False, True))
    with charts.figure(path, 9, 3.6) as picture:
        picture.suptitle(title, x=0.01, ha="left")
        speed, waste = picture.subplots(1, 2)
        speed.plot(counts, counts, ":", color="grey", label="linear")
        for series, style, name in ((simulated, "s--C1", "simulated"), (measured, "o-C0", "measured")):
            if series:
                workers = [row.workers for row in series]
                speed.plot(workers, [row.speed_up for row in series], style, label=name)
                waste.plot(
                    workers, [100 * row.extra_nodes for row in series], style, label=f"extra nodes, {name}"
                )
        idle = [100 * (row.idle or 0) for row in measured]
        waste.plot([row.workers for row in measured], idle, "^-C2", label="idle time, measured")
        speed.set_yscale("log", base=2)
        speed.set_yticks(counts, map(str, counts))
        for axes, name in ((speed, "speed-up"), (waste, "per cent")):
            axes.set_xscale("log", base=2)
            axes.set_xticks(counts, map(str, counts))
            axes.minorticks_off()
            axes.set(xlabel="workers", ylabel=name)
            axes.grid(alpha=0.3)
            axes.legend(frameon=False)
