"""A position's worth in centipawns.

Each term has a middlegame and an endgame value, packed into one int so that they add up together. The
pieces left on the board decide how the two are blended.
"""

import math

from .bitboards import (
    DARK_SQUARES,
    EVERYWHERE,
    FILE_A,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    ahead,
    beside,
    bishop_attacks,
    lowest,
    pawn_attacks,
    rook_attacks,
)
from .position import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, WHITE, Position

_ENDGAME_UNIT = 1 << 20
_FULL_FORCE = 62  # of both sides at the start; see `_force`


def _pair(middlegame: float, endgame: float) -> int:
    return round(middlegame) + round(endgame) * _ENDGAME_UNIT


def _centrality(square: int) -> int:
    """From 0 in a corner to 6 in the centre."""
    file, rank = square & 7, square >> 3
    return min(file, 7 - file) + min(rank, 7 - rank)


def _placement(kind: int, square: int) -> int:
    """The worth of a white piece on a square."""
    rank, inward, central = square // 8, min(square % 8, 7 - square % 8), _centrality(square) - 3
    if kind == PAWN:
        return _pair(80 + (0, 1, 4, 10)[inward] * min(rank - 1, 2) + 2 * rank, 105 + 3 * rank)
    if kind == KNIGHT:
        return _pair(325 + 8 * central + 4 * min(rank, 5) - 10, 315 + 8 * central)
    if kind == BISHOP:
        return _pair(340 + 3 * central - 14 * (rank == 0), 330 + 4 * central)
    if kind == ROOK:
        return _pair(470 + 4 * inward + 18 * (rank == 6), 545 + 14 * (rank == 6))
    if kind == QUEEN:
        return _pair(980 + central, 1000 + 6 * central)
    return _pair((22, 32, 6, -8)[inward] - 24 * min(rank, 4), 12 * central) if kind == KING else 0


def _mobility(usual: int, middlegame: int, endgame: int) -> tuple[int, ...]:
    """By the number of squares in reach. The first few matter most."""
    surplus = (math.sqrt(count + 1) - math.sqrt(usual + 1) for count in range(28))
    return tuple(_pair(middlegame * more, endgame * more) for more in surplus)


_PLACEMENT = tuple(tuple(_placement(kind, square) for square in range(64)) for kind in range(KING + 1))
_MOBILITY = ((0,) * 28,) * 2 + (
    _mobility(4, 18, 18),
    _mobility(6, 22, 24),
    _mobility(6, 13, 24),
    _mobility(12, 10, 22),
)
_PASSED = tuple(_pair(3 * steps**2, 8 + 4.5 * steps**2) for steps in (0, 0, 1, 2, 3, 4, 5, 0))  # by rank
_UNSTOPPABLE = _pair(0, 450)
_ISOLATED, _DOUBLED, _CONNECTED = _pair(-10, -12), _pair(-10, -20), _pair(6, 6)
_BISHOP_PAIR = _pair(28, 48)
_NO_OWN_PAWN, _NO_PAWN = _pair(14, 8), _pair(18, 2)  # on a rook's file
_HARASSED, _LOOSE = _pair(38, 30), _pair(16, 16)  # for a piece attacked by a cheaper one, or undefended
_PRESSURE = (0, 0, 4, 4, 5, 8)  # by kind, for attacking the king's surroundings
_TEMPO = _pair(14, 8)


