"""What a search refuses before it starts, `check` reports in the same words."""

import threading

import pytest

from parsearch import GameError, Repetition
from parsearch.check.checker import check
from tests.check.sound_games import Nim


class RepeatsWithoutHash(Nim):
    repetition = Repetition()


class HasNoTurn(Nim):
    def __init__(self):
        self.stones = 5


class CloneIsItself(Nim):
    def clone(self):
        return self


class CloneIsNothing(Nim):
    def clone(self):
        pass


class CannotBeCopied(Nim):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


class StartCannotBeSent(Nim):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()

    def play(self, move):
        self.lock = None
        super().play(move)

    def clone(self):
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class OneMoveHasNoValue(Nim):
    def legal_moves(self):
        return range(1, 200 if self.stones == 12 else 2)

    def outcome(self):
        return -1 if self.stones <= 0 else None

    def move_value(self, move):
        return None if move == 77 else 0


@pytest.mark.parametrize(
    "game",
    [
        RepeatsWithoutHash,
        HasNoTurn,
        CloneIsItself,
        CloneIsNothing,
        CannotBeCopied,
        StartCannotBeSent,
        OneMoveHasNoValue,
    ],
)
def test_a_refusal_is_a_fault(engine, game):
    with pytest.raises(GameError) as refusal:
        engine.solve(game())
    assert [fault.message for fault in check(game, games=2, seconds=60).faults].count(str(refusal.value)) == 1
