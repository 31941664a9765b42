import subprocess
import sys

import pytest

from parsearch import __version__
from parsearch.cli.display import board_text
from tests.positions import games

NIM, HEAP = f"{games.__file__}:Nim", f"{games.__file__}:Heap"


def test_solve_prints_every_field_as_json(cli):
    ran = cli("solve", NIM, "--set", "stones=11", "1", "--json")
    (record,) = ran.records
    assert (ran.status, ran.err) == (0, "")
    wanted = {"position": "1", "move": "2", "outcome": "win", "plies": 5, "compiled": False, "table": False}
    assert record.items() >= wanted.items()
    assert record.keys() >= {"pv", "score", "depth", "nodes", "evaluations", "seconds", "workers"}


def test_text_names_the_move_and_what_the_table_lacks(cli):
    out = cli("search", NIM, "--depth", 9).out
    assert "move   2\nscore  win in 5 plies" in out
    assert "give Nim __hash__, __eq__ and clone" in out


def test_options_reach_the_search(cli):
    (every,) = cli("solve", NIM, "--all", "--weak", "--json").records
    assert {line["move"]: line["outcome"] for line in every["lines"]} == {
        "1": "loss",
        "2": "win",
        "3": "loss",
    }
    assert every["plies"] is None
    (two,) = cli(
        "search", "tictactoe", "--plain", "--depth=2", "--multipv=2", "--table-plies=0", "--json"
    ).records
    assert (len(two["lines"]), two["depth"], two["compiled"], two["table"]) == (2, 2, False, False)


def test_a_seed_fixes_the_choice_between_equal_moves(cli):
    def moves():
        return [cli("solve", HEAP, "4", "--seed", seed, "--json").records[0]["move"] for seed in range(8)]

    first = moves()
    assert first == moves() and len(set(first)) > 1


def test_a_search_with_no_limit_ends_and_a_solve_out_of_time_gives_bounds(cli):
    endless = f"{games.__file__}:Endless", "--set", "sign=sign"
    assert cli("search", *endless, "--json").records[0]["outcome"] is None
    assert "unsolved, proven to be from -3 to +3" in cli("solve", *endless, "--time", 0.05).out


def test_a_finished_game_has_no_move(cli):
    assert cli("search", HEAP, "0", "--json").records[0]["move"] is None
    assert "the game is over: loss" in cli("solve", HEAP, "0").out


def test_an_infinite_score_is_still_json(cli):
    assert cli("search", f"{games.__file__}:Boundless", "--depth", 2, "--json").records[0]["score"] > 1e300


def test_a_position_needs_no_quotes_and_may_begin_with_a_dash(cli):
    squares = "-" * 27 + "OX" + "-" * 6 + "XO" + "-" * 27
    for position in ([squares, "X"], [f"{squares} X; h1:+2"]):
        assert cli("perft", "othello", *position, "--depth", 3, "--plain", "--json").records[0]["nodes"] == 56


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("search nothing", "no game 'nothing'"),
        ("search connect4 4408", "move 3: there is no column 0"),
        ("search connect4 --depth 0", "--depth must be"),
        ("search connect4 --depth x", "--depth"),
        ("search connect4 --time nan", "--time must be"),
        ("search connect4 --workers 0", "--workers must be"),
        ("search connect4 --table-mb 1e12", "lower --table-mb"),
        ("search connect4 --dept 3", "--dept"),
        ("search connect4 44 --file x", "not both"),
        ("search connect4 --file missing", "cannot read missing"),
        ("search connect4 --file .", "cannot read ."),
        ("search connect4 --file x --plot x.png", "--plot draws one search"),
        ("solve connect4 --file x --resume", "--resume needs"),
        ("solve connect4 --output x", "--output goes with --file"),
        ("perft connect4", "needs --depth"),
        ("solve", "GAME"),
        ("slove", "slove"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, words, cause):
    ran = cli(*words.split())
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


@pytest.mark.parametrize("workers", [1, 2])
def test_an_exception_in_a_game_shows_its_traceback(cli, workers):
    ran = cli("solve", f"{games.__file__}:Faulty", "--workers", workers)
    assert ran.status == 1
    assert ", in play" in ran.err and "ZeroDivisionError: the rules are at fault" in ran.err


def test_games_lists_options_with_their_defaults(cli):
    assert "width=7 height=6" in cli("games").out
    assert {"connect4", "tictactoe", "chess"} <= {game["name"] for game in cli("games", "--json").records}


def test_version(cli):
    assert cli("--version").out == f"parsearch {__version__}\n"


def test_help_and_a_plain_game_import_nothing_heavy():
    script = (
        "import sys; from parsearch.cli.app import run\n"
        f"assert run(['--help']) == run(['solve', {NIM!r}, '--workers', '1']) == 0\n"
        "assert not {'numpy', 'llvmlite', 'dask', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_drawing_is_coloured_but_never_read_as_markup():
    class Drawn(games.Nim):
        colours = {"X": "gold", "O": "no such colour"}  # noqa: RUF012

        def __str__(self):
            return "[bold]XO\a"

    text = board_text(Drawn())
    assert text.plain == "[bold]XO\N{REPLACEMENT CHARACTER}"
    assert [(span.start, span.end) for span in text.spans] == [(6, 7)]
