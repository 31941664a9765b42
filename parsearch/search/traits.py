"""The constants that fit a `Searcher` to a game."""

from parsearch.board.protocol import Board, defines
from parsearch.search.score import Scale


def traits_of(game: type[Board], scale: Scale) -> dict[str, int]:
    rule = game.repetition
    return {
        "WON": scale.WON,
        "TOP": scale.TOP,
        "INFINITY": scale.INFINITY,
        "SCORED": bool(game.scored),
        "HAS_BOUNDS": defines(game, "score_bounds"),
        "HAS_MOVE_VALUES": defines(game, "move_value"),
        "HAS_QUIESCENCE": defines(game, "noisy_moves") or defines(game, "is_forcing"),
        "DRAW_AT": rule.draw_at if rule else 0,
        "SHORTEST_CYCLE": rule.shortest_cycle if rule else 0,
        "PLY_LIMIT": (rule.ply_limit or 0) if rule else 0,
    }
