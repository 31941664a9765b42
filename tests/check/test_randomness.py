"""`check` names a game's random call, and `solve` warns of it. Harmless draws raise no alarm."""

import json
import random
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest

from parsearch import Engine
from parsearch.adapters import easyai
from parsearch.check.checker import check
from parsearch.identity.random_calls import PROVING_HOOKS, Detector
from tests.sampling import quick_one_in

GAME = """\
import collections, itertools, os, random, secrets, time
import numpy as np
import parsearch
from random import getrandbits, random as uniform
from numpy.random import randint as numpy_roll

DICE, GENERATOR, LEGACY = random.Random(1), np.random.default_rng(1), np.random.RandomState(1)
KEYS = [random.getrandbits(60) for _ in range(30)]
LAZY_KEYS = collections.defaultdict(lambda: random.getrandbits(60))
CALLS = itertools.count()

class Pile(parsearch.Board):
    def __init__(self):
        self.left, self.turn = 6, 0
    def legal_moves(self):
        return [1, 2, 3]
    def play(self, take):
        self.left, self.turn = self.left - take - self.slip(), 1 - self.turn
    def slip(self):
        return 0
    def outcome(self):
        return -1 if self.left <= 0 else None

class Game(Pile):
"""

EASYAI = """\
import itertools, numpy, random
from easyAI import TwoPlayerGame
CALLS, GENERATOR = itertools.count(), numpy.random.default_rng()

class Pile(TwoPlayerGame):
    def __init__(self):
        self.players, self.current_player, self.left = None, 1, 5
    def possible_moves(self):
        return [1, 2, 3] * (self.left > 0)
    def make_move(self, take):
        self.left -= take
    def is_over(self):
        return not self.possible_moves()
    def scoring(self):
        return -100 * (self.left <= 0)

class Game(Pile):
"""


@pytest.fixture
def write(tmp_path):
    """Gives the maker of boards for a subclass with these lines, and their file."""

    def game_with(*lines, base=GAME):
        path, names = tmp_path / "game.py", {"__name__": "__main__"}
        path.write_text(base + "".join(f"    {line}\n" for line in lines))
        exec(compile(path.read_text(), str(path), "exec"), names)
        return names["Game"] if base is GAME else lambda: easyai.as_board(names["Game"]()), path

    return game_with


def report_on(game):
    return check(game, games=1, seconds=60, compile=False)


def warnings_from(game, solves=1, workers=1):
    with warnings.catch_warnings(record=True) as caught, Engine(workers, 1, compile=False) as engine:
        warnings.simplefilter("always")
        warnings.filterwarnings("ignore", "Pickle.* from itertools")  # of CALLS, on Python 3.12 and 3.13
        list(engine.solve_each(game() for _ in range(solves)))
    return [str(warning.message) for warning in caught if warning.category is not ResourceWarning]


def assert_named(write, lines, method, call, base=GAME, warns=True):
    game, path = write(*lines, base=base)
    words = f"{path}, line {len(path.read_text().splitlines())}, in {method}(): {call} draws"
    (fault,) = report_on(game).faults
    assert (fault.kind, fault.message[: len(words)]) == ("unrepeatable", words)
    assert [message[: len(words)] for message in warnings_from(game)] == [words] * warns


def holding(generator):
    return f"def __init__(self): super().__init__(); self.dice = {generator}"


@pytest.mark.parametrize(
    ("expression", "call"),
    [
        ("random.randint(0, 1)", None),
        ("(uniform() < 1e-12)", "uniform()"),
        ("getrandbits(1)", None),
        ("DICE.choice((0, 1))", None),
        ("random.Random().randrange(2)", None),
        ("random.Random(time.perf_counter_ns() + next(CALLS)).randrange(2)", None),
        ("random.sample(range(3), 1)[0]", "random.sample(range(3), 1)"),
        ("sorted(random.randrange(2) for _ in 'ab')[0]", "random.randrange(2)"),
        ("secrets.randbelow(2)", None),
        ("os.urandom(1)[0] % 2", "os.urandom(1)"),
        ("np.random.randint(2)", None),
        ("numpy_roll(2)", None),
        ("int(GENERATOR.random() < 1e-12)", "GENERATOR.random()"),
        ("[GENERATOR][0].integers(2)", None),
        ("LEGACY.choice(2)", None),
        ("np.random.default_rng().integers(2)", "np.random.default_rng()"),
        ("np.random.RandomState().randint(2)", "np.random.RandomState()"),
    ],
)
def test_every_source_is_named(write, expression, call):
    assert_named(write, [f"def slip(self): return {expression}"], "slip", call or expression)


