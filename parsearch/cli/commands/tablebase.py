"""`parsearch tablebase`."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from parsearch.bench.charts import check_plot_path, figure
from parsearch.board.chance import has_chance
from parsearch.cli import options, wording
from parsearch.cli.display import say, status_line
from parsearch.cli.output_file import check_replaceable
from parsearch.engine.result import as_json as result_as_json
from parsearch.engine.tablebase import Tablebase, table_of
from parsearch.engine.tablebase_build import build_tablebase
from parsearch.errors import InputError
from parsearch.positions.journal import json_line
from parsearch.positions.loading import load_board
from parsearch.search.probing.table_file import MAGIC


def command(
    game: options.Game,
    position: options.Position = None,
    *,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write the tablebase here.")] = None,
    plot: Annotated[
        Path | None, Option(metavar="PATH", help="Draw the positions by distance in this file.")
    ] = None,
    memory_mb: Annotated[
        float | None, Option(metavar="MB", help="Give up beyond this. By default, most of the free memory.")
    ] = None,
    as_json: options.Json = False,
    workers: options.Workers = None,
    plain: options.Plain = False,
    settings: options.Settings = None,
) -> None:
    """Value every position that can arise, even in a game that goes round in circles.

    Use the file with --tablebase in search, solve, play and uci.
    """
    board = load_board(game, settings, options.position_text(position))
    if output is not None and check_replaceable(output):
        with output.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise InputError(f"{str(output)!r} is not a tablebase; remove it, or choose another --output")
    if plot is not None:
        check_plot_path(plot)
        if has_chance(type(board)):
            raise InputError("--plot draws distances to the end, and a game with chance has none; drop it")
    began = time.perf_counter()
    with status_line() as show, options.named_as_options():

        def tell_progress(text: str) -> None:
            show(
                f"{wording.duration(time.perf_counter() - began)}, {text}"
                if text
                else wording.compiling(board)
            )

        base = build_tablebase(
            board, workers=workers, compile=not plain, memory_mb=memory_mb, on_progress=tell_progress
        )
    if output is not None:
        base.save(output)
    start = base.probe(board)
    summary = _summary(base) | {
        "start": start and result_as_json(start, board),
        "seconds": time.perf_counter() - began,
        "output": output and str(output),
        "bytes": len(table_of(base).mapped.memory),
    }
    say(
        json_line(summary)
        if as_json
        else _describe(summary, scored=board.scored, has_dice=has_chance(type(board)))
    )
    if plot is not None:
        _draw(plot, type(board).__name__, summary)


def _summary(base: Tablebase) -> dict[str, Any]:
    contents = table_of(base).contents
    return {
        "positions": len(base),
        **{name: getattr(base, name) for name in ("wins", "draws", "losses", "longest", "error")},
        "longest_after": contents.way_to_longest,
        "longest_line": contents.longest_line,
        "wins_by_plies": contents.wins,
        "losses_by_plies": contents.losses,
        "symmetry": contents.uses_images,
    }


def _describe(summary: dict[str, Any], *, scored: bool, has_dice: bool) -> str:
    names = ("above 0", "even", "below 0") if has_dice else ("won", "drawn", "lost")
    counts = (
        f"{summary[count]:,} {name}" for count, name in zip(("wins", "draws", "losses"), names, strict=True)
    )
    rows = [
        ("positions", f"{summary['positions']:,}" + ", with images counted once" * summary["symmetry"]),
        ("mover", ", ".join(counts)),
    ]
    if (start := summary["start"]) is not None:
        verdict = wording.verdict(start, scored=scored or has_dice)
        rows.append(("start", verdict + (f", by {start['move']}" if start["move"] else "")))
    if summary["longest"]:
        rows.append(("longest", f"a win in {wording.counted(summary['longest'], 'ply', 'plies')}"))
    if summary["longest_line"]:
        rows.append(("  after", " ".join(summary["longest_after"]) or "no move"))
        rows.append(("  line", " ".join(summary["longest_line"])))
    size = f"{summary['bytes'] / 1e6:,.2f} MB in {summary['seconds']:.1f} s"
    rows.append(
        (
            "file",
            f"{summary['output']}, {size}" if summary["output"] else f"none, for lack of --output; {size}",
        )
    )
    return "\n".join(f"{label:11}{text}" for label, text in rows)


def _draw(path: Path, name: str, summary: dict[str, Any]) -> None:
    from matplotlib.ticker import MaxNLocator

    with figure(path, 8, 4) as picture:
        axes = picture.subplots()
        for label, shift in (("won", -0.2), ("lost", 0.2)):
            counts = summary["wins_by_plies" if label == "won" else "losses_by_plies"]
            axes.bar(
                [plies + shift for plies in range(len(counts))], counts, 0.4, label=f"{label} for the mover"
            )
        title = f"{name}: {summary['positions']:,} positions, of which {summary['draws']:,} are drawn"
        axes.set(title=title, xlabel="plies to the end", ylabel="positions")
        axes.set_yscale("symlog", linthresh=1, linscale=0.3)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.legend()
