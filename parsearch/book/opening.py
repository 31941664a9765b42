"""The positions of an opening book."""

from __future__ import annotations

from collections.abc import Callable

from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.identity.positions import Keys


def positions_by_ply(
    start: Board, plies: int, keys: Keys, copy: Callable[[Board], Board]
) -> list[list[Board]]:
    """The running games up to `plies` from `start`, one for each set of transpositions and images."""
    levels, seen = [[start]], {keys.of(start)}
    while len(levels) <= plies and levels[-1]:
        level = []
        for board in levels[-1]:
            for move in options_of(board):
                child = copy(board)
                child.play(move)
                if child.outcome() is None and (key := keys.of(child)) not in seen:
                    seen.add(key)
                    level.append(child)
        levels.append(level)
    return levels
