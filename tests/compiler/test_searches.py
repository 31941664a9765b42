"""What the compiler does about a whole search: settings, moves, keys, wider ints and the order of sets."""

import itertools
from dataclasses import dataclass
from enum import Enum

import pytest

import parsearch
from parsearch import Board, Derived, GameError, compiled
from parsearch.backends.native import build, crosscheck, prepare
from parsearch.check.checker import check
from tests.check.sound_games import Nim
from tests.oracle.board_minimax import minimax, worth_of

pytestmark = pytest.mark.usefixtures("unoptimised")


@pytest.fixture
def builds(monkeypatch, tmp_path):
    """The boards for which a program has been compiled."""
    boards, usual = [], build.build
    monkeypatch.setenv("PARSEARCH_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(build, "build", lambda given, *rest: boards.append(given[-1]) or usual(given, *rest))
    return boards


def as_in_a_new_process(monkeypatch):
    monkeypatch.setattr(prepare, "_programs", type(prepare._programs)())
    monkeypatch.setattr(prepare, "_widths", {})


def assert_right(engine, board, depth):
    result = engine.search(board, depth=depth, seed=1)
    assert result.compiled
    assert worth_of(result, board) == minimax(board, depth)
    return result


class Side(Enum):
    LEFT, RIGHT = 1, 2


OPEN, SHUT = object(), object()


@compiled
class Weighted(Nim):
    scratch: Derived[list[int]]

    def __init__(self, weight=0, table=(3, 1, 4), side=Side.LEFT):
        super().__init__(30)
        self.weight, self.table, self.scratch = weight, {"worth": list(table)}, [0]
        self.side, self.doors = side, [OPEN, SHUT]

    def evaluate(self):
        self.scratch[0] = self.table["worth"][self.stones % 3] + (self.doors[self.turn] is OPEN)
        return self.scratch[0] * self.side.value - int(self.weight * 2 ** -(self.stones % 4))


def test_a_changed_setting_counts_at_once_and_compiles_nothing(builds, monkeypatch):
    with parsearch.Engine(1) as engine:
        boards = Weighted(), Weighted(weight=64), Weighted(table=(9, -2, 6, 5))
        assert len({assert_right(engine, board, 4).score for board in boards}) == len(boards)
        as_in_a_new_process(monkeypatch)
        assert_right(engine, Weighted(weight=7), 4)
        assert len(builds) == 1
        assert_right(engine, Weighted(weight=0.5, side=Side.RIGHT), 4)  # other kinds of value
        assert len(builds) == 2


def test_a_program_from_the_cache_is_compared_with_python_too(builds, monkeypatch):
    parsearch.search(Weighted(), depth=1, workers=1)
    as_in_a_new_process(monkeypatch)
    monkeypatch.setattr(crosscheck.limits, "score_of", lambda board: 99)  # as if Python said otherwise
    with pytest.raises(GameError, match=r"evaluate\(\) differs between the compiled and the plain game"):
        parsearch.search(Weighted(), depth=1, workers=1)


@dataclass(frozen=True)
class Route:
    stops: tuple
    toll: float


@compiled
class Routes(Board):
    """Its moves are too long for a word, and its boards transpose."""

    def __init__(self):
        self.turn, self.visited = 0, (set(), set())

    def legal_moves(self):
        free = [town for town in range(1000, 1007) if town not in self.visited[0] | self.visited[1]]
        return [Route(stops, 0.1 * sum(stops)) for stops in itertools.combinations(free, 2)] or [None]

    def play(self, move):
        self.visited[self.turn].update(move.stops if move else ())
        self.turn ^= 1

    def outcome(self):
        return None

    def evaluate(self):
        own, other = (sum(town**2 % 17 for town in self.visited[self.turn ^ side]) for side in (0, 1))
        return own - other / 3


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.slow
def test_long_moves_come_back_as_the_games_own(workers):
    with parsearch.Engine(workers) as engine:
        result, board = assert_right(engine, Routes(), 4), Routes()
    assert [type(move) for move in result.pv] == [Route, Route, Route, type(None)] or workers > 1
    for move in result.pv:
        assert move in board.legal_moves()
        board.play(move)


def test_sets_that_were_filled_in_another_order_share_an_entry():
    with_table, without = (
        parsearch.search(Routes(), depth=5, workers=1, table_mb=mb, seed=1) for mb in (8, 0)
    )
    assert with_table.nodes < 0.9 * without.nodes


@compiled
class Mixing(Nim):
    def evaluate(self):
        factor = 1 if self.stones > 900 else 0x2545F4914F6CDD1D  # beyond the trial after compiling
        return (self.stones * factor & (1 << 62) - 1) >> 55


def test_ints_that_outgrow_64_bits_get_a_wider_program_unasked(builds):
    with parsearch.Engine(1) as engine:
        assert_right(engine, Mixing(5000), 2)
        assert len(builds) == 1
        assert_right(engine, Mixing(903), 3)
        assert len(builds) == 2


@compiled
class Unordered(Nim):
    def __init__(self, stones, fickle=None):
        super().__init__(stones)
        self.fickle, self.last = fickle, 0

    def legal_moves(self):
        takes = {1, 2, 3}
        return [next(iter(takes))] if self.is_fickle("legal_moves") else list(takes)

    def play(self, move):
        for take in {move, 0}:
            self.stones -= take
            self.last = take if self.is_fickle("play") else 0
        self.turn ^= 1

    def evaluate(self):
        worth = [self.stones % part for part in {3, 5}]
        return worth[0] if self.is_fickle("evaluate") else sum(worth)

    def is_fickle(self, method):
        return self.fickle == method and self.stones < 900


@pytest.mark.slow
def test_the_order_of_a_set_matters_only_if_an_answer_hangs_on_it():
    with parsearch.Engine(1) as engine:
        assert_right(engine, Unordered(5000, "play"), 5)
        for method, offset in ("play", 1), ("legal_moves", 2), ("evaluate", 1):
            line = getattr(Unordered, method).__code__.co_firstlineno + offset
            with pytest.raises(GameError, match=rf"line {line}: Unordered.{method}\(\): .*order of a set"):
                engine.search(Unordered(905, method), depth=5)


@compiled
class Middle(Nim):
    def evaluate(self):
        return int(next(iter({self.stones + 1, self.stones, self.stones + 2})) == self.stones)


def test_an_answer_that_is_the_same_from_both_ends_of_a_set_is_found_out_too():
    with pytest.raises(GameError, match="order of a set"):
        parsearch.search(Middle(), depth=1, workers=1)


@pytest.mark.slow
def test_check_says_whether_a_class_without_the_decorator_would_compile():
    class Noisy(Nim):
        def evaluate(self):
            return len(f"{self.stones / 2}")

    assert check(Nim, games=2).would_compile
    report, line = check(Noisy, games=2), Noisy.evaluate.__code__.co_firstlineno + 1
    assert (report.faults, report.would_compile) == ((), False)
    assert [f"line {line}: " in obstacle for obstacle in report.obstacles] == [True]
