"""`parsearch search`."""

from pathlib import Path
from typing import Annotated

import typer

from parsearch.bench.charts import check_plot_path
from parsearch.cli import options
from parsearch.cli.answering import answer
from parsearch.cli.source import Source
from parsearch.engine.request import DEFAULT_SECONDS, Request
from parsearch.errors import InputError
from parsearch.positions.loading import load_game


def command(
    game: options.Game,
    position: options.Position = None,
    settings: options.Settings = None,
    depth: options.Depth = None,
    time: options.Time = None,
    nodes: options.Nodes = None,
    multipv: Annotated[int, typer.Option("--multipv", metavar="N", help="Score the best N moves.")] = 1,
    selective: Annotated[
        bool, typer.Option("--selective", help="Look deeper by pruning. Only a proven score is then exact.")
    ] = False,
    evaluation: options.EvaluationFile = None,
    book: options.BookFile = None,
    tablebase: options.TablebaseFile = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
    file: options.File = None,
    every_move: options.EveryMove = False,
    output: options.Output = None,
    resume: options.Resume = False,
    workers: options.Workers = None,
    table_mb: options.TableMb = None,
    table_plies: options.TablePlies = None,
    plain: options.Plain = False,
    cluster: options.Cluster = None,
    plot: Annotated[
        Path | None,
        typer.Option("--plot", metavar="PATH", help="Draw the search's course in this image file."),
    ] = None,
) -> int:
    """Find the best move within a depth, a time or a number of nodes.

    The search stops at the first limit that it reaches, and after one second if there is none.
    """
    source = Source(options.position_text(position), file, output, resume, as_json, every_move)
    if depth is None and time is None and nodes is None:
        time = DEFAULT_SECONDS
    with options.named_as_options():
        request = Request(
            depth=depth, time=time, nodes=nodes, multipv=multipv, selective=selective, seed=seed
        )
    if plot is not None:
        if file is not None:
            raise InputError("--plot draws one search; give a POSITION in place of --file")
        check_plot_path(plot)
    machine = {"workers": workers, "table_mb": table_mb, "table_plies": table_plies, "cluster": cluster}
    rules = load_game(game, settings)
    return answer(
        rules, request, source, evaluation, plot, book=book, tablebase=tablebase, compile=not plain, **machine
    )
