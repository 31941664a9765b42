"""Othello's last few moves, solved on two ints: there a table and a move list cost more than they save."""

from .bitboards import ALL, CORNERS, flips, lowest, odd_quadrants, playable

_NO_MOVE = -65


def final_margin(own: int, other: int) -> int:
    """The disc difference of a finished game. Empty squares go to the winner."""
    mine, theirs = own.bit_count(), other.bit_count()
    return 64 - 2 * theirs if mine > theirs else 2 * mine - 64 if mine < theirs else 0


def endgame_bound(own: int, other: int, target: int) -> int:
    """A lower bound on the mover's result if it is above `target`, else an upper bound."""
    best = _best_move(own, other, target)
    if best != _NO_MOVE:
        return best
    reply = _best_move(other, own, -target - 1)
    return final_margin(own, other) if reply == _NO_MOVE else -reply


def _best_move(own: int, other: int, target: int) -> int:
    empty = ALL ^ own ^ other
    if empty.bit_count() == 2:
        return _best_of_two(own, other, target, lowest(empty), lowest(empty & empty - 1))
    moves, best = playable(own, other), _NO_MOVE
    odd = odd_quadrants(empty)  # whoever plays there may get that quadrant's last move too
    while moves and best <= target:
        choice = moves & odd or moves
        square = lowest(choice & CORNERS or choice)
        moves ^= 1 << square
        flipped = flips(own, other, square)
        best = max(best, -endgame_bound(other ^ flipped, own | flipped | 1 << square, -target - 1))
    return best


def _best_of_two(own: int, other: int, target: int, first: int, second: int) -> int:
    best = _last_but_one(own, other, first, second)
    return best if best > target else max(best, _last_but_one(own, other, second, first))


def _last_but_one(own: int, other: int, square: int, last: int) -> int:
    flipped = flips(own, other, square)
    return -_last_move(other ^ flipped, own | flipped | 1 << square, last) if flipped else _NO_MOVE


def _last_move(own: int, other: int, square: int) -> int:
    lead = 2 * own.bit_count() - 63
    flipped = flips(own, other, square)
    if flipped:
        return lead + 2 * flipped.bit_count() + 1
    flipped = flips(other, own, square)
    if flipped:
        return lead - 2 * flipped.bit_count() - 1
    return lead + 1 if lead > 0 else lead - 1
