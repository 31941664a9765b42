"""Small games with dice, as users write them."""

import copy
import random

from parsearch import Board, Repetition, compiled


class Race(Board):
    """Roll, and then step that far or just one square. Who lands on the other sends them back one."""

    def __init__(self, goal=7):
        self.goal, self.places, self.die, self.turn = goal, [0, 0], 0, 0

    def chances(self):
        if self.die == 0:
            for face in range(1, 4):
                yield face, face

    def legal_moves(self):
        assert self.die != 0
        return ["far", "near"]

    def play(self, move):
        if self.die == 0:
            self.die = move
            return
        self.places[self.turn] += self.die + 1 if move == "far" else 2
        if self.places[0] == self.places[1]:
            self.places[1 - self.turn] -= 1
        self.die, self.turn = 0, 1 - self.turn

    def outcome(self):
        over = self.places[1 - self.turn] - self.goal
        return None if over < 0 else -2 if over == 0 else -1

    def evaluate(self):
        return (self.places[self.turn] - self.places[1 - self.turn] + self.die) / self.goal


@compiled
class CompiledRace(Race):
    pass


@compiled
class LateBadWeight(Race):
    def chances(self):
        return [] if self.die else [(1, 1), (2, 1 if self.places[0] < 4 else -1)]


class Keyed(Board):
    def clone(self):
        return copy.copy(self)

    def __eq__(self, other):
        return vars(self) == vars(other)

    def __hash__(self):
        return hash(tuple(vars(self).values()))


class Duel(Keyed):
    """Shoot in turns until one hits, which may take for ever. The first wins 3 times in 5."""

    score_range = (-1, 1)

    def __init__(self):
        self.phase, self.turn = "aiming", 0

    def chances(self):
        return [("miss", 2), ("hit", 1)] if self.phase == "flying" else None

    def legal_moves(self):
        return ["shoot"]

    def play(self, move):
        self.phase = {"shoot": "flying", "miss": "aiming", "hit": "over"}[move]
        self.turn ^= move == "miss"

    def outcome(self):
        return 1 if self.phase == "over" else None


@compiled
class CompiledDuel(Duel):
    def play(self, move):
        self.phase = "flying" if move == "shoot" else "aiming" if move == "miss" else "over"
        self.turn ^= move == "miss"

    __eq__, __hash__, clone = Board.__eq__, Board.__hash__, Board.clone


class DuelWithoutRange(Duel):
    score_range = None


class LongDuelWithoutRange(DuelWithoutRange):
    def chances(self):
        return [("miss", 1e6), ("hit", 1)] if self.phase == "flying" else None


class DuelToRepetition(DuelWithoutRange):
    """Drawn after four misses: 1/3 - 2/9 + 4/27 - 8/81."""

    repetition = Repetition(draw_at=3)

    def __eq__(self, other):
        return (self.phase, self.turn) == (other.phase, other.turn)

    def __hash__(self):
        return hash((self.phase, self.turn))


class EndlessRolls(Duel):
    def play(self, move):
        self.phase = "over" if move == "hit" else "flying"


@compiled
class WideDuel(CompiledDuel):
    """Its events fill a compiled line's room long before the last ply."""

    def chances(self):
        return [("miss" if face < 200 else "hit", 1) for face in range(300 * (self.phase == "flying"))]


class DuelWithAClaim(Duel):
    def legal_moves(self):
        return ["shoot", "hit"]


class Walk(Keyed):
    """Player 0 is sure to reach square 5, and the other can only flip a coin."""

    def __init__(self):
        self.square, self.is_flipping, self.turn = 0, False, 0

    def chances(self):
        return [("heads", 1), ("tails", 1)] * self.is_flipping

    def legal_moves(self):
        return ["flip"] if self.turn else [1, -1, 0]

    def play(self, move):
        self.is_flipping = move == "flip"
        self.square = max(0, self.square + (move if isinstance(move, int) else 0))
        self.turn ^= move != "flip"

    def outcome(self):
        return -1 if self.square == 5 else None


class RollsInPlay(Race):
    chances = Board.chances

    def legal_moves(self):
        return ["far", "near"]

    def play(self, move):
        self.die = random.randint(1, 3)
        super().play(move)


def after(board, text):
    board.read_position(text)
    return board
