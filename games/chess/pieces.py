"""What one side's pieces are worth: where they stand, what they threaten, and how they press on the king."""

from typing import NamedTuple

from . import fitted_weights as weights
from . import lookups
from .bitboards import (
    DARK_SQUARES,
    FILE_A,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    ahead,
    all_ahead,
    beside,
    bishop_attacks,
    lowest,
    pawn_attacks,
    rook_attacks,
)
from .perspective import Side, placement
from .position import BISHOP, KING, KNIGHT, QUEEN, ROOK, Position

_OUTPOST_RANKS = (0xFF_FFFF << 24, 0xFF_FFFF << 16)


class Reach(NamedTuple):
    """The squares that one side attacks."""

    pawns: int
    knights: int
    bishops: int
    rooks: int
    queens: int
    once: int  # or more often, with anything
    twice: int


class _Tally(NamedTuple):
    score: int
    pressure: int
    once: int
    twice: int


def activity(board: Position, side: Side) -> tuple[int, int, Reach]:
    """The worth of the pieces by themselves, their pressure on the other king, and their reach."""
    colour, ours = side.colour, side.ours
    our_pawns, their_pawns = ours & board.pawns, side.theirs & board.pawns
    guarded, by_pawns = pawn_attacks(their_pawns, colour ^ 1), pawn_attacks(our_pawns, colour)
    useful = ~(our_pawns & ahead(ours | side.theirs, colour ^ 1) | 1 << side.king | guarded)
    knights, bishops = ours & board.knights, ours & board.diagonal & ~board.straight
    rooks, queens = ours & board.straight & ~board.diagonal, ours & board.straight & board.diagonal

    once, twice = by_pawns | KING_ATTACKS[side.king], by_pawns & KING_ATTACKS[side.king]
    tally = _Tally(placement(side, KING, side.king), 0, once, twice)
    tally, by_knights = _add_pieces(tally, board, side, KNIGHT, knights, useful)
    tally, by_bishops = _add_pieces(tally, board, side, BISHOP, bishops, useful)
    tally, by_rooks = _add_pieces(tally, board, side, ROOK, rooks, useful)
    tally, by_queens = _add_pieces(tally, board, side, QUEEN, queens, useful)
    score, pressure, once, twice = tally

    outposts = by_pawns & _OUTPOST_RANKS[colour & 1] & ~(guarded | all_ahead(guarded, colour ^ 1))
    score += (
        weights.BISHOP_PAIR * (bishops & bishops - 1 != 0)
        + weights.KNIGHT_OUTPOST * (knights & outposts).bit_count()
        + weights.BISHOP_OUTPOST * (bishops & outposts).bit_count()
        + weights.MINOR_BEHIND_PAWN * ((knights | bishops) & ahead(board.pawns, colour ^ 1)).bit_count()
        + weights.MINOR_WITH_PAWN * ((knights | bishops).bit_count() * our_pawns.bit_count())
        + weights.ROOK_PAIR * (rooks & rooks - 1 != 0)
    )
    return score, pressure, Reach(by_pawns, by_knights, by_bishops, by_rooks, by_queens, once, twice)


def _add_pieces(
    tally: _Tally, board: Position, side: Side, kind: int, pieces: int, useful: int
) -> tuple[_Tally, int]:
    """The tally with these pieces of one kind, and what they attack. Only `useful` squares add mobility."""
    score, pressure, once, twice = tally
    occupied, our_pawns, reach = side.ours | side.theirs, side.ours & board.pawns, 0
    zone = KING_ATTACKS[side.their_king] | ahead(KING_ATTACKS[side.their_king], side.colour ^ 1)
    while pieces:
        square = lowest(pieces) & 63
        pieces &= pieces - 1
        if kind == KNIGHT:
            attacks = KNIGHT_ATTACKS[square]
        elif kind == BISHOP:
            attacks = bishop_attacks(square, occupied & ~(board.diagonal & board.straight))
            shade = DARK_SQUARES if DARK_SQUARES >> square & 1 else ~DARK_SQUARES
            score += weights.PAWN_ON_BISHOPS_SHADE * (our_pawns & shade).bit_count()
        elif kind == ROOK:
            attacks = rook_attacks(square, occupied & ~(side.ours & board.straight))
            pawns = FILE_A << (square & 7) & board.pawns
            score += weights.ROOK_FILE[2 * (pawns & side.ours == 0) + (pawns & side.theirs == 0)]
        else:
            attacks = bishop_attacks(square, occupied) | rook_attacks(square, occupied)
        score += placement(side, kind, square)
        score += lookups.MOBILITY[32 * (kind - KNIGHT) + ((attacks & useful).bit_count() & 31)]
        pressure += weights.DANGER_FROM_PIECE[kind - KNIGHT] * (attacks & zone != 0)
        reach, once, twice = reach | attacks, once | attacks, twice | once & attacks
    return _Tally(score, pressure, once, twice), reach


