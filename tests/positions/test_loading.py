import sys
from collections.abc import Sequence
from typing import Literal

import pytest

from parsearch import InputError
from parsearch.positions.game_options import arguments_for
from parsearch.positions.loading import load_board, load_game
from tests.positions import games

MODULE = games.__name__
ONE_GAME = """
import parsearch
from neighbour_of_a_game import STONES

class Pile(parsearch.Board):
    def __init__(self):
        self.stones, self.turn = STONES, 0
"""


def test_an_installed_game_takes_options_and_a_position():
    board = load_board("Connect-4", ["width=4", " height = 2 "], "1 1 4")
    assert str(board) == "O . . .\nX . . X\n1 2 3 4"


def test_a_file_hides_no_module_and_finds_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "neighbour_of_a_game.py").write_text("STONES = 17")
    (tmp_path / "json.py").write_text(ONE_GAME)
    assert load_board(str(tmp_path / "json.py")).stones == 17
    assert hasattr(sys.modules["json"], "loads")


def test_identity_follows_the_game_and_not_its_spelling(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    source = "import parsearch\nclass Pile(parsearch.Board): turn = {}"
    for name, turn in (("a", 0), ("copy", 0), ("edited", 1)):
        (tmp_path / f"{name}.py").write_text(source.format(turn))
    a, copy, edited = (
        load_game(f"{tmp_path}/{name}").identity for name in ("a.py", "copy.py:Pile", "edited.py")
    )
    assert a == copy != edited
    assert load_game("CONNECT4").identity == load_game("connect4").identity


def test_values_take_the_types_of_the_signature():
    settings = [
        "size=3",
        "rate=2",
        "wrap=yes",
        "name=007",
        "heaps=1,2",
        "limit=none",
        "side=right",
        "free=2.5",
    ]
    given = load_board(f"{MODULE}:Options", settings).given
    assert repr(given) == repr((3, 2.0, True, "007", (1, 2), None, games.Side.RIGHT, 2.5))


@pytest.mark.parametrize(
    ("annotation", "text", "value"),
    [
        (Literal["none", "both"], "none", "none"),
        (Literal["list", "1"], "1", "1"),
        (games.Side | None, "right", games.Side.RIGHT),
        ("games.Side", "RIGHT", games.Side.RIGHT),
        ("Optional[list[float]]", "[1, 2]", [1.0, 2.0]),
        (Sequence[bool], "on off", (True, False)),
        (tuple[int, str], "1,2", (1, "2")),
        (str | float | int, "3", 3),
        ("NotImported", "3", 3),
    ],
)
def test_an_annotation_is_read_as_a_type_and_not_as_text(annotation, text, value):
    class Annotated:
        def __init__(self, option: annotation = None):
            pass

    assert repr(arguments_for(Annotated, "it", {"option": text})) == repr({"option": value})


def test_a_value_is_never_evaluated():
    assert load_board(f"{MODULE}:Options", ["free=1/0"]).given[-1] == "1/0"


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("conect4", [], "no game 'conect4'; choose from: .*connect4"),
        ("connect4", ["wide=3"], "no option 'wide'; choose from: width, height"),
        ("connect4", ["width"], "KEY=VALUE"),
        ("connect4", ["width=7.5"], "width must be a whole number"),
        ("connect4", ["width=5", "width=6"], "width twice"),
        ("connect4", ["width=50"], "does not fit"),
        ("missing.py:Nim", [], "no file 'missing.py'"),
        ("missing.module:Nim", [], "no module 'missing.module'"),
        (":Nim", [], "neither a module nor"),
        ("json:loads", [], "not a game"),
        (games.__file__, [], "several games .*Nim, Heap"),
        (f"{MODULE}:Nym", [], "no 'Nym'; choose from: Nim"),
        (f"{MODULE}:Gated", [], "add --set gate=VALUE"),
        (f"{MODULE}:Nim", ["stones=-1"], "must not be negative"),
        (f"{MODULE}:Options", ["wrap=maybe"], "true or false"),
        (f"{MODULE}:Options", ["heaps=(1,2),(3,4)"], "a flat list"),
        (f"{MODULE}:Options", ["side=up"], "left, right"),
    ],
)
def test_a_refusal_names_the_cause(name, settings, message):
    with pytest.raises(InputError, match=message):
        load_game(name, settings)


def test_a_fault_in_the_rules_is_not_blamed_on_the_position():
    with pytest.raises(ValueError, match="at fault") as caught:
        load_board(f"{MODULE}:Unplayable", position="1")
    assert not isinstance(caught.value, InputError)
