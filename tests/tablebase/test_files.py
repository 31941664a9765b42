"""A tablebase's file, from Python and from the command line."""

import hashlib
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import parsearch
from parsearch import InputError, Tablebase
from parsearch.cli.app import run
from parsearch.search.probing.table_file import HEAD, MAGIC
from tests.tablebase import games

pytestmark = pytest.mark.usefixtures("unoptimised")
HUNT = f"{games.__file__}:Hunt"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tablebase") / "hunt.tb"
    parsearch.build_tablebase(games.Hunt(), workers=1, compile=False).save(path)
    return path


def test_a_file_gives_what_was_built(saved):
    built = parsearch.build_tablebase(games.Hunt(), workers=1, compile=False)
    for base in (
        Tablebase.load(saved),
        pickle.loads(pickle.dumps(built)),
        pickle.loads(pickle.dumps(Tablebase.load(saved))),
    ):
        assert (len(base), base.wins, base.longest) == (len(built), built.wins, built.longest)
        assert base.probe(games.Hunt()).pv == built.probe(games.Hunt()).pv
    assert built.probe(games.Hunt("hhr....")) is None


def test_any_damage_is_told(saved, tmp_path):
    data, path = saved.read_bytes(), tmp_path / "damaged.tb"
    places = range(HEAD.size, len(data), len(data) // 40)
    for damaged in [
        data[:21],
        data[:-1],
        data + b"\n",
        *(data[:x] + bytes([data[x] ^ 1]) + data[x + 1 :] for x in places),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="is damaged"):
            Tablebase.load(path)


def test_records_that_lie_outside_the_file_are_refused_in_spite_of_their_digest(saved, tmp_path):
    data = bytearray(saved.read_bytes()[:-32])
    data[HEAD.size + 4] = 1
    (tmp_path / "forged.tb").write_bytes(data + hashlib.sha256(data).digest())
    with pytest.raises(InputError, match="is damaged"):
        Tablebase.load(tmp_path / "forged.tb")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "not a tablebase"), (HEAD.pack(MAGIC, 2), "format 2.*upgrade"), (None, "cannot read")],
)
def test_other_files_are_refused(data, cause, tmp_path):
    if data is not None:
        (tmp_path / "other").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        parsearch.Engine(tablebase=tmp_path / "other")


def test_another_games_is_refused(saved):
    with pytest.raises(InputError, match="is for Hunt, not Ring"):
        parsearch.search(games.Ring(), depth=1, tablebase=saved, workers=1)
    with pytest.raises(InputError, match="size is 6 there, and 8 here"):
        parsearch.build_tablebase(games.Ring(6), workers=1, compile=False).probe(games.Ring(8))

    class Hunt(games.Hunt):
        def outcome(self):
            return None if self.legal_moves() else 1

    with pytest.raises(InputError, match="other code for its rules"):
        Tablebase.load(saved).probe(Hunt())


class Countdown(parsearch.Board):
    def __init__(self, left):
        self.left, self.turn = left, 0

    def legal_moves(self):
        return range(1, min(3, self.left) + 1)

    def play(self, move):
        self.left, self.turn = self.left - move, 1 - self.turn

    def outcome(self):
        return None if self.left else -1


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file that is in use must stay")
def test_workers_read_the_file_that_was_opened(tmp_path):
    parsearch.build_tablebase(Countdown(40), workers=1).save(path := tmp_path / "countdown.tb")
    with parsearch.Engine(2, tablebase=path) as engine:
        parsearch.build_tablebase(Countdown(3), workers=1).save(path)
        result = engine.search(Countdown(43), depth=4)
        assert (result.move, result.outcome, result.plies) == (3, "win", 21)
        assert engine.solve(Countdown(44)).plies == 22


@pytest.mark.slow
def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    machine = ["--workers", "1", "--plain"]
    assert run(["tablebase", HUNT, "--output", "hunt.tb", "--json", "--plot", "hunt.png", *machine]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (
        summary["positions"]
        == summary["wins"] + summary["draws"] + summary["losses"]
        == len(Tablebase.load("hunt.tb"))
    )
    board = games.Hunt()
    for text in summary["longest_after"] + summary["longest_line"]:
        board.play(board.parse_move(text))
    assert (len(summary["longest_line"]), board.outcome()) == (summary["longest"], -1)
    assert Path("hunt.png").stat().st_size > 0
    for command in ("search", "solve"):
        assert run([command, HUNT, "--tablebase", "hunt.tb", "--json", *machine]) == 0
        answer = json.loads(capsys.readouterr().out)
        assert (answer["outcome"], answer["plies"], answer["nodes"]) == (
            summary["start"]["outcome"],
            summary["start"]["plies"],
            0,
        )
    assert (
        run(
            [
                "match",
                HUNT,
                "--a",
                "depth=1,tablebase=hunt.tb",
                "--b",
                "player=random",
                "--pairs",
                "2",
                "--plain",
            ]
        )
        == 0
    )
    assert run(["play", "connect4", "--tablebase", "hunt.tb"]) == 2
    uci = subprocess.run(
        [sys.executable, "-m", "parsearch", "uci", "--tablebase", "hunt.tb"], input=b"", capture_output=True
    )
    assert "is for Hunt" in capsys.readouterr().err and b"is for Hunt" in uci.stderr


def test_a_file_of_another_kind_is_not_replaced(tmp_path, capsys):
    (path := tmp_path / "notes.txt").write_text("mine")
    assert run(["tablebase", HUNT, "--output", str(path)]) == 2
    assert path.read_text() == "mine" and "not a tablebase" in capsys.readouterr().err