@pytest.mark.parametrize(
    ("generator", "expression", "call"),
    [
        ("random.Random(1)", "self.dice.randrange(2)", "self.dice.randrange(2)"),
        ("random.Random(1)", "self.dice.sample(range(3), 1)[0]", "self.dice.sample(range(3), 1)"),
        ("np.random.default_rng(1)", "self.dice.integers(2)", "self.dice.integers(2)"),
    ],
)
def test_a_generator_on_the_board(write, generator, expression, call):
    assert_named(write, [holding(generator), f"def slip(self): return {expression}"], "slip", call)


@pytest.mark.parametrize(
    ("method", "definition", "is_used_by_solve"),
    [
        ("outcome", "(self): return None if self.left > 0 else 1 if uniform() < 1e-12 else -1", True),
        ("legal_moves", "(self): return [1] if uniform() < 0.5 else [1, 2]", True),
        ("legal_moves", "(self): return [1] if uniform() < 1e-12 else [1, 2]", True),
        ("legal_moves", "(self): return sorted([1, 2, 3], key=lambda _: uniform())[:2]", True),
        ("score_bounds", "(self, target): return -1 - uniform(), 1", True),
        ("evaluate", "(self): return uniform()", False),
        ("is_forcing", "(self): return uniform() < 1e-12", False),
        ("noisy_moves", "(self): return [1] * (uniform() < 0.5)", False),
        ("__hash__", "(self): return hash(uniform())", False),
    ],
)
def test_every_hook_is_watched(write, method, definition, is_used_by_solve):
    assert_named(write, [f"def {method}{definition}"], method, "uniform()", warns=is_used_by_solve)


@pytest.mark.parametrize("call", ["random.randrange(2)", "np.random.randint(2)"])
def test_a_game_without_a_source_file_is_named_by_its_line(call):
    source, names = f"{GAME}    def slip(self): return {call}", {"__name__": "__main__"}
    exec(compile(source, "<typed>", "exec"), names)
    (fault,) = report_on(names["Game"]).faults
    assert fault.message.startswith(f"<typed>, line {len(source.splitlines())}, in slip(): a call draws")


def test_a_helper_is_named_with_the_method_that_called_it(write):
    (fault,) = report_on(write("def slip(self): return self.left == 2 and getrandbits(1)")[0]).faults
    assert "in slip(): getrandbits(1) draws random numbers for play();" in fault.message
    assert sum(map(int, fault.lines[0])) == 4


@pytest.mark.parametrize(
    ("method", "definition"),
    [
        ("make_move", "(self, take): self.left -= take + (random.random() < 0.1)"),
        (
            "is_over",
            "(self): return sum(range(9999)) and self.left <= (random.random() < 1e-12)",
        ),  # is cached
        ("possible_moves", "(self): return [1, 1 + (random.random() < 0.5)][: 2 * (self.left > 0)]"),
        ("scoring", "(self): return -1 - random.random()"),
    ],
)
def test_an_easyai_games_own_method_is_named(write, method, definition):
    assert_named(write, [f"def {method}{definition}"], method, "random.random()", base=EASYAI)


@pytest.mark.parametrize(
    ("base", "line"),
    [
        (GAME, "def slip(self): return next(CALLS) % 3 == 0"),
        (EASYAI, "def make_move(self, take): self.left -= take + (next(CALLS) % 3 == 0)"),
    ],
    ids=["plain", "easyAI"],
)
def test_outside_state_is_not_blamed_on_a_random_call(write, base, line):
    (fault,) = report_on(write(line, base=base)[0]).faults
    assert fault.kind == "unrepeatable"
    assert "the last move gives two results" in fault.message


SHUFFLES = "def legal_moves(self): moves = [1, 2, 3]; {}.shuffle(moves); return moves"


@pytest.mark.parametrize(
    "lines",
    [
        ["def __hash__(self): return KEYS[self.left]"],
        ["def slip(self): return LAZY_KEYS[self.left] % 2"],
        [
            holding("random.random()"),
            "def __str__(self): return str(self.left)",
            "def clone(self): twin = Game(); vars(twin).update(vars(self)); return twin",
            "def slip(self): return self.clone().turn * Game().turn",
        ],
        ["def slip(self): return random.Random(self.left).randrange(2)"],
        ["def slip(self): random.seed(self.left); return random.randrange(2)"],
        ["def slip(self): return int(np.random.default_rng(self.left).integers(2))"],
        ["def slip(self): return np.random.RandomState(self.left).randint(2)"],
        ["def slip(self):", "    np.random.seed(self.left)", "    return np.random.randint(2)"],
        ["def slip(self): np.random.seed(self.left); return np.random.randint(2)"],
        ["def __str__(self): return random.choice(['Pile', 'Pile'])"],
    ],
    ids=lambda lines: lines[-1].strip()[:70],
)
@pytest.mark.slow
def test_a_repeatable_game_raises_no_alarm(write, lines):
    game = write(*lines)[0]
    report = report_on(game)
    assert (report.faults, report.notes, warnings_from(game)) == ((), (), [])


