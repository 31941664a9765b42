"""Lets easyAI call a player. The package imports this, since its user need not import the adapter."""

from typing import Any

from parsearch.players.player import Player, choose_in_foreign_game


@choose_in_foreign_game.register(object)  # a game need not derive from easyAI's class
def _choose(game: Any, player: Player) -> Any:
    from parsearch.adapters import easyai

    return easyai.own_move(game, player.choose_move(easyai.as_board(game, scoring=player.scoring)))