def threats(board: Position, side: Side, reach: Reach, defence: Reach) -> int:
    colour, pieces = side.colour, side.theirs & ~board.pawns & ~(1 << side.their_king)
    queens, by_minors = pieces & board.diagonal & board.straight, reach.knights | reach.bishops
    weak = reach.once & ~defence.pawns & (~defence.twice | reach.twice)
    loose = reach.once & ~defence.once
    pushes = ahead(side.ours & board.pawns, colour) & ~(side.ours | side.theirs | defence.pawns)
    safe_pushes = pushes & (reach.once | ~defence.once)
    harassed = reach.pawns & pieces | by_minors & pieces & board.straight | reach.rooks & queens
    tempo = int(colour == board.turn)
    return (
        weights.HARASSED[2 * min(harassed.bit_count(), 2) + tempo]
        + weights.LOOSE_PIECE[tempo] * (loose & pieces).bit_count()
        + weights.LOOSE_PAWN[tempo] * (loose & side.theirs & board.pawns).bit_count()
        + weights.MINOR_ON_MINOR * (by_minors & pieces & ~board.straight).bit_count()
        + weights.WEAK_PIECE * (weak & pieces).bit_count()
        + weights.WEAK_PAWN * (weak & side.theirs & board.pawns).bit_count()
        + weights.PUSH_THREAT * (pawn_attacks(safe_pushes, colour) & pieces).bit_count()
        + weights.SAFE_PUSH * safe_pushes.bit_count()
        + weights.CONTESTED * (weak & defence.once).bit_count()
    )


def king_attack(board: Position, side: Side, reach: Reach, defence: Reach) -> int:
    """The pressure on the other king that depends on what both sides attack."""
    king, occupied = side.their_king, side.ours | side.theirs
    ring = KING_ATTACKS[king]
    weak = reach.once & ~defence.twice & (~defence.once | ring | defence.queens)
    safe = ~side.ours & (~defence.once | weak & reach.twice)
    diagonals, lines = bishop_attacks(king, occupied), rook_attacks(king, occupied)
    by_knights, by_bishops = KNIGHT_ATTACKS[king] & reach.knights, diagonals & reach.bishops
    by_rooks, by_queens = lines & reach.rooks, (diagonals | lines) & reach.queens
    row = 1 << king | beside(1 << king)
    shield = side.theirs & board.pawns
    return (
        weights.DANGER_BY_QUEEN[int(side.ours & board.diagonal & board.straight != 0)]
        + weights.DANGER_FROM_SAFE_CHECK[0] * (by_knights & safe != 0)
        + weights.DANGER_FROM_SAFE_CHECK[1] * (by_bishops & safe != 0)
        + weights.DANGER_FROM_SAFE_CHECK[2] * (by_rooks & safe != 0)
        + weights.DANGER_FROM_SAFE_CHECK[3] * (by_queens & safe != 0)
        + weights.DANGER_FROM_CHECK * ((by_knights | by_bishops | by_rooks) & ~side.ours).bit_count()
        + weights.DANGER_FROM_ATTACKED_SQUARE * (ring & reach.once).bit_count()
        + weights.DANGER_FROM_TWICE_ATTACKED_SQUARE * (ring & reach.twice).bit_count()
        + weights.DANGER_FROM_WEAK_SQUARE * (ring & weak).bit_count()
        + weights.DANGER_FROM_OPEN_FILE * (row & ~(shield | all_ahead(shield, side.colour))).bit_count()
        + weights.DANGER_WITH_GUARDED_SQUARE * (ring & (defence.knights | defence.bishops)).bit_count()
        + weights.DANGER_WITH_MOVE * (side.colour == board.turn)
    )
