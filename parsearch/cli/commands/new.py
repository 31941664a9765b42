"""`parsearch new`."""

from __future__ import annotations

import shlex
from typing import Annotated

from typer import Argument

from parsearch.cli.display import say
from parsearch.cli.template import write_game


def command(name: Annotated[str, Argument(metavar="NAME", help="Such as my_game, for my_game.py.")]) -> None:
    """Write a small working game to edit. It never overwrites a file."""
    path, game = write_game(name)
    say(f"Wrote the game {game} to {path}. Edit it, and then try:")
    for verb in ("check", "solve", "play"):
        say(f"  parsearch {verb} {shlex.quote(path.as_posix())}")
