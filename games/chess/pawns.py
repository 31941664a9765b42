"""What one side's pawns are worth."""

from . import fitted_weights as weights
from . import lookups
from .bitboards import ahead, all_ahead, beside, lowest, pawn_attacks
from .perspective import Side, distance, placement
from .position import PAWN, Position


def structure(board: Position, side: Side) -> int:
    colour, pawns, their_pawns = side.colour, side.ours & board.pawns, side.theirs & board.pawns
    before = all_ahead(pawns, colour)
    weak = pawns & ~beside(pawns | before) & ~all_ahead(their_pawns, colour ^ 1)
    abreast, supported = pawns & beside(pawns), pawns & pawn_attacks(pawns, colour)
    score = (
        weights.WEAK_ON_OPEN_FILE * weak.bit_count()
        + weights.DOUBLED * (pawns & before).bit_count()
        + weights.ABREAST * abreast.bit_count()
        + weights.SUPPORTED * supported.bit_count()
        + weights.ADVANCED_AND_CONNECTED * ((abreast | supported) & _FAR_HALF[colour & 1]).bit_count()
    )
    while pawns:
        square = lowest(pawns) & 63
        pawns &= pawns - 1
        score += (
            placement(side, PAWN, square)
            + lookups.SHELTER[64 * (side.king ^ side.flip) + (square ^ side.flip)]
        )
    return score


def passed_pawns(board: Position, side: Side, attacked: int, defended: int) -> int:
    """`attacked` by the opponent, and `defended` by this side."""
    colour, pawns, occupied = side.colour, side.ours & board.pawns, side.ours | side.theirs
    watched = all_ahead(side.theirs & board.pawns, colour ^ 1)
    passed = pawns & ~(watched | beside(watched) | all_ahead(pawns, colour ^ 1))
    score = 0
    while passed:
        square, pawn = lowest(passed), passed & -passed
        passed ^= pawn
        step, path = (square ^ side.flip) >> 3 & 7, all_ahead(pawn, colour)
        stop = lowest(ahead(pawn, colour))
        score += (
            weights.PASSED[step]
            + weights.PASSED_AND_BLOCKED[step] * (occupied >> stop & 1)
            + weights.PASSED_WITH_SAFE_STEP[step] * ((~attacked | defended) >> stop & 1)
            + weights.PASSED_WITH_FREE_PATH[step] * (path & (side.theirs | attacked) == 0)
            + weights.PASSED_AND_CONNECTED[step] * (pawn & (beside(pawns) | pawn_attacks(pawns, colour)) != 0)
            + weights.PASSED_FAR_FROM_KING[step] * min(distance(side.king, stop), 5)
            + weights.PASSED_FAR_FROM_THEIR_KING[step] * min(distance(side.their_king, stop), 5)
        )
        if side.theirs & ~board.pawns == 1 << side.their_king and not path & occupied:
            goal = (56 | square ^ side.flip) ^ side.flip
            chase = distance(side.their_king, goal) - (colour != board.turn)
            score += weights.UNSTOPPABLE * (min(7 - step, 5) < chase)
    return score


_FAR_HALF = (0xFFFF_FFFF << 32, 0xFFFF_FFFF)
