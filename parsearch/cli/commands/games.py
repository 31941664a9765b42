"""`parsearch games`."""

from __future__ import annotations

import inspect
import json
from typing import Any

from parsearch.board.compiled import compiled_fields
from parsearch.cli import options
from parsearch.cli.display import say_table, tell
from parsearch.positions.game_options import named_parameters
from parsearch.positions.loading import find_class, installed_games


def command(as_json: options.Json = False) -> None:
    """List the installed games and their options."""
    games = []
    for name in installed_games():
        try:
            games.append(_describe(name))
        except Exception as error:  # another package's game must not hide the rest
            tell(f"warning: {name} cannot be loaded ({type(error).__name__}: {error}); reinstall its package")
    if as_json:
        for game in games:
            print(json.dumps(game, default=str))
        return
    rows = [("GAME", "OPTIONS", "ABOUT")]
    for game in games:
        defaults = " ".join(f"{key}={value}" for key, value in game["options"].items())
        rows.append((game["name"], defaults, game["about"]))
    say_table(rows, str.ljust)


def _describe(name: str) -> dict[str, Any]:
    game = find_class(name)
    defaults = {
        key: None if option.default is inspect.Parameter.empty else option.default
        for key, option in named_parameters(game).items()
    }
    return {
        "name": name,
        "about": (game.__doc__ or "").strip().partition("\n")[0],
        "options": defaults,
        "scored": bool(game.scored),
        "compiled": compiled_fields(game) is not None,
    }