@pytest.mark.parametrize(
    ("base", "lines"),
    quick_one_in(
        3,
        [
            (GAME, [SHUFFLES.format("random")]),
            (GAME, [SHUFFLES.format("np.random"), "def evaluate(self): return len(self.legal_moves())"]),
            (GAME, [holding("random.Random(1)"), SHUFFLES.format("self.dice")]),
            (GAME, [SHUFFLES.format("DICE"), "def slip(self): return 4 in self.legal_moves()"]),
            (GAME, ["def legal_moves(self): return sorted([1, 2, 3], key=lambda _: uniform())"]),
            (GAME, ["def legal_moves(self): return [m for _, m in sorted((uniform(), m) for m in (1, 2))]"]),
            (GAME, [SHUFFLES.format("np.random").replace("[1, 2, 3]", "np.arange(1, 4)")]),
            (
                GAME,
                [
                    "def takes(self): moves = [1, 2][self.left // 6 :]; random.shuffle(moves); return moves",
                    "def legal_moves(self): return self.takes()",
                    "def slip(self): return 4 in self.takes()",
                ],
            ),
            (
                GAME,
                [
                    SHUFFLES.format("random"),
                    "def chances(self): return [(1, 1), (2, 1)] * (self.left == 6)",
                    "def slip(self): return 4 in self.legal_moves()",
                ],
            ),
            (GAME, ["def move_value(self, move): return uniform()"]),
            (EASYAI, ["def possible_moves(self): return random.sample([1, 2, 3], 3 * (self.left > 0))"]),
            (
                EASYAI,
                ["def possible_moves(self): return GENERATOR.permutation([1, 2] * (self.left > 0)).tolist()"],
            ),
        ],
    ),
    ids=lambda value: value[-1][:70] if isinstance(value, list) else "",
)
def test_a_random_order_of_moves_is_only_noted(write, base, lines):
    game = write(*lines, base=base)[0]
    report = report_on(game)
    assert (report.faults, warnings_from(game)) == ((), [])
    assert "order the moves" in report.notes[0]


def test_another_threads_draws_are_not_the_games(write):
    game = write("def slip(self): time.sleep(0); return random.Random(self.left).randrange(2)")[0]
    done = threading.Event()

    def draw():
        while not done.wait(0.0001):
            random.random(), np.random.random()

    thread = threading.Thread(target=draw)
    thread.start()
    try:
        assert (report_on(game).faults, warnings_from(game)) == ((), [])
    finally:
        done.set()
        thread.join()


def test_many_solves_give_one_warning_and_leave_the_generators_alone(write):
    game = write("def slip(self): return random.randrange(2) * np.random.randint(2)")[0]
    before = random.getstate(), np.random.get_state()[1:3]
    assert len(warnings_from(game, solves=20, workers=2)) == 1
    np.testing.assert_equal((random.getstate(), np.random.get_state()[1:3]), before)


def test_a_table_that_the_look_fills_gets_no_key_twice(write):
    game = write(SHUFFLES.format("random"), "def slip(self): return LAZY_KEYS[self.left] * 0")[0]
    random.seed(1)
    detector = Detector(game(), PROVING_HOOKS, seed=0)
    assert detector.find(10, lambda: False) is None
    keys = game.slip.__globals__["LAZY_KEYS"].values()
    next_words = {random.getrandbits(32) for _ in range(5000)}
    assert keys and next_words.isdisjoint(key % 2**32 for key in keys)


def test_few_of_many_solves_pay_for_a_look(write):
    watched = "def slip(self): self.looks.add(self.number) if sys.getprofile() else random; return 0"
    game = write("looks = set()", "global sys; import sys", watched)[0]
    numbers = iter(range(1, 101))

    def numbered():
        board = game()
        board.left, board.number = 2, next(numbers)
        return board

    assert warnings_from(numbered, solves=100) == []
    assert game.looks == {1, 2, 4, 8, 16, 32, 64}


def test_the_command_warns_in_one_line_beside_its_json(write):
    path = write("def slip(self): return random.randrange(2)")[1]
    command = [sys.executable, "-m", "parsearch", "solve", f"{path}:Game", "--json", "--workers", "1"]
    done = subprocess.run([*command, "--file", "-"], input="1\n2\n3\n", capture_output=True, text=True)
    warning, summary = done.stderr.splitlines()
    assert warning.startswith("warning: ") and "random.randrange(2)" in warning
    assert summary.startswith("3 positions")
    assert [json.loads(line)["line"] for line in done.stdout.splitlines()] == [1, 2, 3]


def test_a_generator_that_hides_its_state_does_not_fail_a_solve(write):
    hidden = "class Dice(random.Random): getstate = None", "dice = Dice()"
    assert warnings_from(write(*hidden)[0]) == []
