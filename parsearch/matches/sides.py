"""One side of a match, from its `KEY=VALUE` texts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from parsearch.errors import InputError
from parsearch.matches.playing import Side
from parsearch.players.player import Player, RandomPlayer
from parsearch.players.searching import ParallelPlayer
from parsearch.positions.game_options import arguments_for, split_settings
from parsearch.positions.loading import load_game

LIMITS = ("depth", "time", "nodes", "clock")
_PLAYER_KEYS = (
    *(*LIMITS, "increment", "ponder", "selective", "skill"),
    *("workers", "table_mb", "table_plies", "compile"),
)
_PATH_KEYS = ("evaluation", "book", "tablebase")  # whatever their values look like
_DEFAULT_SECONDS = 0.05
_BETWEEN_SETTINGS = re.compile(r",(?=\s*[\w-]+\s*=)")


def side_from(
    texts: Iterable[str],
    game: str,
    settings: Iterable[str],
    position: str,
    shared: Mapping[str, Any],
) -> Side:
    """`texts` hold the player's options, `player=random`, `game=GAME`, and any of the game's options.

    `settings` and `shared` are the game's and the player's options that both sides start from.
    """
    parts = [part for text in texts for part in _BETWEEN_SETTINGS.split(text)]
    for part in parts:
        if not all(part.partition("=")[:2]):
            raise InputError(f"a side takes KEY=VALUE, such as depth=6, not {part!r:.60}")
    own = {key.replace("-", "_"): text for key, text in split_settings(parts).items()}
    game, kind = own.pop("game", game), own.pop("player", "search")
    options = arguments_for(ParallelPlayer, game, {key: own.pop(key) for key in _PLAYER_KEYS if key in own})
    options |= {key: own.pop(key) for key in _PATH_KEYS if key in own}
    game_options = split_settings(settings) | own
    loaded = load_game(game, [f"{key}={text}" for key, text in game_options.items()])
    return Side(loaded.board(position), _player(kind, options, shared))


def _player(kind: str, options: dict[str, Any], shared: Mapping[str, Any]) -> Player:
    if kind == "random":
        if options:
            raise InputError(f"a random player has no use for {', '.join(options)}; leave it out")
        return RandomPlayer()
    if kind != "search":
        raise InputError(f"player must be search or random, not {kind!r:.60}")
    has_own_limit = any(limit in options for limit in LIMITS)
    options = {key: value for key, value in shared.items() if not (has_own_limit and key in LIMITS)} | options
    if all(options.get(limit) is None for limit in LIMITS):
        options["time"] = _DEFAULT_SECONDS
    return ParallelPlayer(**options)
