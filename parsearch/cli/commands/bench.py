"""`parsearch bench`: what more workers, or each part of the search, buy for one game on this machine."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from parsearch.bench import ablation as ablating
from parsearch.bench import charts, scaling
from parsearch.board.protocol import Board
from parsearch.cli import options
from parsearch.cli.display import say, say_table
from parsearch.engine.request import Request, check_count
from parsearch.errors import InputError
from parsearch.parallel.machine import usable_cores
from parsearch.parallel.sizing import MAX_WORKERS
from parsearch.positions.loading import load_board

_COLUMNS = (
    *("workers", "seconds", "speed-up", "ceiling", "nodes", "extra"),
    *("speculation", "duplicates", "ties", "other", "time a node", "idle"),
)


def command(
    game: options.Game,
    position: options.Position = None,
    settings: options.Settings = None,
    depth: Annotated[
        int | None, Option(metavar="N", help="By default, one that takes a second or two.")
    ] = None,
    solve: Annotated[bool, Option("--solve", help="Solve the position instead.")] = False,
    workers: Annotated[
        str | None,
        Option(metavar="N,N...", help="Worker counts to time; by default 1, 2, 4 ... up to the cores."),
    ] = None,
    simulate: Annotated[
        str | None, Option(metavar="N,N...", help="Worker counts to simulate, such as 4,8,16,32,64.")
    ] = None,
    runs: Annotated[int, Option(metavar="N", help="Take the median of this many runs.")] = 3,
    ablation: Annotated[
        bool, Option("--ablation", help="Show what ordering, the table and symmetry buy.")
    ] = False,
    seed: options.Seed = 0,
    table_mb: options.TableMb = None,
    plain: options.Plain = False,
    as_json: options.Json = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw the speed-ups (.png, .svg, .pdf).")
    ] = None,
) -> None:
    """Measure a game: the speed-up for each number of workers, or what each optimisation gains."""
    if ablation and (solve or workers or simulate or plot):
        raise InputError(
            "--ablation uses one worker at one depth; leave out --solve, --workers, --simulate, --plot"
        )
    if solve and depth is not None:
        raise InputError("--solve has no depth; give one of --solve and --depth")
    real, simulated = _counts("--workers", workers) or _up_to_the_cores(), _counts("--simulate", simulate)
    check_count("--runs", runs)
    if plot is not None:
        charts.check_plot_path(plot)
    board = load_board(game, settings, options.position_text(position))
    if board.outcome() is not None:
        raise InputError("the game is over in this position; give one with moves left")
    with options.named_as_options():
        request = Request(solve=solve, depth=depth, seed=seed)
        if ablation:
            _show_ablation(game, board, request, table_mb, not plain, as_json)
            return
        if not solve and depth is None:
            request = dataclasses.replace(request, depth=scaling.default_depth(board, compile=not plain))
        rows = scaling.measure(
            board, request, real, simulated, runs=runs, table_mb=table_mb, compile=not plain
        )
    title = f"{game}, solved" if solve else f"{game} at depth {request.depth}"
    cells = [
        (
            f"{row.workers}{' (simulated)' * row.simulated}",
            f"{row.seconds:.3f}",
            f"{row.speed_up:.2f}",
            "" if row.ceiling is None else f"{row.ceiling:.2f}",
            f"{row.nodes:,}",
            *(
                f"{share:+.0%}"
                for share in (row.extra_nodes, row.speculation, row.duplicates, row.ties, row.other_nodes)
            ),
            f"{row.node_time:+.0%}",
            "" if row.idle is None else f"{row.idle:.0%}",
        )
        for row in rows
    ]
    if as_json:
        _print_json(rows, request.depth)
    else:
        say(title)
        say_table([_COLUMNS, *cells], str.rjust)
    if plot is not None:
        scaling.plot(rows, title, plot)


def _show_ablation(
    game: str, board: Board, request: Request, table_mb: float | None, compile: bool, as_json: bool
) -> None:
    depth = request.depth or ablating.default_depth(board, compile=compile)
    rows = ablating.measure(board, depth, request.seed or 0, table_mb=table_mb, compile=compile)
    if as_json:
        _print_json(rows, depth)
        return
    cells = [(row.name, f"{row.evaluations:,}", f"{row.cut:.1%}", f"{row.seconds:.3f}") for row in rows]
    say(f"{game} at depth {depth}, score {rows[0].score}")
    say_table([("search", "evaluations", "cut", "seconds"), *cells], str.rjust)
    if missing := dict.fromkeys(name for row in rows for name in row.missing):
        print(f"The game could add: {', '.join(missing)}")


def _counts(option: str, text: str | None) -> list[int]:
    words = (text or "").replace(",", " ").split()
    if not all(
        word.isascii() and word.isdigit() and len(word) < 9 and 1 <= int(word) <= MAX_WORKERS
        for word in words
    ):
        raise InputError(f"{option} takes numbers from 1 to {MAX_WORKERS}, such as 1,2,4; not {text!r}")
    return [int(word) for word in words]


def _up_to_the_cores() -> list[int]:
    cores = min(usable_cores(), MAX_WORKERS)
    return [*(1 << power for power in range(cores.bit_length())), cores]


def _print_json(rows: Sequence[Any], depth: int | None) -> None:
    for row in rows:
        print(json.dumps({**dataclasses.asdict(row), "depth": depth}))
