"""Small games in which a wrong answer is easy to come by."""

import copy

import pytest

from parsearch import Board, Engine, Repetition, compiled, search, solve
from parsearch.bench.lockstep import Lockstep
from parsearch.engine.request import Request


class Rooms(Board):
    """A move names the next room, and keeps the turn if it is in capitals. A number is an outcome."""

    def __init__(self, **rooms):
        self.rooms, self.room, self.turn = rooms, "start", 0

    def legal_moves(self):
        return self.rooms[self.room].split()

    def play(self, move):
        self.room = move.lower()
        self.turn ^= move.islower()

    def outcome(self):
        return None if isinstance(self.rooms[self.room], str) else self.rooms[self.room]

    def clone(self):
        return copy.copy(self)

    def __eq__(self, other):
        return (self.room, self.turn) == (other.room, other.turn)

    def __hash__(self):
        return 2 * list(self.rooms).index(self.room) + self.turn


class Colourless(Rooms):
    def symmetries(self):
        return [1]

    def transform(self, symmetry):
        self.turn ^= 1

    def transform_move(self, move, symmetry):
        return move


@pytest.mark.parametrize("seed", range(4))
def test_no_draw_is_proved_through_an_image_with_the_other_colours(seed):
    """Whoever moves in the hall may draw at once, or win by a corridor that the first depths cannot see."""
    board = Colourless(start="hall HALL", hall="A drawn", a="B", b="C", c="D", d="WON", drawn=0, won=1)
    result = search(board, depth=12, seed=seed, workers=1)
    assert (result.move, result.outcome, result.plies) == ("HALL", "win", 6)


class Checks(Rooms):
    repetition = Repetition(draw_at=2)

    def noisy_moves(self):
        return ["mated"] if self.room == "start" else []

    def is_forcing(self):
        return self.room.startswith("check")


@pytest.mark.parametrize("weak", [True, False])
def test_quiescence_sees_a_repetition(weak):
    """The only line leads back to the start, where the mate that was missed comes too late."""
    board = Checks(start="mated away", away="check1", check1="check2", check2="start", mated=-1)
    board.play("away")
    assert (search(board, depth=1, workers=1).outcome, search(board, depth=1, workers=1).score) == (None, 0)
    assert solve(board, weak=weak, workers=1).outcome == "draw"


def test_a_value_from_past_the_horizon_is_not_used_on_another_path():
    rooms = {"start": "mated away", "away": "hall", "door": "hall", "mated": -1}
    board = Checks(**rooms, hall="check1", check1="check2", check2="check3", check3="start")
    fresh, played = board.clone(), board.clone()
    fresh.room, fresh.turn = "door", 1
    played.play("away")
    with Engine(workers=1) as engine:
        assert [engine.search(each, depth=2).outcome for each in (fresh, played, fresh)] == [
            "loss",
            None,
            "loss",
        ]


@compiled
class Stutter(Board):
    stones: int
    turn: int

    def __init__(self):
        self.stones, self.turn = 2, 0

    def legal_moves(self):
        for take in (1, 2, 2, 1):
            yield min(take, self.stones)

    def play(self, move):
        self.stones -= move
        self.turn ^= 1

    def outcome(self):
        return -1 if self.stones == 0 else None


@pytest.mark.parametrize("compile", [True, False])
def test_a_move_that_is_listed_twice_has_two_lines(compile):
    with Engine(workers=1, compile=compile) as engine:
        for result in (engine.search(Stutter(), depth=3, multipv=4), engine.solve(Stutter(), all_moves=True)):
            assert [(line.move, line.outcome) for line in result.lines] == [(2, "win")] * 2 + [
                (1, "loss")
            ] * 2


class ResignOrWander(Board):
    scored, repetition = True, Repetition(draw_at=2)

    def __init__(self):
        self.steps, self.turn = 0, 0

    def legal_moves(self):
        return ["resign", "wander"] if self.steps == 0 else ["wander"]

    def play(self, move):
        self.steps, self.turn = -1 if move == "resign" else self.steps + 1, 1 - self.turn

    def outcome(self):
        return 5 if self.steps < 0 else None

    def __eq__(self, other):
        return self.steps == other.steps

    def __hash__(self):
        return self.steps


def test_a_weak_solve_that_is_cut_short_gives_signs_too():
    result = Lockstep(1, 0).answer(
        ResignOrWander(), Request(solve=True, weak=True, all_moves=True, nodes=100)
    )
    assert [(line.outcome, line.score) for line in result.lines] == [(None, 0), ("loss", -1)]
