"""The legal moves, and the ways in which a game ends."""

from collections.abc import Iterator

from .bitboards import (
    BACK_RANKS,
    BETWEEN,
    BISHOP_RAYS,
    DARK_SQUARES,
    EVERYWHERE,
    FALLING,
    FILE_A,
    FILE_H,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    LINE,
    RANK_1,
    RISING,
    ROOK_RAYS,
    ahead,
    bishop_attacks,
    lowest,
    pawn_attacks,
    rook_attacks,
    shifted,
)
from .position import KNIGHT, QUEEN, WHITE, Position

FIFTY_MOVES = 100  # in plies


class Rules(Position):
    def legal_moves(self) -> Iterator[int]:
        return self._moves(~self.own, EVERYWHERE)

    def outcome(self) -> int | None:
        if not self._can_move():
            return -1 if self.checkers else 0
        return 0 if self.halfmove_clock >= FIFTY_MOVES or self._nobody_can_mate() else None

    def reversible_plies(self) -> int:
        return self.halfmove_clock

    def perft_leaves(self) -> int | None:
        """Published counts go on through drawn positions."""
        return None if self._can_move() else 0

    def _moves(self, wanted: int, wanted_by_pawns: int) -> Iterator[int]:
        """The legal moves that end on a wanted square, and any capture en passant."""
        allowed = self._answers_to_check()
        for way in range(4):
            targets, step = self._pawn_targets(way)
            targets &= allowed & wanted_by_pawns
            promoting = targets & BACK_RANKS
            targets ^= promoting
            while targets:
                yield lowest(targets) - step & 63 | lowest(targets) << 6
                targets &= targets - 1
            while promoting:
                for kind in range(QUEEN, KNIGHT - 1, -1):
                    yield lowest(promoting) - step & 63 | lowest(promoting) << 6 | kind << 12
                promoting &= promoting - 1

        takers = self._takers_en_passant(self.en_passant) if self.en_passant else 0
        while takers:
            yield lowest(takers) | self.en_passant << 6
            takers &= takers - 1

        pieces = self.own & ~self.pawns
        while pieces:
            origin = lowest(pieces)
            if origin == self.own_king:
                targets = self._king_targets(wanted)
            else:
                targets = self._piece_targets(origin) & allowed & wanted
            while targets:
                yield origin | lowest(targets) << 6
                targets &= targets - 1
            pieces &= pieces - 1

    def _answers_to_check(self) -> int:
        """Where a piece other than the king may land: on a lone checker or in its way."""
        if not self.checkers:
            return EVERYWHERE
        if self.checkers & self.checkers - 1:
            return 0
        return self.checkers | BETWEEN[self.own_king][lowest(self.checkers)]

    def _pawn_targets(self, way: int) -> tuple[int, int]:
        """Where pawns get by one of their four ways of moving, and the step that takes them there."""
        king, pawns, free = self.own_king & 63, self.own & self.pawns, ~self.pinned
        forward = 1 if self.turn == WHITE else -1
        if way == 0:
            pawns &= (free | RISING[king]) & ~(FILE_H if self.turn == WHITE else FILE_A)
            return shifted(pawns, 9 * forward) & self.other, 9 * forward
        if way == 1:
            pawns &= (free | FALLING[king]) & ~(FILE_A if self.turn == WHITE else FILE_H)
            return shifted(pawns, 7 * forward) & self.other, 7 * forward
        empty = ~(self.own | self.other)
        pushed = ahead(pawns & (free | FILE_A << (king & 7)), self.turn) & empty
        if way == 2:
            return pushed, 8 * forward
        return ahead(pushed, self.turn) & empty & RANK_1 << 24 + 8 * self.turn, 16 * forward

    def _piece_targets(self, origin: int) -> int:
        """For a knight, bishop, rook or queen. A pinned one stays on its line."""
        occupied = self.own | self.other
        targets = KNIGHT_ATTACKS[origin] if self.knights >> origin & 1 else 0
        if self.diagonal >> origin & 1:
            targets = bishop_attacks(origin, occupied)
        if self.straight >> origin & 1:
            targets |= rook_attacks(origin, occupied)
        return targets & LINE[self.own_king][origin] if self.pinned >> origin & 1 else targets

    def _king_targets(self, wanted: int) -> int:
        king = self.own_king & 63
        guarded = KING_ATTACKS[self.other_king] | pawn_attacks(self.other & self.pawns, self.turn ^ 1)
        steps, safe = KING_ATTACKS[king] & wanted & ~guarded, 0
        while steps:
            safe |= 0 if self._pieces_guard(lowest(steps)) else steps & -steps
            steps &= steps - 1
        rights = self.castling >> 2 * self.turn & 3
        if rights and not self.checkers:
            occupied, landings = self.own | self.other, wanted & ~guarded
            if rights & 1 and safe >> king + 1 & 1 and not occupied >> king + 1 & 0b11:
                safe |= 0 if self._pieces_guard(king + 2) else 1 << king + 2 & landings
            if rights & 2 and safe >> king - 1 & 1 and not occupied >> king - 3 & 0b111:
                safe |= 0 if self._pieces_guard(king - 2) else 1 << king - 2 & landings
        return safe

    def _pieces_guard(self, square: int) -> bool:
        """Whether a knight or slider would attack the mover's king there. The king cannot shield itself."""
        occupied = (self.own | self.other) ^ 1 << self.own_king
        attackers = KNIGHT_ATTACKS[square] & self.knights & self.other
        if BISHOP_RAYS[square] & self.diagonal & self.other:
            attackers |= bishop_attacks(square, occupied) & self.diagonal
        if ROOK_RAYS[square] & self.straight & self.other:
            attackers |= rook_attacks(square, occupied) & self.straight
        return attackers & self.other != 0

    def _can_move(self) -> bool:
        free_pawns = self.own & self.pawns & ~self.pinned
        if not self.checkers and ahead(free_pawns, self.turn) & ~(self.own | self.other):
            return True
        if self._king_targets(~self.own):
            return True
        for _ in self.legal_moves():
            return True
        return False

    def _nobody_can_mate(self) -> bool:
        """One knight at most, or only bishops that all stand on one colour."""
        if self.pawns | self.straight:
            return False
        if self.knights:
            return (self.knights | self.diagonal).bit_count() == 1
        return self.diagonal & DARK_SQUARES == 0 or self.diagonal & ~DARK_SQUARES == 0
