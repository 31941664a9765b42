"""Weights added up in advance, so that a piece costs the evaluation few lookups.

Squares are as `Side.flip` turns them.
"""

from . import fitted_weights as weights
from .position import KING, PAWN

_SQUARES = range(64)


def _alone(kind: int, their_king: int) -> list[int]:
    start = 128 * (kind - PAWN) + 64 * (their_king % 8 < 4)
    worth, advance = weights.WORTH[kind - PAWN], weights.ADVANCE[kind - PAWN]
    return [worth + advance * (square // 8) + weights.SQUARES[start + square] for square in _SQUARES]


def _around(king: int, entries: tuple[int, ...]) -> list[int]:
    return [
        entries[8 * (7 + rank - king // 8) + abs(file - king % 8)] for rank in range(8) for file in range(8)
    ]


def _placements(kind: int) -> tuple[int, ...]:
    approach = weights.APPROACH[120 * (kind - PAWN) :] if kind != KING else (0,) * 120
    wings = _alone(kind, 0), _alone(kind, 7)
    return tuple(
        alone + near
        for king in _SQUARES
        for alone, near in zip(wings[king % 8 // 4], _around(king, approach), strict=True)
    )


# By 4096 for each kind after the pawn, 64 for each square of the other king, and the piece's square
PLACEMENT = tuple(entry for kind in range(PAWN, KING + 1) for entry in _placements(kind))
# By 64 for each square of the own king, and the pawn's square
SHELTER = tuple(entry for king in _SQUARES for entry in _around(king, weights.SHELTER))
# By 32 for each kind after the knight, and the squares in reach
MOBILITY = tuple(
    entry + weights.MOBILITY_STEP[at // 32] * (at % 32) for at, entry in enumerate(weights.MOBILITY)
)
