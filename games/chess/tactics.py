"""Which moves to try first, and which to play out past the horizon."""

from collections.abc import Iterator

from .bitboards import BACK_RANKS, bishop_attacks, pawn_attacks, rook_attacks
from .position import EMPTY, KING, PAWN, QUEEN
from .rules import Rules

_WORTH = (0, 1, 3, 3, 5, 9, 100)  # in pawns, by kind


class Tactics(Rules):
    def is_forcing(self) -> bool:
        return self.checkers != 0

    def noisy_moves(self) -> Iterator[int]:
        """Captures and promotions to a queen, unless the exchange that follows loses material."""
        for move in self._moves(self.other, self.other | BACK_RANKS):
            if move >> 12 in (EMPTY, QUEEN) and not self._loses_material(move):
                yield move

    def play_null_move(self) -> bool:
        """Not with only pawns beside the king, where zugzwang is common."""
        if self.checkers or not self.own & (self.knights | self.diagonal | self.straight):
            return False
        self.halfmove_clock = 0  # no repetition may reach across it
        self._end_turn(0)
        return True

    def move_value(self, move: int) -> int:
        """Sound captures, the largest victim first; then quiet moves; then whatever gives a piece away."""
        origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
        if promotion not in (EMPTY, QUEEN):
            return -200
        gain = self._gain(move)
        if gain == 0:
            guarded = pawn_attacks(self.other & self.pawns, self.turn ^ 1)
            return -150 if guarded >> target & 1 and not self.pawns >> origin & 1 else 0
        value = 8 * gain - self.piece_at(origin)
        return value - 140 if self._loses_material(move) else value

    def _gain(self, move: int) -> int:
        """What a move wins at once, by capture and promotion."""
        origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
        gain = _WORTH[self.piece_at(target)]
        if promotion:
            return gain + _WORTH[promotion] - _WORTH[PAWN]
        return _WORTH[PAWN] if target == self.en_passant and self.pawns >> origin & 1 else gain

    def _loses_material(self, move: int) -> bool:
        """Both sides take on the target with their cheapest piece, while it pays. Pins are ignored."""
        origin, target = move & 63, move >> 6 & 63
        standing = move >> 12 or self.piece_at(origin)
        lead = self._gain(move)  # of the side that took last
        if standing == KING or lead >= _WORTH[standing]:
            return False
        occupied = (self.own | self.other) ^ 1 << origin
        attackers = self._attackers(target, occupied) & occupied
        mover_took_last = True
        while True:
            taker, kind = self._cheapest(attackers & (self.other if mover_took_last else self.own))
            if not taker:
                return not mover_took_last
            lead = _WORTH[standing] - lead
            if lead < int(mover_took_last):  # an even exchange counts for the mover
                return not mover_took_last
            occupied ^= taker
            attackers |= bishop_attacks(target, occupied) & self.diagonal
            attackers |= rook_attacks(target, occupied) & self.straight
            attackers &= occupied
            standing, mover_took_last = kind, not mover_took_last

    def _cheapest(self, pieces: int) -> tuple[int, int]:
        """One of the least valuable of `pieces`, as a set of one square, and its kind."""
        kind = PAWN
        bishops, rooks = self.diagonal & ~self.straight, self.straight & ~self.diagonal
        for alike in (self.pawns, self.knights, bishops, rooks, self.diagonal):
            found = pieces & alike
            if found:
                return found & -found, kind
            kind += 1
        return pieces, KING
