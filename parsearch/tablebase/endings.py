"""Whether a solve should list nothing beyond a win in one.

In a game that ends with the capture of a king, most positions arise only after such a win was passed up. But
the listing must then ask for the outcome after every move, where it would ask once for each position.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from parsearch.board.protocol import Board, counts_margins
from parsearch.board.repetition import untracked, without_history
from parsearch.tablebase.choice_of_keys import while_time_lasts

LEAST_SHARE = 0.1  # of the positions in random games that have a win in one


def pays_to_skip_endings(root: Board, samples: Sequence[Board]) -> bool:
    """Never where a win in one might not be the best move, or might come too late."""
    if counts_margins(type(root)) or (root.repetition and root.repetition.ply_limit):
        return False
    with contextlib.suppress(Exception):  # the listing meets the game's mistake again, and tells where
        wins = [_wins_in_one(board) for board in while_time_lasts(samples) if board.outcome() is None]
        return sum(wins) >= LEAST_SHARE * len(wins)
    return False


def _wins_in_one(board: Board) -> bool:
    for move in board.legal_moves():
        untracked(type(board), "play")(child := without_history(board), move)
        if (child.outcome() or 0) * (1 if child.turn == board.turn else -1) > 0:
            return True
    return False
