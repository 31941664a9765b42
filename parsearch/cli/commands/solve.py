"""`parsearch solve`."""

from typing import Annotated

import typer

from parsearch.cli import options


def command(
    game: options.Game,
    position: options.Position = None,
    settings: options.Settings = None,
    weak: Annotated[bool, typer.Option("--weak", help="Ask only for win, draw or loss.")] = False,
    all_moves: Annotated[bool, typer.Option("--all", help="Give the value of every move.")] = False,
    time: options.Time = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
    file: options.File = None,
    output: options.Output = None,
    resume: options.Resume = False,
    workers: options.Workers = None,
    table_mb: options.TableMb = None,
    table_plies: options.TablePlies = None,
    plain: options.Plain = False,
    cluster: options.Cluster = None,
) -> None:
    """Find the exact value under perfect play.

    If --time or Ctrl-C ends it first, the answer is the bounds that were proven by then.
    """
    from parsearch.cli.answering import Machinery, answer
    from parsearch.cli.source import Source
    from parsearch.engine.request import Request
    from parsearch.positions.loading import load_game

    source = Source(options.position_text(position), file, output, resume, as_json)
    with options.named_as_options():
        request = Request(solve=True, weak=weak, all_moves=all_moves, time=time, seed=seed)
    machinery = Machinery(workers, table_mb, table_plies, plain, cluster)
    raise typer.Exit(answer(load_game(game, settings), request, source, machinery))
