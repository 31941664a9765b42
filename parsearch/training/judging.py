"""The match that tells what a training has gained."""

from __future__ import annotations

import contextlib
from time import perf_counter
from typing import TYPE_CHECKING

from parsearch.board.protocol import Board, defines
from parsearch.matches.playing import Pair, Side
from parsearch.matches.runner import play_pairs
from parsearch.matches.spreading import can_spread
from parsearch.matches.tally import MatchResult, elo_in_words
from parsearch.network.learned import Evaluation
from parsearch.players.searching import ParallelPlayer
from parsearch.training.self_play import LONGEST_GAME

if TYPE_CHECKING:
    from parsearch.training.course import Stage

_SHARE = 0.1  # of the training's time
_SHORTEST_SECONDS, _LONGEST_SECONDS = 4.0, 120.0
_FEWEST_PAIRS, _USUAL_PAIRS, _MOST_PAIRS = 8, 100, 500
_MOVE_SECONDS = 0.002, 0.1  # the least and the most
_FEWEST_NODES = 100  # a move
_OPENING_PLIES = 4
_TABLE_MB = 16


def play(
    board: Board, stage: Stage, start: Evaluation | None, seconds: float, seed: int, jobs: int, compile: bool
) -> MatchResult:
    """`seconds` are those of the whole training."""
    allowed = max(min(seconds, _SHORTEST_SECONDS), min(seconds * _SHARE, _LONGEST_SECONDS))
    share = allowed * jobs / (2 * _USUAL_PAIRS * stage.plies)
    per_move = max(_MOVE_SECONDS[0], min(max(share, _FEWEST_NODES * stage.node_seconds), _MOVE_SECONDS[1]))
    sides = [
        Side(
            board,
            ParallelPlayer(time=per_move, workers=1, table_mb=_TABLE_MB, compile=compile, evaluation=each),
        )
        for each in (stage.evaluation, start)
    ]
    playing = play_pairs(
        sides,
        pairs=_MOST_PAIRS,
        seed=seed,
        opening_plies=min(_OPENING_PLIES, int(stage.plies) // 3),
        max_plies=LONGEST_GAME,
        jobs=jobs if can_spread(sides) else 1,
    )
    played, deadline = dict[int, Pair](), None
    with sides[0].player, sides[1].player, contextlib.closing(playing):
        for number, pair in playing:
            played[number], deadline = pair, deadline or perf_counter() + allowed
            if len(played) >= _FEWEST_PAIRS and perf_counter() > deadline:
                break
    return MatchResult.of(played)


def name_of_start(board: Board, start: Evaluation | None) -> str:
    if start is not None:
        return "the evaluation that it started from"
    return "the game's own evaluate()" if defines(type(board), "evaluate") else "a search with no evaluation"


def verdict(result: MatchResult, opponent: str) -> str:
    figures = f"It took {result.score:.1%} of {result.games} games; Elo {elo_in_words(result)}"
    if result.elo_low > 0:
        return f"{figures}\nIt is stronger than {opponent}."
    finding = f"is weaker than {opponent}" if result.elo_high < 0 else "is not shown to be stronger"
    return f"{figures}\nThe training gained nothing: it {finding}. Train for longer, or see docs/training.md."
