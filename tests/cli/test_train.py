import signal
import sys

import pytest

from parsearch import Evaluation
from parsearch.training import judging
from tests.network.games import SAMPLE

QUICK = ("train", "tictactoe", "--plain", "--workers", 1, "--output", "t.eval")


@pytest.fixture(autouse=True)
def short_matches(monkeypatch):
    """No test here looks at a match's result."""
    monkeypatch.setattr(judging, "_MOST_PAIRS", 1)


@pytest.mark.slow
def test_it_writes_a_file_that_it_goes_on_from_and_that_other_commands_use(cli, tmp_path):
    ran = cli(*QUICK, "--time", 0.2, "--plot", "t.png")
    assert (ran.status, ran.out.splitlines()[-1]) == (0, "Wrote t.eval")
    assert (tmp_path / "t.png").stat().st_size > 1000
    games = Evaluation.load(tmp_path / "t.eval").games
    assert f"going on after {games:,} games" in cli(*QUICK, "--time", 0.1).err

    search = ("search", "tictactoe", "--plain", "--depth", 1, "--multipv", 9, "--json")
    assert cli(*search, "--evaluation", "t.eval").records[0]["lines"] != cli(*search).records[0]["lines"]
    sides = ("-a", "evaluation=t.eval,skill=3", "-b", "selective=false")
    assert cli("match", "tictactoe", "--plain", "--depth", 2, "--pairs", 2, "--jobs", 1, *sides).status == 0


def test_answers_are_not_resumed_under_another_evaluation_or_kind_of_search(cli):
    cli(*QUICK, "--time", 0.1)
    search = ("search", "tictactoe", "--plain", "--depth", 1, "--output", "out.jsonl", "--resume")
    assert cli(*search, lines="a1\n").status == 0
    assert cli(*search, "--evaluation", "t.eval", lines="a1\n").status == 2
    assert cli(*search, "--selective", lines="a1\n").status == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process there")
@pytest.mark.slow
def test_ctrl_c_keeps_what_was_learned(launch, tmp_path):
    process = launch(*QUICK, "--time", 20)
    next(line for line in process.stderr if "games at depth" in line)
    process.send_signal(signal.SIGINT)
    assert "t.eval has what was learned" in process.stderr.read()
    assert process.wait() == 130
    assert Evaluation.load(tmp_path / "t.eval").games > 0


@pytest.mark.parametrize(
    ("content", "words"), [(b"my notes", "is not an evaluation"), (SAMPLE.read_bytes(), "trained for Jumble")]
)
def test_a_file_that_is_not_this_games_evaluation_is_left_alone(cli, tmp_path, content, words):
    (tmp_path / "t.eval").write_bytes(content)
    ran = cli(*QUICK)
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert words in ran.err
    assert (tmp_path / "t.eval").read_bytes() == content


@pytest.mark.parametrize("command", ["search", "solve", "play"])
def test_another_games_evaluation_gets_one_line(cli, command):
    ran = cli(command, "tictactoe", "--plain", "--evaluation", SAMPLE)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)


def test_a_folder_that_does_not_exist_is_refused_before_any_training(cli):
    ran = cli("train", "tictactoe", "--output", "nowhere/t.eval")
    assert (ran.status, ran.err.count("\n")) == (2, 1)
