"""A game's mistakes reach the caller as errors that name the method, and the engine stays usable."""

import math
import sys
import threading
import traceback

import pytest

from parsearch import Engine, GameError, Repetition
from tests.parallel import walks
from tests.parallel.walks import CompiledWalk, Trap, Walk, assert_right


@pytest.fixture
def engine(engine):
    yield engine
    assert_right(engine.search(Walk(), depth=3), Walk(), 3)


class OffBoard(Exception):
    def __init__(self, row, column):
        super().__init__()
        self.square = row, column

    def __str__(self):
        return f"no square {self.square}"


def local_error():
    class Local(Exception):
        pass

    return Local("made in a function")


@pytest.mark.parametrize(
    "error",
    [
        KeyError((1, 2)),
        FileNotFoundError(2, "No such file", "weights.txt"),
        UnicodeDecodeError("ascii", b"\xff", 0, 1, "too high"),
        OffBoard(9, 9),
        local_error(),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_exception_keeps_its_type_text_and_traceback(engine, error):
    kind = type(error)
    arguments = error.square if kind is OffBoard else error.__reduce__()[1]

    class Raising(Walk):
        def evaluate(self):
            raise kind(*arguments)

    with pytest.raises(kind) as caught:
        engine.search(Raising(), depth=3)
    assert str(caught.value) == str(error)
    assert "in evaluate\n    raise kind(*arguments)" in "".join(traceback.format_exception(caught.value))


def test_an_exception_that_holds_what_cannot_be_pickled(engine):
    def spring():
        raise ValueError(threading.Lock())

    with pytest.raises(ValueError, match="lock"):
        engine.search(Trap(spring), depth=4)


def test_a_games_exit_ends_no_worker(engine):
    with pytest.raises((SystemExit, GameError), match="goodbye"):
        engine.search(Trap(lambda: sys.exit("goodbye")), depth=4)


@pytest.mark.parametrize(
    ("method", "answer"),
    [
        ("evaluate", math.nan),
        ("evaluate", None),
        ("evaluate", "3"),
        ("evaluate", 3**50),
        ("outcome", math.nan),
        ("outcome", "win"),
        ("move_value", None),
        ("legal_moves", []),
        ("legal_moves", None),
    ],
)
@pytest.mark.parametrize("from_place", [0, 1])
def test_a_senseless_answer_names_its_method(engine, method, answer, from_place):
    def mistaken(board, *arguments):
        is_root = board.place < from_place
        return getattr(Walk, method)(board, *arguments) if is_root else answer

    with pytest.raises(GameError, match=rf"Mistaken\.{method}\(\)"):
        engine.search(type("Mistaken", (Walk,), {method: mistaken})(), depth=3)


def test_a_turn_that_is_neither_player_names_play(engine):
    class Counting(Walk):
        def play(self, move):
            self.turn += 1

    with pytest.raises(GameError, match=r"Counting\.play\(\) set turn to 2"):
        engine.search(Counting(), depth=3)


def test_an_attribute_that_cannot_be_pickled_is_named():
    board = Walk()
    board.guard = threading.Lock()
    with Engine(2) as engine, pytest.raises(GameError, match=r"Walk\.guard cannot be pickled"):
        engine.search(board, depth=2)
    with Engine(1) as engine:
        assert_right(engine.search(board, depth=2), board, 2)


@pytest.mark.parametrize(
    ("mistake", "kind", "message"),
    [
        (walks.TOO_MANY_MOVES, GameError, r"legal_moves\(\) gave 70,000 moves"),
        (walks.NO_MOVES, GameError, r"legal_moves\(\) gave no move"),
        (walks.HUGE_SCORE, GameError, r"evaluate\(\) returned 9007199254740993"),
        (walks.BAD_INDEX, IndexError, "out of range"),
    ],
)
def test_a_compiled_game_beyond_its_limits(engine, mistake, kind, message):
    engine.search(CompiledWalk(), depth=1)
    with pytest.raises(kind, match=message):
        engine.search(CompiledWalk(mistake=mistake), depth=4)
    assert_right(engine.search(CompiledWalk(), depth=4), CompiledWalk(), 4)


class Corridor(Walk):
    def __init__(self, length):
        super().__init__()
        self.length = length

    def legal_moves(self):
        return [1]

    def play(self, move):
        self.place, self.turn = self.place + 1, self.turn ^ 1

    def outcome(self):
        return -1 if self.place == self.length else None


@pytest.mark.slow
def test_a_game_thousands_of_plies_long(engine):
    narrow = CompiledWalk(length=15_001, mistake=walks.NARROW)
    for board, plies in (Corridor(2001), 2001), (narrow, 15_001):
        result = engine.solve(board)
        assert (result.outcome, result.plies) == ("win", plies)


@pytest.mark.slow
def test_a_game_that_never_ends(engine, monkeypatch):
    monkeypatch.setattr("parsearch.engine.cyclic_solve.MAX_PLY", 300)  # to which a tablebase lists it
    endless = CompiledWalk(mistake=walks.NARROW)
    assert engine.search(endless, depth=15_000).depth == 15_000
    with pytest.raises(GameError, match=r"outcome\(\) is still None"):
        engine.solve(endless)


def test_repetition_is_seen_by_an_equality_that_compares_every_attribute():
    class Shuffle(Walk):
        repetition = Repetition(draw_at=2)
        __hash__ = Walk.__hash__

        def play(self, move):
            self.turn ^= 1

        def __eq__(self, other):
            return vars(self) == vars(other)

    board = Shuffle()
    board.play(1)
    assert board.outcome() is None
    board.play(1)
    assert board.outcome() == 0
