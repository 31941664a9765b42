"""What `play` and `view` share: the person's side, and the engine that has the other."""

import enum
import random
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from parsearch.board.protocol import Board
from parsearch.cli.answering import checked_evaluation
from parsearch.cli.options import named_as_options
from parsearch.engine.tablebase import checked_tablebase
from parsearch.players.searching import ParallelPlayer


class Side(enum.StrEnum):
    FIRST = "first"
    SECOND = "second"
    RANDOM = "random"

    def drawn(self, seed: int | None) -> "Side":
        return random.Random(seed).choice([Side.FIRST, Side.SECOND]) if self is Side.RANDOM else self

    def turn_on(self, board: Board) -> int:
        return int(board.turn if self is Side.FIRST else 1 - board.turn)


SideOption = Annotated[Side, Option(help="Whether you make the first move from POSITION.")]
Ponder = Annotated[bool, Option("--ponder", help="Let the engine think while you do.")]
Skill = Annotated[
    int | None, Option(metavar="N", help="From 0, a beginner, to 10. By default, full strength.")
]


def player_for(
    board: Board, evaluation: Path | None, book: Path | None, tablebase: Path | None, **options: Any
) -> ParallelPlayer:
    learned, base = checked_evaluation(board, evaluation, book), checked_tablebase(tablebase, board)
    with named_as_options():
        return ParallelPlayer(evaluation=learned, book=book, tablebase=base, **options)
