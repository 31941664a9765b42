"""`parsearch perft`."""

from typing import Annotated

import typer

from parsearch.cli import options
from parsearch.cli.counting import count
from parsearch.cli.source import Source
from parsearch.engine.request import check_count
from parsearch.positions.loading import load_game
from parsearch.search.constants import MAX_DEPTH


def command(
    game: options.Game,
    position: options.Position = None,
    settings: options.Settings = None,
    depth: Annotated[
        int | None, typer.Option(metavar="N", help="The lines' length; with --file, the deepest to check.")
    ] = None,
    max_nodes: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="With --file: skip counts above this.")
    ] = None,
    as_json: options.Json = False,
    file: options.File = None,
    output: options.Output = None,
    resume: options.Resume = False,
    plain: options.Plain = False,
) -> int:
    """Count the lines of a given length, to check a game's moves."""
    source = Source(options.position_text(position), file, output, resume, as_json)
    check_count("--depth", depth, least=0, most=MAX_DEPTH)
    return count(load_game(game, settings), source, depth=depth, max_nodes=max_nodes, plain=plain)
