"""The tags that name a saved record's game. They are a stored format, described in docs/records.md."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from parsearch.errors import InputError
from parsearch.positions.loading import Game, installed_games

FORMAT = 2


def saved_tags(game: Game, options: Iterable[str]) -> dict[str, str]:
    name = {"ParsearchGame": game.identity} if game.identity in installed_games() else {}
    return (
        name | {f"Set_{key}": _text(game.options[key]) for key in options} | {"ParsearchFormat": str(FORMAT)}
    )


def check_saved_tags(game: Game, tags: Mapping[str, str]) -> None:
    if (number := tags.get("parsearchformat", "1")) not in map(str, range(1, FORMAT + 1)):
        raise InputError(f"it is saved in format {number:.20}, which is new here; upgrade parsearch")
    if game.identity in installed_games() and tags.get("parsearchgame", game.identity) != game.identity:
        raise InputError(f"it is a game of {tags['parsearchgame']:.40}; name that one")
    for key, value in game.options.items():
        if (then := tags.get(f"set_{key.lower()}", _text(value))).split() != _text(value).split():
            raise InputError(f"it was played with other options; use --set {key}={then:.100}")


def _text(value: object) -> str:
    """As `--set` takes it."""
    return (
        ",".join(map(str, value)) if isinstance(value, tuple | list) else str(getattr(value, "name", value))
    )
