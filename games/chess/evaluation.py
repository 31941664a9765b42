"""A position's worth in centipawns.

It is a sum of weights, plus the square of each side's pressure on the other king, scaled by how hard the
ending is to win. The pieces left on the board blend each weight's middlegame and endgame parts.
"""

from . import fitted_weights as weights
from .bitboards import DARK_SQUARES, EVERYWHERE
from .pawns import passed_pawns, structure
from .perspective import Side, distance, side_of
from .pieces import activity, king_attack, threats
from .position import BLACK, WHITE, Position
from .tapered import FULL_FORCE, blend

PRESSURE_UNIT = 1024  # a pressure of 32 is worth a centipawn
FULL_SCALE, LEAST_SCALE = 256, 16
_EVEN, _AHEAD, _FAR_AHEAD, _OPPOSITE_BISHOPS, _ONLY_OPPOSITE_BISHOPS, _ONLY_ROOKS, _ONLY_PAWNS = range(7)


def evaluate(board: Position) -> int:
    balance, own_pressure, other_pressure = terms(board)
    force = phase(board)
    own, other = max(blend(own_pressure, force), 0), max(blend(other_pressure, force), 0)
    score = blend(balance, force) + (own * own - other * other) // PRESSURE_UNIT
    leader = side_of(board, board.turn ^ (score < 0))
    scale = max(FULL_SCALE + blend(weights.SCALE[ending(board, leader)], force), LEAST_SCALE)
    lead = abs(score) * scale // FULL_SCALE + _mating_drive(board, leader)
    return -lead if score < 0 else lead


def terms(board: Position) -> tuple[int, int, int]:
    """Three sums of weights: the mover's advantage, its pressure on the other king, and that on its own."""
    # By colour and not by turn, so that each side's directions are constants in compiled code.
    white, black = side_of(board, WHITE), side_of(board, BLACK)
    balance = structure(board, white) - structure(board, black)
    white_score, white_pressure, white_reach = activity(board, white)
    black_score, black_pressure, black_reach = activity(board, black)
    white_score += threats(board, white, white_reach, black_reach)
    black_score += threats(board, black, black_reach, white_reach)
    white_pressure += king_attack(board, white, white_reach, black_reach)
    black_pressure += king_attack(board, black, black_reach, white_reach)
    white_score += passed_pawns(board, white, black_reach.once, white_reach.once)
    black_score += passed_pawns(board, black, white_reach.once, black_reach.once)
    balance += white_score - black_score
    initiative = weights.TEMPO + weights.PINNED * (board.pinned & ~board.pawns).bit_count()
    if board.turn == WHITE:
        return initiative + balance, white_pressure, black_pressure
    return initiative - balance, black_pressure, white_pressure


def phase(board: Position) -> int:
    return min(_force(board, EVERYWHERE), FULL_FORCE)


def ending(board: Position, leader: Side) -> int:
    """The index into `weights.SCALE`."""
    force, their_force = _force(board, leader.ours), _force(board, leader.theirs)
    if force - their_force >= 2:
        can_mate = leader.ours & (board.diagonal | board.straight) != 0 or force > 6
        kind = _FAR_AHEAD if force - their_force >= 4 and can_mate else _AHEAD
    elif _are_opposite(board.diagonal & ~board.straight, leader):
        kind = _ONLY_OPPOSITE_BISHOPS if force + their_force == 6 else _OPPOSITE_BISHOPS
    elif board.knights | board.diagonal:
        kind = _EVEN
    else:
        kind = _ONLY_ROOKS if board.straight else _ONLY_PAWNS
    return 6 * kind + min((leader.ours & board.pawns).bit_count(), 5)


def _are_opposite(bishops: int, side: Side) -> bool:
    """Whether each side has one bishop, and they stand on different shades."""
    dark, ours = bishops & DARK_SQUARES, bishops & side.ours
    return bishops.bit_count() == 2 and dark.bit_count() == ours.bit_count() == 1


def _force(board: Position, pieces: int) -> int:
    """In pawns, without the pawns themselves."""
    queens = pieces & board.diagonal & board.straight
    light = pieces & (board.knights | board.diagonal)
    return 3 * light.bit_count() + 5 * (pieces & board.straight).bit_count() + queens.bit_count()


def _mating_drive(board: Position, leader: Side) -> int:
    """Drives a beaten king to the edge, and brings the winner's close."""
    if leader.theirs & board.pawns or _force(board, leader.ours) - _force(board, leader.theirs) < 4:
        return 0
    if ending(board, leader) == 6 * _AHEAD:  # two knights
        return 0
    file, rank = leader.their_king & 7, leader.their_king >> 3
    inward = min(file, 7 - file) + min(rank, 7 - rank)
    return 28 * (6 - inward) + 24 * (7 - distance(leader.king, leader.their_king))
