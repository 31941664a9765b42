"""`parsearch book`, and --book elsewhere."""

import signal

import pytest

from parsearch import AlphaBetaPlayer, solve
from parsearch.cli.commands import book as book_command
from parsearch.games.mnk import TicTacToe
from tests.parallel.processes import posix_only, wait_until


def test_a_book_makes_a_player_perfect_up_to_its_last_ply(cli):
    made = cli("book", "tictactoe", "--plies", 2, "--book", "t.book", "--workers", 1)
    assert (made.status, made.out.splitlines()[0][:26]) == (0, "solved 16 of 16 positions;")
    with AlphaBetaPlayer(depth=1, book="t.book") as player:
        for first in TicTacToe().legal_moves():
            board = TicTacToe()
            board.play(first)
            board.play(next(iter(board.legal_moves())))
            values = {
                line.move: (line.score, line.plies) for line in solve(board, all_moves=True, workers=1).lines
            }
            assert values[player.choose_move(board)] == next(iter(values.values()))
            assert player.last_result.nodes == 0
    assert cli("solve", "tictactoe", "--book", "t.book", "--json").records[0]["nodes"] == 0
    assert cli("search", "tictactoe", "a1", "--book", "t.book", "--json").records[0]["outcome"] == "draw"
    sides = "-a", "depth=1,book=t.book", "-b", "depth=1"
    assert cli("match", "tictactoe", *sides, "--pairs", 1, "--jobs", 1).status == 0
    assert cli("book", "tictactoe", "--book", "t.book", "--limit-mb", 1e308, "--workers", 1).status == 0
    assert "at most 5" in cli("book", "tictactoe", "--book", "t.book", "--limit-mb", 5, "--workers", 1).out


def test_progress_has_the_time_left(cli, monkeypatch):
    monkeypatch.setattr(book_command, "_LOG_SECONDS", 0)
    ran = cli("book", "connect4", "32164625", "--plies", 2, "--book", "c.book", "--workers", 1)
    assert " positions, about " in ran.err


@pytest.mark.parametrize(
    "words",
    [
        ("book", "tictactoe", "--book", "none.book"),
        ("book", "tictactoe", "--book", "t.book", "--plies", -1),
        ("book", "tictactoe", "--book", "t.book", "--limit-mb", "nan"),
        ("solve", "tictactoe", "--book", "k.book", "--file", "-"),
        ("play", "tictactoe", "--book", "k.book"),
        ("uci", "--book", "k.book"),
    ],
)
def test_refusals_take_one_line(cli, words):
    cli("solve", "kalah", "--set", "holes=2", "--book", "k.book", "--plain")
    ran = cli(*words)
    assert (ran.status, ran.err.count("\n"), ran.out) == (2, 1, "")


@posix_only
@pytest.mark.slow
def test_ctrl_c_says_how_to_go_on(launch, tmp_path):
    process = launch("book", "connect4", "--plies", 1, "--book", "c.book", "--workers", 1)
    wait_until(lambda: (tmp_path / "c.book").exists() and (tmp_path / "c.book").stat().st_size > 16384)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate()
    assert (process.returncode, errors) == (
        130,
        "interrupted at 0 of 5 positions; the same command goes on\n",
    )
