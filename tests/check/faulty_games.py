"""The sound games, with one mistake each."""

import random
import threading

from parsearch import Board, Derived, Int8, compiled
from tests.check.sound_games import Hoard, Nim, Noughts


class SharesCells(Noughts):
    def clone(self):
        twin = type(self)()
        twin.cells, twin.turn = self.cells, self.turn
        return twin


class CloneForgetsTurn(Noughts):
    def clone(self):
        twin = type(self)()
        twin.cells = self.cells.copy()
        return twin


class CellsInTheClass(Noughts):
    cells = [0] * 9

    def __init__(self):
        self.turn = 0


class UndoForgetsTurn(Noughts):
    def undo(self, move):
        self.cells[move] = 0


class UndoRemembersOneMove(Nim):
    def play(self, move):
        self.before = self.stones
        super().play(move)

    def undo(self, move):
        self.stones = self.before
        self.turn ^= 1


class HashesItsPath(Noughts):
    last = -1

    def play(self, move):
        super().play(move)
        self.last = move

    undo = Board.undo
    symmetries = Board.symmetries

    def __hash__(self):
        return hash((*self.cells, self.last))


class HashesItsAddress(Noughts):
    def __hash__(self):
        return id(self)


class EqualityIgnoresTurn(Nim):
    def __eq__(self, other):
        return self.stones == other.stones

    def __hash__(self):
        return self.stones


class EqualityIgnoresTurnThatNeverVaries(Noughts):
    __hash__ = Noughts.__hash__

    def __eq__(self, other):
        return self.cells == other.cells

    def evaluate(self):
        return (self.cells[4] == self.turn + 1) - (self.cells[4] == 2 - self.turn)


class EqualityIgnoresBan(Nim):
    """A player may not take as many stones as the other just did."""

    banned = 0

    def legal_moves(self):
        return [take for take in super().legal_moves() if take != self.banned]

    def play(self, move):
        super().play(move)
        self.banned = move

    def outcome(self):
        return None if self.legal_moves() else -1

    def __eq__(self, other):
        return (self.stones, self.turn) == (other.stones, other.turn)

    def __hash__(self):
        return self.stones


class HashCollides(Noughts):
    hash_is_injective = True

    def __hash__(self):
        return 2 * sum(cell * 2**place for place, cell in enumerate(self.cells)) + self.turn


class RunsOutOfMoves(Noughts):
    def outcome(self):
        return super().outcome() or None


class MovesAreNotMirrored(Noughts):
    def transform_move(self, move, symmetry):
        return move


class MirrorsOnlyOneRow(Noughts):
    swap = (2, 1, 0, 3, 4, 5, 6, 7, 8)

    def symmetries(self):
        return [1] if sum(map(bool, self.cells)) < 2 else []

    def transform(self, symmetry):
        self.cells = [self.cells[cell] for cell in self.swap]

    def transform_move(self, move, symmetry):
        return self.swap[move]


class EvaluationIsLopsided(Noughts):
    def evaluate(self):
        return self.cells[0]


class BoundsDenyAWin(Nim):
    def score_bounds(self, target):
        return (-1, -1) if self.stones == 5 else (-1, 1)


class BoundsContradictEachOther(Nim):
    """Too long to solve from where it goes wrong."""

    def __init__(self):
        super().__init__(100)

    def score_bounds(self, target):
        return (1, 1) if self.stones % 4 or self.stones == 96 else (-1, -1)


class LeadIsTheOpponents(Hoard):
    def reset_lead(self):
        return -super().reset_lead()


class LeadIsNotReturned(Hoard):
    def reset_lead(self):
        self.lead = 0


class LeadTakesAStone(Hoard):
    def reset_lead(self):
        self.stones += 1
        return super().reset_lead()


class BoundsEchoAFarTarget(Hoard):
    def score_bounds(self, target):
        return (-12, 12) if target >= -13 else (target, target)


class SolvesByTakingOne(Nim):
    def solving_moves(self):
        return [1]


class SolvesWithAnIllegalMove(Nim):
    def solving_moves(self):
        return [1, 2, 3]


class NoisyMoveIsIllegal(Noughts):
    symmetries = Board.symmetries

    def noisy_moves(self):
        return [4]


class ReadsPastTheEnd(Noughts):
    def play(self, move):
        if self.cells[0] and self.cells[move + 1] < 0:
            return
        super().play(move)


class EvaluationTakesAStone(Nim):
    def evaluate(self):
        self.stones -= self.stones == 7
        return 0


class EvaluationIsRandom(Nim):
    def evaluate(self):
        return random.SystemRandom().random()


class EvaluationIsMissing(Nim):
    def evaluate(self):
        return 1 if self.stones != 6 else None


class OutcomeIsABool(Nim):
    def outcome(self):
        return self.stones == 0


class TurnCountsOn(Nim):
    def play(self, move):
        self.stones -= move
        self.turn += 1


class HasNoPlay(Nim):
    play = Board.play


class ParsesOffByOne(Nim):
    def parse_move(self, text):
        return int(text) - 1


class HoldsALock(Nim):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()

    def clone(self):
        twin = type(self)()
        twin.stones, twin.turn = self.stones, self.turn
        return twin


@compiled
class BanIsNotDerived(EqualityIgnoresBan):
    stones: int
    turn: int
    banned: Derived[int]


@compiled
class SpellsAFloat(Nim):
    stones: int
    turn: int

    def legal_moves(self):
        return range(1, len(f"{min(self.stones, 3) / 8}") + 1)


@compiled
class OutgrowsItsInts(Nim):
    stones: int
    turn: int
    tally: Int8 = 0

    def play(self, move):
        Nim.play(self, move)
        self.tally += 30 * move

    def evaluate(self):
        return (self.tally // 60 * 1000) ** 15 % 7


class PassKeepsTheTurn(Nim):
    def play_null_move(self):
        return True


class PassReturnsNothing(Nim):
    def play_null_move(self):
        self.turn ^= 1


class TurnRunsOut(Nim):
    def __init__(self):
        self.stones = 12

    @property
    def turn(self):
        return (0, 1, 0, 1)[12 - self.stones]

    def play(self, move):
        self.stones -= move
