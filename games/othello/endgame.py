"""Othello's last few moves, solved on two ints: there a table and a move list cost more than they save."""

from .bitboards import ALL, CORNERS, flips, last_flips, lowest, neighbours, odd_quadrants, playable, quadrant

_NO_MOVE = -65
_LISTED_ABOVE = 6  # empty squares; with no more, trying a square is quicker than finding all the moves
_BESIDE_CORNERS = 0x42C3_0000_0000_C342


def final_margin(own: int, other: int) -> int:
    """The disc difference of a finished game. Empty squares go to the winner."""
    mine, theirs = own.bit_count(), other.bit_count()
    return 64 - 2 * theirs if mine > theirs else 2 * mine - 64 if mine < theirs else 0


def endgame_bound(own: int, other: int, target: int) -> int:
    """A lower bound on the mover's result if it is above `target`, else an upper bound."""
    target = max(_NO_MOVE, min(target, 64))  # below that, no move would be tried
    return _bound(own, other, target, odd_quadrants(ALL ^ own ^ other))


def _bound(own: int, other: int, target: int, odd: int) -> int:
    best = _best_move(own, other, target, odd)
    if best != _NO_MOVE:
        return best
    reply = _best_move(other, own, -target - 1, odd)
    return final_margin(own, other) if reply == _NO_MOVE else -reply


def _best_move(own: int, other: int, target: int, odd: int) -> int:
    """Whoever plays in a quadrant with an `odd` number of empty squares may get its last move too."""
    empty = ALL ^ own ^ other
    left = empty.bit_count()
    if left == 2:
        return _best_of_two(own, other, target, lowest(empty), lowest(empty & empty - 1))
    moves, best = playable(own, other) if left > _LISTED_ABOVE else empty & neighbours(other), _NO_MOVE
    while moves and best <= target:
        choice = moves & odd or moves
        square = lowest(choice & CORNERS or choice & ~_BESIDE_CORNERS or choice)
        moves ^= 1 << square
        if flipped := flips(own, other, square):
            rest = (odd ^ quadrant(square)) & (empty ^ 1 << square)
            best = max(best, -_bound(other ^ flipped, own | flipped | 1 << square, -target - 1, rest))
    return best


def _best_of_two(own: int, other: int, target: int, first: int, second: int) -> int:
    best = _last_but_one(own, other, first, second)
    return best if best > target else max(best, _last_but_one(own, other, second, first))


def _last_but_one(own: int, other: int, square: int, last: int) -> int:
    flipped = flips(own, other, square)
    return -_last_move(other ^ flipped, own | flipped | 1 << square, last) if flipped else _NO_MOVE


def _last_move(own: int, other: int, square: int) -> int:
    lead = 2 * own.bit_count() - 63
    if flipped := last_flips(own, square):
        return lead + 2 * flipped + 1
    if flipped := last_flips(other, square):
        return lead - 2 * flipped - 1
    return lead + 1 if lead > 0 else lead - 1
