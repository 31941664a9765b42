"""The board as one side sees it, for the evaluation."""

from typing import NamedTuple

from . import lookups
from .position import PAWN, Position


class Side(NamedTuple):
    colour: int
    ours: int
    theirs: int
    king: int
    their_king: int
    flip: int  # turns a square so that this side plays upwards, with its king on the files e to h


def side_of(board: Position, colour: int) -> Side:
    ours, theirs, king, their_king = board.own, board.other, board.own_king & 63, board.other_king & 63
    if colour != board.turn:
        ours, theirs, king, their_king = theirs, ours, their_king, king
    return Side(colour, ours, theirs, king, their_king, (56 * colour | (0 if king & 4 else 7)) & 63)


def placement(side: Side, kind: int, square: int) -> int:
    """What a piece is worth on its square, given where the other king stands."""
    return lookups.PLACEMENT[4096 * (kind - PAWN) + 64 * (side.their_king ^ side.flip) + (square ^ side.flip)]


def distance(first: int, second: int) -> int:
    return max(abs((first & 7) - (second & 7)), abs((first >> 3) - (second >> 3)))
