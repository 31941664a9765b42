"""Where the pieces stand, what they attack, and what a move does to them.

A move is `origin | target << 6 | promotion << 12`. Castling is the king's move of two squares.
"""

from parsearch import Board, Derived, Int8, Int32, UInt64

from .bitboards import (
    BETWEEN,
    BISHOP_RAYS,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    ROOK_RAYS,
    bishop_attacks,
    lowest,
    pawn_attacks,
    rook_attacks,
)

WHITE, BLACK = 0, 1
EMPTY, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(7)
LETTERS = ".PNBRQK"
SQUARE_NAMES = tuple(file + rank for rank in "12345678" for file in "abcdefgh")

# The bits of `castling`, lowest first, are FEN's KQkq. Each needs a king and a rook on these squares.
CASTLING_HOMES = ((4, 7), (4, 0), (60, 63), (60, 56))
_RIGHTS_KEPT = tuple(
    sum(1 << right for right, homes in enumerate(CASTLING_HOMES) if square not in homes)
    for square in range(64)
)


class Position(Board):
    own: UInt64  # the mover's pieces
    pawns: UInt64
    knights: UInt64
    diagonal: UInt64  # bishops and queens
    straight: UInt64  # rooks and queens
    own_king: Int8
    other_king: Int8
    castling: Int8
    en_passant: Int8  # the square on which a pawn can legally take; 0 for none
    turn: Int8

    other: Derived[UInt64]
    checkers: Derived[UInt64]
    pinned: Derived[UInt64]
    halfmove_clock: Derived[Int32]
    move_number: Derived[Int32]

    def piece_at(self, square: int) -> int:
        """`EMPTY`, or the kind of the piece, whoever owns it."""
        if square == self.own_king or square == self.other_king:
            return KING
        diagonal, straight = self.diagonal >> square & 1, self.straight >> square & 1
        slider = BISHOP * diagonal + ROOK * straight - (BISHOP + ROOK - QUEEN) * (diagonal & straight)
        return PAWN * (self.pawns >> square & 1) + KNIGHT * (self.knights >> square & 1) + slider

    def play(self, move: int) -> None:
        origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
        path = 1 << origin | 1 << target
        passed = 0
        self.halfmove_clock += 1
        if self.other >> target & 1:
            self._take(target)
        self.own ^= path
        if self.pawns >> origin & 1:
            self.halfmove_clock = 0
            self.pawns ^= path
            if origin ^ target == 16:
                passed = target ^ 8
            elif promotion:
                self.pawns ^= 1 << target
                self._put(promotion, target)
            elif target == self.en_passant:
                self._take(target ^ 8)
        elif origin == self.own_king:
            self.own_king = target
            if abs(target - origin) == 2:
                rook_path = 0b1010 << origin if target > origin else 0b1001 << origin - 4
                self.own ^= rook_path
                self.straight ^= rook_path
        else:
            self.knights ^= path * (self.knights >> origin & 1)
            self.diagonal ^= path * (self.diagonal >> origin & 1)
            self.straight ^= path * (self.straight >> origin & 1)
        self.castling &= _RIGHTS_KEPT[origin] & _RIGHTS_KEPT[target]
        self._end_turn(passed)

    def _end_turn(self, passed: int) -> None:
        self.move_number += self.turn
        self.turn ^= 1
        self.own, self.other = self.other, self.own
        self.own_king, self.other_king = self.other_king, self.own_king
        self._settle(passed)

    def _put(self, kind: int, square: int) -> None:
        """Enter a piece among its kind; its owner is the caller's business."""
        self.pawns |= int(kind == PAWN) << square
        self.knights |= int(kind == KNIGHT) << square
        self.diagonal |= int(kind in (BISHOP, QUEEN)) << square
        self.straight |= int(kind in (ROOK, QUEEN)) << square

    def _take(self, square: int) -> None:
        rest = ~(1 << square)
        self.other &= rest
        self.pawns &= rest
        self.knights &= rest
        self.diagonal &= rest
        self.straight &= rest
        self.halfmove_clock = 0

    def _settle(self, passed: int) -> None:
        """Work out checks, pins and en passant. `passed` is the square that a pawn just skipped, or 0."""
        king, occupied = self.own_king & 63, self.own | self.other
        close = KNIGHT_ATTACKS[king] & self.knights | pawn_attacks(1 << king, self.turn) & self.pawns
        checkers, pinned = close & self.other, 0
        aiming = (BISHOP_RAYS[king] & self.diagonal | ROOK_RAYS[king] & self.straight) & self.other
        while aiming:
            blockers = BETWEEN[king][lowest(aiming)] & occupied
            checkers |= 0 if blockers else aiming & -aiming
            pinned |= 0 if blockers & blockers - 1 else blockers
            aiming &= aiming - 1
        self.checkers, self.pinned = checkers, pinned & self.own
        # A capture that cannot be made must not tell two positions apart.
        self.en_passant = passed if passed and self._takers_en_passant(passed) else 0

    def _takers_en_passant(self, target: int) -> int:
        """The mover's pawns that may take on `target`. Two pawns leave their squares, so pins do not tell."""
        victim, takers = 1 << (target ^ 8), 0
        candidates = pawn_attacks(1 << target, self.turn ^ 1) & self.pawns & self.own
        while candidates:
            pawn = candidates & -candidates
            occupied = (self.own | self.other) ^ pawn ^ victim | 1 << target
            if not self._attackers(self.own_king, occupied) & self.other & ~victim:
                takers |= pawn
            candidates ^= pawn
        return takers

    def _attackers(self, square: int, occupied: int) -> int:
        """The pieces of both sides that attack `square`, if only `occupied` blocks the sliders."""
        pawns = pawn_attacks(1 << square, self.turn) & self.other
        pawns |= pawn_attacks(1 << square, self.turn ^ 1) & self.own
        return (
            pawns & self.pawns
            | KNIGHT_ATTACKS[square] & self.knights
            | KING_ATTACKS[square] & (1 << self.own_king | 1 << self.other_king)
            | bishop_attacks(square, occupied) & self.diagonal
            | rook_attacks(square, occupied) & self.straight
        )
