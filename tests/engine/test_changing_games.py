"""A used engine never answers for a game, or for settings, that are no longer the caller's."""

import copy
import functools
import importlib
import sys
from types import SimpleNamespace

import pytest

import parsearch
from parsearch.reflection.fingerprint import fingerprint
from tests.parallel.walks import CompiledWalk, Walk, assert_right, minimax

SOURCE = """
import functools
from tests.parallel.walks import Walk

FACTOR = 3
WEIGHTS = [1, 1]

def helper(place):
    return place * FACTOR

def listed(place):
    return place

@functools.cache
def cached(place):
    return 0 if place % 4 == 0 else cached(place - 1) + 5

class Judge:
    def opinion(self, place):
        return 7

RULES, JUDGE = {"first": listed}, Judge()

class Game(Walk):
    BONUS = 0

    @functools.cached_property
    def one(self):
        return 1

    def evaluate(self):
        place = self.place * self.one
        parts = helper(place), RULES["first"](place), JUDGE.opinion(place), cached(place)
        return (sum(parts) + WEIGHTS[0] + self.BONUS) ** 2 % 1009
"""


def new_namespace():
    namespace = {"__name__": "__main__"}
    exec(SOURCE, namespace)
    return namespace


@pytest.mark.parametrize(
    "change",
    [
        "FACTOR = 4",
        "WEIGHTS[0] = 9",
        "def helper(place): return -place",
        "helper.__code__ = (lambda place: 11).__code__",
        "RULES['first'] = lambda place: 2",
        "listed.__code__ = (lambda place: 2).__code__",
        "Judge.opinion = lambda self, place: 8",
        "cached = functools.cache(lambda place: 1)",
        "Game.BONUS = 5",
        "Game.legal_moves = lambda self: [2]",
    ],
)
def test_a_change_to_what_a_game_reaches_takes_effect(engine, change):
    namespace = new_namespace()
    board = namespace["Game"]()
    before = engine.search(board, depth=4)
    exec(change, namespace)
    assert before.score != minimax(board, 4)
    assert_right(engine.search(board, depth=4), board, 4)


def test_a_missing_helper_can_be_defined_afterwards(engine):
    namespace = new_namespace()
    helper, board = namespace.pop("helper"), namespace["Game"]()
    with pytest.raises(NameError):
        engine.search(board, depth=2)
    namespace["helper"] = helper
    assert_right(engine.search(board, depth=2), board, 2)


def test_a_global_named_like_an_attribute_is_no_part_of_the_game():
    namespace = new_namespace()
    before = fingerprint(namespace["Game"])
    namespace["place"] = 5
    copy.copy(namespace["Game"]())  # which leaves a note on the class
    assert fingerprint(namespace["Game"]) is before


def test_a_module_from_a_new_folder_that_is_then_edited_and_reloaded(engine, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "edited_game.py").write_text(SOURCE)
    module = importlib.import_module("edited_game")
    try:
        assert_right(engine.search(module.Game(), depth=4), module.Game(), 4)
        (tmp_path / "edited_game.py").write_text(SOURCE.replace("FACTOR = 3", "FACTOR = 44"))
        importlib.reload(module)
        assert_right(engine.search(module.Game(), depth=4), module.Game(), 4)
    finally:
        del sys.modules["edited_game"]


class Settings:
    def __init__(self, salt):
        self.salt, self.plies = salt, 0


def score_for(salt, place):
    return (place + salt) ** 2 % 1009


def redefined(salt):
    """Functions of one name, as from running a notebook's cell again."""
    namespace = {"__name__": "__main__"}
    exec(f"def score(place): return (place + {salt}) ** 2 % 1009", namespace)
    return namespace["score"]


class Configured(Walk):
    """Its setting is outside equality, and may lie beside something that moves change."""

    def __init__(self, setting):
        super().__init__()
        self.setting = setting

    def play(self, move):
        super().play(move)
        if isinstance(self.setting, dict | Settings | SimpleNamespace):
            self.setting = copy.copy(self.setting)
            getattr(self.setting, "__dict__", self.setting)["plies"] += 1

    def evaluate(self):
        if callable(self.setting):
            return self.setting(self.place)
        return score_for(getattr(self.setting, "__dict__", self.setting)[self.key()], self.place)

    def key(self):
        return 0 if isinstance(self.setting, list) else "salt"


@pytest.mark.parametrize(
    "setting",
    [
        lambda salt: [salt],
        lambda salt: {"salt": salt, "plies": 0},
        lambda salt: SimpleNamespace(salt=salt, plies=0),
        Settings,
        lambda salt: lambda place: score_for(salt, place),
        lambda salt: functools.partial(score_for, salt),
        redefined,
    ],
    ids=["list", "dict", "namespace", "object", "closure", "partial", "redefined"],
)
def test_settings_that_equality_ignores(engine, setting):
    for salt in (1, 2, 3, 1):
        board = Configured(setting(salt))
        assert_right(engine.search(board, depth=4), board, 4)


class Style:
    pass


BOLD, TIMID = Style(), Style()


class Styled(Walk):
    def __init__(self, style):
        super().__init__()
        self.styles = [style]

    def evaluate(self):
        return score_for(self.styles[0] is BOLD, self.place)


def test_a_setting_that_is_one_of_two_look_alikes(engine):
    for style in (BOLD, TIMID, BOLD):
        assert_right(engine.search(Styled(style), depth=4), Styled(style), 4)


@parsearch.compiled
class Takeaway(parsearch.Board):
    """Its setting is left out of the key by the hash."""

    hash_is_injective = True
    stones: int
    most: int
    turn: int

    def __init__(self, stones, most):
        self.stones, self.most, self.turn = stones, most, 0

    def legal_moves(self):
        yield from range(1, min(self.most, self.stones) + 1)

    def play(self, move):
        self.stones -= move
        self.turn ^= 1

    def outcome(self):
        return -1 if self.stones == 0 else None

    def __hash__(self):
        return 2 * self.stones + self.turn


@pytest.mark.parametrize("compile", [True, False])
def test_both_backends_notice_a_setting_and_keep_the_table_otherwise(compile):
    with parsearch.Engine(workers=1, compile=compile) as engine:
        for most in (3, 2, 4, 2):
            result = engine.solve(Takeaway(61, most), seed=0)
            assert (result.move, result.plies) == (1, 1 + 2 * (60 // (most + 1)))
        warm = engine.solve(Takeaway(58, 2), seed=0)
    assert warm.nodes < parsearch.solve(Takeaway(58, 2), seed=0, workers=1, compile=compile).nodes


def test_a_compiled_board_that_overrides_a_constant_of_its_class(engine):
    usual, board = engine.search(CompiledWalk(), depth=3), CompiledWalk()
    board.MODULUS = 13
    assert usual.score != minimax(board, 3)
    assert_right(engine.search(board, depth=3), board, 3)


def test_the_table_is_kept_from_one_move_to_the_next(engine):
    def nodes_after_a_move(first_salt):
        engine.search(Configured(Settings(first_salt)), depth=9, seed=1)
        board = Configured(Settings(5))
        board.play(engine.search(board, depth=9 if first_salt == 5 else 1, seed=1).move)
        return engine.search(board, depth=8, seed=1).nodes

    assert nodes_after_a_move(first_salt=5) < nodes_after_a_move(first_salt=6)
