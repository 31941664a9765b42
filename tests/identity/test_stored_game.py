"""A stored file knows its game by its source, its data and how it behaves."""

import importlib
import sys

import pytest

from parsearch import InputError, solve
from parsearch.identity import shared_state
from parsearch.identity.rules import Rules
from parsearch.identity.stored_game import StoredGame, digest_of_game, files_of
from tests.identity.nims import OWN_TABLE, nim, text_of, value

BY_MOST = "range(1, min(self.left, {}) + 1)"
LOADERS = {
    "cached": "@functools.cache\ndef most(): return int(open(FILE.upper().lower()).read())",
    "rebound": "N = None\ndef most():\n    global N\n    N = N or [int(open(FILE).read())]\n    return N[0]",
    "filled": "N = []\ndef most():\n    N or N.append(int(open(FILE).read()))\n    return N[0]",
    "each time": "def most(): return int(open(FILE).read())",
}


def solved(board, folder):
    return solve(board, workers=1, table_mb=1, book=folder / "nim.book")


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("members", ["", "rules_id = 'nim'"])
@pytest.mark.parametrize("loader", LOADERS)
def test_a_book_does_not_outlive_the_file_of_its_rules(tmp_path, monkeypatch, loader, members):
    monkeypatch.chdir(tmp_path)
    gaps = {
        "top": "FILE = 'most.txt'\n" + LOADERS[loader],
        "moves": BY_MOST.format("most()"),
        "members": members,
    }
    (tmp_path / "most.txt").write_text("2")
    assert solved(nim(tmp_path, **gaps)(20), tmp_path).nodes > 0
    assert solved(nim(tmp_path, **gaps)(20), tmp_path).nodes == 0
    (tmp_path / "most.txt").write_text("3")
    with pytest.raises(InputError, match="was made when Nim had other"):
        solved(nim(tmp_path, **gaps)(18), tmp_path)


def test_behaviour_is_compared_from_any_position_of_a_class_that_needs_arguments(tmp_path):
    def game(steps):
        members = "rules_id = 'nim'\ndef __new__(cls, left): return object.__new__(cls)\n"
        members += "def __getnewargs__(self): return (0,)"
        return nim(top=f"STEPS = {steps}", members=members, moves="[n for n in STEPS if n <= self.left]")

    solved(game([1, 2])(12), tmp_path)
    assert solved(game([2, 1])(10), tmp_path).score == 1
    with pytest.raises(InputError, match="other moves or results"):
        solved(game([1, 2, 3])(9), tmp_path)


def test_variants_in_a_list_share_a_book_without_meeting(tmp_path):
    game = nim(
        members=OWN_TABLE,
        set_up="self.players = [Player(most)]",
        moves=BY_MOST.format("self.players[0].most"),
        play="self.left -= move; self.players[0].taken += move",
    )
    assert [solved(game(9, most), tmp_path).score for most in (2, 3, 2)] == [value(9, n) for n in (2, 3, 2)]


@pytest.mark.parametrize(
    "gaps",
    [
        {
            "top": "class Far: log = [{}]",
            "set_up": "self.log = []",
            "play": "self.log.append(move); self.left -= Far.log[0] > 0",
        },
        {
            "top": "SEEN = {{99: {}}}",
            "play": "SEEN[move] = 1; self.left -= move * (self.left != SEEN[99] + 500)",
        },
        {
            "top": "END = {}\ndef reset(n):\n    global END\n    END = n",
            "play": "self.left -= move; self.left > END + 500 and reset(1)",
        },
    ],
    ids=["a namesake of a list that is filled", "the start of a memo", "a global that may be set"],
)
def test_an_edit_that_no_game_shows_changes_the_rules(tmp_path, gaps):
    first, second = (
        Rules.of(nim(tmp_path, **gaps | {"top": gaps["top"].format(n)})()).digests.source for n in (1, 22)
    )
    assert first != second


def test_the_rules_are_known_by_their_source(tmp_path):
    """These digests are in stored files, so they are the same under every Python and in every release."""
    board = nim(tmp_path, members=OWN_TABLE)()
    assert (Rules.of(board).digests.source, digest_of_game(board)) == ("b5e5326e12a6eff6", "15be5ce9171f8fe3")
    tidied = nim(tmp_path, members=OWN_TABLE, play='"""Take some."""\n        self.left -= (move)  # stones')
    assert Rules.of(tidied()).digests.source == Rules.of(board).digests.source


