"""A cache is no fault, wherever it lies and whatever equality makes of it. A change that shows in play is."""

import functools

import pytest

from parsearch import Board, Repetition, compiled
from parsearch.check.checker import check

pytestmark = pytest.mark.usefixtures("unoptimised")


def takes(heaps):
    return [(heap, take) for heap in (0, 1) for take in (1, 2) if take <= heaps[heap]]


class LazyHeaps:
    def __init__(self):
        self.sizes, self.known = [3, 2], None

    def moves(self):
        if self.known is None:
            self.known = takes(self.sizes)
        return self.known

    def resize(self, first, second):
        self.sizes, self.known = [first, second], None


class HeapsWithProperty:
    def __init__(self):
        self.sizes = [3, 2]

    @functools.cached_property
    def known(self):
        return takes(self.sizes)

    def moves(self):
        return self.known

    def resize(self, first, second):
        self.sizes = [first, second]
        vars(self).pop("known", None)


class HeapsWithMemo:
    def __init__(self):
        self.sizes, self.memo = [3, 2], {}

    def moves(self):
        return self.memo.setdefault(tuple(self.sizes), takes(self.sizes))

    def resize(self, first, second):
        self.sizes = [first, second]


class HeapsWithSharedMemo(HeapsWithMemo):
    shared = None

    def __init__(self):
        self.sizes, self.memo = [3, 2], self.shared

    def __repr__(self):
        return str(vars(self))


class Take(Board):
    """It has every method whose check compares two boards."""

    kind = LazyHeaps

    def __init__(self):
        self.heaps, self.turn = self.kind(), 0

    def legal_moves(self):
        return list(self.heaps.moves())

    def add(self, heap, count):
        first, second = self.heaps.sizes
        self.heaps.resize(first + count * (1 - heap), second + count * heap)
        self.turn = 1 - self.turn

    def play(self, move):
        self.add(move[0], -move[1])

    def undo(self, move):
        self.add(move[0], move[1])

    def outcome(self):
        return None if self.heaps.moves() else -1

    def play_null_move(self):
        return not self.heaps.moves()

    def symmetries(self):
        return [1]

    def transform(self, symmetry):
        self.heaps.resize(self.heaps.sizes[1], self.heaps.sizes[0])

    def transform_move(self, move, symmetry):
        return 1 - move[0], move[1]


class ComparesEverything:
    def __eq__(self, other):
        return (vars(self.heaps), self.turn) == (vars(other.heaps), other.turn)

    def __hash__(self):
        return hash(tuple(self.heaps.sizes))


class HashesInjectively:
    hash_is_injective = True

    def __hash__(self):
        return (self.heaps.sizes[0] * 4 + self.heaps.sizes[1]) * 2 + self.turn


EQUALITIES = {
    "none": lambda **members: type("Game", (Take,), members),
    "own": lambda **members: type("Game", (ComparesEverything, Take), members),
    "supplied": lambda **members: compiled(type("Game", (Take,), members)),
    "injective": lambda **members: compiled(type("Game", (HashesInjectively, Take), members)),
}


def report_on(game, compile=False):
    return check(game, games=4, seconds=60, compile=compile)


@pytest.mark.parametrize("equality", EQUALITIES)
@pytest.mark.parametrize("kind", [LazyHeaps, HeapsWithProperty, HeapsWithMemo])
def test_a_cache_is_no_fault(kind, equality):
    report = report_on(EQUALITIES[equality](kind=kind))
    assert report.faults == ()
    assert any("the table may find less" in note for note in report.notes) == (equality != "none")


def test_a_memo_that_all_boards_share_is_no_fault(monkeypatch):
    monkeypatch.setattr(HeapsWithSharedMemo, "shared", {})
    assert report_on(EQUALITIES["supplied"](kind=HeapsWithSharedMemo)).faults == ()


def test_a_clone_may_leave_out_a_cache():
    def play(self, move):
        Take.play(self, move)
        self.heaps.moves()

    def clone(self):
        twin = type(self)()
        twin.heaps.resize(*self.heaps.sizes)
        twin.turn = self.turn
        return twin

    assert report_on(EQUALITIES["own"](play=play, clone=clone)).faults == ()


@pytest.mark.slow
def test_a_cache_is_no_fault_in_machine_code():
    @compiled
    class Game(Take):
        def __init__(self):
            self.heaps, self.turn = LazyHeaps(), 0

    report = report_on(Game, compile=True)
    assert (report.faults, report.compiled) == ((), True)


class StaleHeaps(LazyHeaps):
    def resize(self, first, second):
        self.sizes = [first, second]


@pytest.mark.parametrize("equality", EQUALITIES)
def test_a_cache_that_goes_stale_is_a_side_effect(equality):
    (fault,) = report_on(EQUALITIES[equality](kind=StaleHeaps)).faults
    assert fault.kind == "side effect"


@pytest.mark.parametrize("equality", ["none", "own", "supplied"])
def test_a_change_that_shows_only_at_the_end_is_found_beside_a_cache(equality):
    def evaluate(self):
        if self.heaps.sizes == [3, 2]:
            self.heaps.is_misere = True
        return 0

    def outcome(self):
        return None if self.heaps.moves() else 1 if hasattr(self.heaps, "is_misere") else -1

    (fault,) = report_on(EQUALITIES[equality](evaluate=evaluate, outcome=outcome)).faults
    assert (fault.kind, fault.message[:10], fault.lines) == ("side effect", "evaluate()", ((),))


def test_a_cache_that_can_hide_a_repetition_is_a_side_effect():
    (fault,) = report_on(EQUALITIES["supplied"](kind=HeapsWithMemo, repetition=Repetition())).faults
    assert fault.kind == "side effect"
    assert "keep a cache out" in fault.message
