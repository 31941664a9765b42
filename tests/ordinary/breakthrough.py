"""Breakthrough on 9x9 with bitboards wider than a machine word, a mirror symmetry and noisy captures."""

import parsearch

W = 9
FULL = (1 << W * W) - 1
RANKS = [((1 << W) - 1) << W * r for r in range(W)]
FILES = [sum(1 << W * r + f for r in range(W)) for f in range(W)]
ADVANCE = (12, 10, 11, 13, 16, 20, 26, 40, 0)


def bits(bb):
    while bb:
        low = bb & -bb
        yield low.bit_length() - 1
        bb ^= low


def popcount(bb):
    return bin(bb).count("1")


def shift(bb, n):
    return (bb << n) & FULL if n > 0 else bb >> -n


def mirror(sq):
    rank, file = divmod(sq, W)
    return rank * W + W - 1 - file


class Breakthrough(parsearch.Board):
    def __init__(self):
        self.bb = [RANKS[1] | RANKS[2], RANKS[-2] | RANKS[-3]]
        self.turn = 0

    def _generate(self, mask):
        us, them = self.bb[self.turn], self.bb[self.turn ^ 1]
        up = -W if self.turn else W
        for delta, movers, allowed in (
            (up - 1, us & ~FILES[0], ~us),
            (up + 1, us & ~FILES[-1], ~us),
            (up, us, ~(us | them)),
        ):
            for to in bits(shift(movers, delta) & allowed & mask):
                yield (to - delta) << 8 | to

    def legal_moves(self):
        return self._generate(FULL)

    def noisy_moves(self):
        return self._generate(self.bb[self.turn ^ 1])

    def play(self, move):
        source, to = move >> 8, move & 0xFF
        self.bb[self.turn] ^= 1 << source | 1 << to
        self.turn ^= 1
        self.bb[self.turn] &= ~(1 << to)

    def outcome(self):
        white, black = self.bb
        return -1 if white & RANKS[-1] or black & RANKS[0] or not self.bb[self.turn] else None

    def evaluate(self):
        white, black = self.bb
        score = sum(
            ADVANCE[r] * popcount(white & rank) - ADVANCE[~r] * (black & rank).bit_count()
            for r, rank in enumerate(RANKS)
        )
        return (1 - 2 * self.turn) * score

    def symmetries(self):
        yield 1

    def transform(self, symmetry):
        self.bb = [sum(1 << mirror(sq) for sq in bits(bb)) for bb in self.bb]

    def transform_move(self, move, symmetry):
        return mirror(move >> 8) << 8 | mirror(move & 0xFF)
