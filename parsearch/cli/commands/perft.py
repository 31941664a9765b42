"""`parsearch perft`."""

from typing import Annotated

import typer

from parsearch.cli import options
from parsearch.errors import InputError


def command(
    game: options.Game,
    position: options.Position = None,
    settings: options.Settings = None,
    depth: Annotated[
        int | None,
        typer.Option(
            "--depth", metavar="N", help="The lines' length; with --file, the deepest count to check."
        ),
    ] = None,
    max_nodes: Annotated[
        int | None,
        typer.Option("--max-nodes", metavar="N", min=0, help="With --file: skip counts above this."),
    ] = None,
    as_json: options.Json = False,
    file: options.File = None,
    output: options.Output = None,
    resume: options.Resume = False,
    plain: options.Plain = False,
) -> None:
    """Count the lines of a given length, to check a game's moves."""
    from parsearch.cli.counting import count
    from parsearch.cli.source import Source
    from parsearch.engine.request import check_count
    from parsearch.positions.loading import load_game
    from parsearch.search.constants import MAX_DEPTH

    source = Source(options.position_text(position), file, output, resume, as_json)
    check_count("--depth", depth, least=0, most=MAX_DEPTH)
    if file is None and depth is None:
        raise InputError("perft needs --depth N, or a --file with counts")
    if file is None and max_nodes is not None:
        raise InputError("--max-nodes goes with --file, whose counts it looks at")
    raise typer.Exit(count(load_game(game, settings), source, depth=depth, max_nodes=max_nodes, plain=plain))
