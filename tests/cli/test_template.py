import pytest

from parsearch import InputError, solve
from parsearch.cli.app import run
from parsearch.cli.template import write_game
from parsearch.positions.loading import load_board


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("unoptimised")
@pytest.mark.slow
def test_the_new_game_compiles_passes_the_check_and_is_solved(capsys):
    assert run(["new", "my_game"]) == 0
    assert "parsearch check my_game.py" in capsys.readouterr().out
    assert run(["check", "my_game.py:MyGame", "--games", "5"]) == 0
    assert "compiled and plain" in capsys.readouterr().out
    result = solve(load_board("my_game.py", ["size=4"]), workers=1)
    assert (result.outcome, result.plies, result.compiled) == ("win", 5, True)
    assert result.move in [(1, 1), (1, 2), (2, 1), (2, 2)]


def test_the_new_game_runs_without_its_decorator():
    path, _ = write_game("bare")
    path.write_text(path.read_text().replace("@compiled", ""))
    board = load_board("bare.py")
    board.read_position("b2 a1")
    assert str(board) == "O . .\n. X .\n. . ."
    result = solve(board, workers=1)
    assert (result.outcome, result.compiled) == ("draw", False)


@pytest.mark.parametrize(
    ("name", "file", "game"),
    [
        ("Hex", "Hex.py", "Hex"),
        ("nine-men.py", "nine_men.py", "NineMen"),
        ("board", "board.py", "BoardGame"),
        ("none", "none.py", "NoneGame"),
        ("MARKS", "MARKS.py", "MARKSGame"),
    ],
)
def test_names(name, file, game):
    path, written = write_game(name)
    assert (path.name, written) == (file, game)
    assert type(load_board(file)).__name__ == game


@pytest.mark.parametrize(
    "name",
    ["", ".", "2048", "a b", 'x"""', "a\n", "${game}", "class", "random", "nul", "x" * 99, "no/folder"],
)
def test_a_bad_name_writes_nothing(name, tmp_path):
    with pytest.raises(InputError):
        write_game(name)
    assert not list(tmp_path.iterdir())


def test_a_file_is_never_overwritten(tmp_path, capsys):
    (tmp_path / "mine.py").write_text("precious")
    assert run(["new", "mine"]) == 2
    assert "exists already" in capsys.readouterr().err
    assert (tmp_path / "mine.py").read_text() == "precious"