def evaluate(board: Position) -> int:
    own, own_reach, own_pressure = _pieces(board, board.turn)
    other, other_reach, other_pressure = _pieces(board, board.turn ^ 1)
    own += _prospects(board, board.turn, own_reach, other_reach, own_pressure)
    other += _prospects(board, board.turn ^ 1, other_reach, own_reach, other_pressure)
    total = own - other + _TEMPO
    endgame = (total + _ENDGAME_UNIT // 2) // _ENDGAME_UNIT
    middlegame = total - endgame * _ENDGAME_UNIT
    force = min(_force(board, EVERYWHERE), _FULL_FORCE)
    score = (middlegame * force + endgame * (_FULL_FORCE - force)) // _FULL_FORCE
    if score >= 0:
        return _winnable(board, board.turn, score)
    return -_winnable(board, board.turn ^ 1, -score)


def _sides(board: Position, colour: int) -> tuple[int, int, int, int]:
    """The pieces of `colour`, the opponent's, and their two kings in the same order."""
    if colour == board.turn:
        return board.own, board.other, board.own_king & 63, board.other_king & 63
    return board.other, board.own, board.other_king & 63, board.own_king & 63


def _force(board: Position, pieces: int) -> int:
    """In pawns, without the pawns themselves."""
    queens = pieces & board.diagonal & board.straight
    light = pieces & (board.knights | board.diagonal)
    return 3 * light.bit_count() + 5 * (pieces & board.straight).bit_count() + queens.bit_count()


def _distance(first: int, second: int) -> int:
    return max(abs((first & 7) - (second & 7)), abs((first >> 3) - (second >> 3)))


def _all_ahead(squares: int, colour: int) -> int:
    if colour == WHITE:
        squares |= squares << 8
        squares |= squares << 16
        return (squares | squares << 32) << 8 & EVERYWHERE
    squares |= squares >> 8
    squares |= squares >> 16
    return (squares | squares >> 32) >> 8


def _pieces(board: Position, colour: int) -> tuple[int, int, int]:
    """One side's worth in pieces, what it attacks without its king, and its pressure on the other king."""
    ours, theirs, king, their_king = _sides(board, colour)
    occupied, flip = ours | theirs, 56 * colour
    our_pawns, their_pawns = ours & board.pawns, theirs & board.pawns
    useful = ~(our_pawns | 1 << king | pawn_attacks(their_pawns, colour ^ 1))
    zone = KING_ATTACKS[their_king] | ahead(KING_ATTACKS[their_king], colour ^ 1)
    reach = pawn_attacks(our_pawns, colour)
    harassed = reach & theirs & ~board.pawns
    score, pressure, attackers = _PLACEMENT[KING][king ^ flip], 0, 0

    pieces = ours & ~board.pawns & ~(1 << king)
    while pieces:
        square = lowest(pieces)
        pieces &= pieces - 1
        if board.knights >> square & 1:
            kind, attacks, dearer = KNIGHT, KNIGHT_ATTACKS[square], board.straight
        elif not board.straight >> square & 1:
            attacks = bishop_attacks(square, occupied & ~(ours & board.diagonal))
            kind, dearer = BISHOP, board.straight
        elif not board.diagonal >> square & 1:
            attacks = rook_attacks(square, occupied & ~(ours & board.straight))
            kind, dearer = ROOK, board.straight & board.diagonal
            file = FILE_A << (square & 7)
            score += _NO_OWN_PAWN * (file & our_pawns == 0) + _NO_PAWN * (file & board.pawns == 0)
        else:
            attacks = bishop_attacks(square, occupied) | rook_attacks(square, occupied)
            kind, dearer = QUEEN, 0
        score += _PLACEMENT[kind][square ^ flip] + _MOBILITY[kind][(attacks & useful).bit_count()]
        reach |= attacks
        harassed |= attacks & theirs & dearer
        aims = int(attacks & zone != 0)
        attackers += aims
        pressure += aims * _PRESSURE[kind] + 2 * (attacks & KING_ATTACKS[their_king]).bit_count()

    bishops = ours & board.diagonal & ~board.straight
    if bishops & DARK_SQUARES and bishops & ~DARK_SQUARES:
        score += _BISHOP_PAIR
    return score + _HARASSED * harassed.bit_count(), reach, pressure if attackers > 1 else pressure // 3


def _prospects(board: Position, colour: int, reach: int, their_reach: int, pressure: int) -> int:
    """The terms that need to know what both sides attack."""
    ours, theirs, king, their_king = _sides(board, colour)
    defended = their_reach | KING_ATTACKS[their_king]
    loose = theirs & ~(1 << their_king) & (reach | KING_ATTACKS[king]) & ~defended
    score = _LOOSE * loose.bit_count() + _pawns(board, colour, defended)

    # The rest counts in the middlegame alone, so it needs no packing.
    pressure += 3 * (KING_ATTACKS[their_king] & reach & ~their_reach).bit_count()
    danger = min(pressure * pressure // 4, 600)
    return (
        score + (danger if ours & board.diagonal & board.straight else danger // 4) + _shelter(board, colour)
    )


def _shelter(board: Position, colour: int) -> int:
    """For pawns close in front of the king, and against files beside it that have none."""
    ours, _, king, _ = _sides(board, colour)
    pawns, row = ours & board.pawns, 1 << king | beside(1 << king)
    near = row | ahead(row, colour)
    covered = row & (_all_ahead(pawns, colour ^ 1) | pawns)
    missing = row.bit_count() - covered.bit_count()
    distant = (covered & ~(pawns | ahead(pawns & near, colour ^ 1))).bit_count()
    return -22 * missing - 9 * distant


def _pawns(board: Position, colour: int, defended: int) -> int:
    ours, theirs, king, their_king = _sides(board, colour)
    pawns, flip = ours & board.pawns, 56 * colour
    behind = _all_ahead(pawns, colour ^ 1)
    files = pawns | behind | _all_ahead(pawns, colour)
    score = _ISOLATED * (pawns & ~beside(files)).bit_count() + _DOUBLED * (pawns & behind).bit_count()
    score += _CONNECTED * (pawns & (beside(pawns) | pawn_attacks(pawns, colour))).bit_count()

    watched = _all_ahead(theirs & board.pawns, colour ^ 1)
    passed = pawns & ~(watched | beside(watched) | behind)
    while pawns:
        score += _PLACEMENT[PAWN][lowest(pawns) ^ flip]
        pawns &= pawns - 1
    while passed:
        square, pawn = lowest(passed), passed & -passed
        passed ^= pawn
        rank, stop, path = (square ^ flip) >> 3, lowest(ahead(pawn, colour)), _all_ahead(pawn, colour)
        advance = max(rank - 2, 0)
        escort = 5 * _distance(their_king, stop) - 3 * _distance(king, stop)
        freedom = 0 if (ours | theirs) >> stop & 1 else 4 if path & (theirs | defended) else 9
        score += _PASSED[rank] + advance * (escort + advance * freedom) * _ENDGAME_UNIT
        if theirs & ~board.pawns == 1 << their_king and not path & (ours | theirs):
            chase = _distance(their_king, (56 | square & 7) ^ flip) - (colour != board.turn)
            score += _UNSTOPPABLE * (min(7 - rank, 5) < chase)
    return score


def _winnable(board: Position, leader: int, lead: int) -> int:
    """Shrink a lead that cannot be turned into mate, and drive a beaten king to the edge."""
    ours, theirs, king, their_king = _sides(board, leader)
    if ours & board.pawns and theirs & board.pawns:
        return lead
    force, their_force = _force(board, ours), _force(board, theirs)
    only_knights = ours & (board.diagonal | board.straight) == 0
    if not ours & board.pawns and (force - their_force <= 3 or (only_knights and force <= 6)):
        return lead // 8
    if force - their_force >= 4 and not theirs & board.pawns:
        return lead + 14 * (6 - _centrality(their_king)) + 12 * (7 - _distance(king, their_king))
    return lead