def test_a_file_that_was_edited_after_it_ran_is_not_believed(tmp_path):
    old = nim(tmp_path, outcome="None if self.left else 17")
    new = nim(tmp_path, outcome="None if self.left else -170")
    assert Rules.of(old()).digests.source != Rules.of(new()).digests.source


def test_answers_may_be_resumed_in_spite_of_random_keys(tmp_path):
    gaps = {"top": "import random\nKEY = random.random()", "members": "def __hash__(self): return hash(KEY)"}
    first, again, edited = (
        digest_of_game(nim(tmp_path, **gaps | more)()) for more in ({}, {}, {"set_up": "self.x = 1"})
    )
    assert first == again != edited


@pytest.mark.parametrize(
    "gaps",
    [
        {"members": "nodes = 0", "play": "self.left -= move; Nim.nodes += 1"},
        {"top": "STATS = Player(0)", "play": "self.left -= move; STATS.taken += 1"},
        {
            "top": "def steps(n, memo={}):\n    memo[n] = range(1, min(n, 2) + 1)\n    return memo[n]",
            "moves": "steps(self.left)",
        },
    ],
    ids=["a counter in the class", "a counter in an object", "a memo in a default"],
)
def test_a_book_overlooks_counters_and_memos(tmp_path, gaps):
    assert [solved(nim(tmp_path, **gaps)(), tmp_path).nodes > 0 for _ in range(2)] == [True, False]


@pytest.fixture
def import_nim(tmp_path, monkeypatch):
    """From the package `nims`, beside the module `nims.ending`."""

    def forget():
        for name in ("nims", "nims.game", "nims.ending"):
            sys.modules.pop(name, None)

    def import_nim(ending, **gaps):
        forget()
        (tmp_path / "nims").mkdir(exist_ok=True)
        for name, text in {"__init__": "", "ending": ending, "game": text_of(**gaps)}.items():
            (tmp_path / "nims" / f"{name}.py").write_text(text)
        importlib.invalidate_caches()
        return importlib.import_module("nims.game").Nim

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield import_nim
    forget()


@pytest.mark.parametrize("name", ["'nims.ending'", "'NIMS.ENDING'.lower()"])
def test_a_book_knows_a_module_that_only_the_end_imports(import_nim, tmp_path, monkeypatch, name):
    monkeypatch.setattr(shared_state, "_FIRST_SECONDS", 0)  # as on a busy machine
    gaps = {
        "top": "import importlib",
        "outcome": f"None if self.left else importlib.import_module({name}).END",
    }
    game = import_nim("END = -1", **gaps)
    assert [solved(game(), tmp_path).nodes > 0 for _ in range(2)] == [True, False]
    assert solved(import_nim("END = -1", **gaps)(), tmp_path).nodes == 0
    with pytest.raises(InputError, match="other code"):
        solved(import_nim("END = 1", **gaps)(), tmp_path)


def test_a_module_that_is_yet_to_be_imported_may_read_any_attribute(import_nim):
    outcome = "importlib.import_module('NIMS.ENDING'.lower()).end(self) if self.left < 0 else None"
    game = import_nim("", top="import importlib", set_up="self.sign = 1", outcome=outcome)
    assert "sign" in Rules.of(game()).state(game())


@pytest.mark.parametrize(
    "statement",
    [
        "from nims import (\n    ending,\n)",
        "from . import \\\n    ending",
        "from .ending import *",
        "pass; import nims.ending as end",
        "if True: from nims.ending import END",
    ],
)
def test_the_files_of_a_game_are_all_that_it_imports(import_nim, tmp_path, statement):
    files = files_of(import_nim("END = -1", top=statement))
    assert sorted(files) == sorted(map(str, (tmp_path / "nims").glob("*.py")))


def test_a_sample_leaves_what_the_constructor_sets(tmp_path):
    game = nim(tmp_path, members="most = 2", set_up="Nim.most = most", moves=BY_MOST.format("self.most"))
    assert (solved(game(9, 3), tmp_path).score, game.most) == (value(9, 3), 3)


def test_an_evaluation_knows_a_setting_in_a_dict_from_a_deal():
    game = nim(set_up="self.rules = {'sign': most}", outcome="None if self.left else self.rules['sign']")
    stored = StoredGame.for_guesses(game(9, 1))
    assert (stored.difference(game(5, 1)), stored.difference(game(5, -1)).kind) == (None, "behaviour")
    dealt = nim(
        top="import random",
        set_up="self.deal = random.sample(range(1, 50), 4)",
        moves="self.deal",
        outcome="None if self.left > 0 else -1",
    )
    assert StoredGame.for_guesses(dealt(200)).difference(dealt(200)) is None
