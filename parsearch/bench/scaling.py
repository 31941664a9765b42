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
from parsearch.bench.accounts import Accounts, accounts_of, control_blocks
from parsearch.bench.simulation import simulate
from parsearch.board.protocol import Board
from parsearch.engine.analysis import job_of, live_effort, submit
from parsearch.engine.dispatcher import Dispatcher, pool_size
from parsearch.engine.request import Request
from parsearch.engine.result import Line
from parsearch.errors import SearchError
from parsearch.parallel.machine import free_memory
from parsearch.search.query import Method
from parsearch.search.sharing import control

_DEFAULT_SECONDS = 2.0
_LOOK_SECONDS = 0.01
_ROLL_CALL = Request(depth=1, seed=0, method=Method(split_nodes=0))  # split, so that all join at once


class Run(NamedTuple):
    line: Line
    seconds: float
    nodes: int
    idle: float
    accounts: Accounts


@dataclass(frozen=True)
class Row:
    workers: int
    simulated: bool
    seconds: float
    speed_up: float
    nodes: int
    extra_nodes: float
    """As a share of one worker's."""
    idle: float | None
    """The share of the workers' time in which they were not searching; None where simulated."""
    ceiling: float | None
    """The speed-up of as many unrelated searches at once; None where simulated."""
    speculation: float
    """These four add up to `extra_nodes`."""
    duplicates: float
    ties: float
    other_nodes: float
    node_time: float
    """How much longer a node took than one worker's, as a share."""


@contextlib.contextmanager
def warm_engine(
    board: Board, workers: int, table_mb: float | None = None, *, compile: bool = True
) -> Iterator[Dispatcher]:
    """A new engine whose workers have all started and loaded the game, with all but empty tables."""
    with contextlib.closing(Dispatcher(workers, table_mb, compile=compile)) as dispatcher:
        call_the_roll(dispatcher, board)
        yield dispatcher


def call_the_roll(dispatcher: Dispatcher, board: Board) -> None:
    """Search one ply until every worker has taken part, and so has left whatever it did before."""
    controls = control_blocks(dispatcher)
    before = [words[control.COUNTED_JOB] for words in controls]
    while any(words[control.COUNTED_JOB] == job for words, job in zip(controls, before, strict=True)):
        dispatcher.start(board, _ROLL_CALL).result()
        time.sleep(0.01)


def run_once(
    board: Board, request: Request, workers: int, table_mb: float | None = None, *, compile: bool = True
) -> Run:
    with warm_engine(board, workers, table_mb, compile=compile) as dispatcher:
        analysis = dispatcher.start(board, request)
        result, job = analysis.result(), job_of(analysis)
        assert job is not None
        accounts = accounts_of(control_blocks(dispatcher), job.number)
        call_the_roll(dispatcher, board)
        idle = 1 - job.busy_seconds / (workers * result.seconds)
    return Run(result, result.seconds, result.nodes, max(0.0, idle), accounts)


def unrelated_speed(
    board: Board, request: Request, workers: int, table_mb: float | None = None, *, compile: bool = True
) -> float:
    """The nodes a second of all workers together, while each answers the request by itself."""
    with warm_engine(board, workers, table_mb, compile=compile) as dispatcher:
        analyses = [dispatcher.prepare(board, request) for _ in range(workers)]
        for analysis in analyses:
            submit(analysis)
        while not any(analysis.done for analysis in analyses):
            time.sleep(_LOOK_SECONDS)
        efforts = [each.result() if each.done else live_effort(each) for each in analyses]
        return sum(effort.nodes / effort.seconds for effort in efforts if effort.seconds)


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
    timed: dict[int, list[Run]] = {count: [] for count in counts}
    speeds: dict[int, list[float]] = {count: [] for count in counts}
    for _ in range(runs):
        for count in counts:
            timed[count].append(run := run_once(board, request, count, table_mb, compile=compile))
            _check_same(timed[1][0].line, run.line, count)
            speeds[count].append(
                unrelated_speed(board, request, count, table_mb, compile=compile)
                if count > 1
                else run.nodes / run.seconds
            )
    middle = {count: sorted(timed[count], key=lambda run: run.seconds)[runs // 2] for count in counts}
    speed = {count: statistics.median(speeds[count]) for count in counts}
    rows = [row_for(count, middle[count], middle[1], speed[count] / speed[1]) for count in counts]
    # Cores slow each other down. Beyond this machine's, take that to get no worse.
    for count in sorted(set(simulated)):
        nearest = max(each for each in counts if each <= count)
        found = simulate(board, request, count, _total_bytes(count, table_mb), compile=compile)
        _check_same(middle[1].line, found.line, count)
        run = Run(found.line, found.seconds(nearest / speed[nearest]), found.nodes, 0.0, found.accounts)
        rows.append(row_for(count, run, middle[1], None))
    return rows


def _total_bytes(workers: int, table_mb: float | None) -> int:
    """By default each worker has its own share, as far as this machine can stand in for a larger one."""
    one = pool_size(1, table_mb)[1].bytes
    return one if table_mb is not None else min(workers * one, free_memory() // 4)


def row_for(workers: int, run: Run, alone: Run, ceiling: float | None) -> Row:
    """A run without a ceiling is a simulated one."""
    extra = run.nodes / alone.nodes - 1
    speculation, duplicates, ties = (
        (its - usual) / alone.nodes for its, usual in zip(run.accounts[:3], alone.accounts[:3], strict=True)
    )
    speed_up = alone.seconds / run.seconds
    return Row(
        workers=workers,
        simulated=ceiling is None,
        seconds=run.seconds,
        speed_up=speed_up,
        nodes=run.nodes,
        extra_nodes=extra,
        idle=None if ceiling is None else run.idle,
        ceiling=ceiling,
        speculation=speculation,
        duplicates=duplicates,
        ties=ties,
        other_nodes=extra - speculation - duplicates - ties,
        node_time=workers * (1 - run.idle) / (1 - alone.idle) / (1 + extra) / speed_up - 1,
    )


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
