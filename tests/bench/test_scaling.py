"""The simulation, `bench` and the two pictures."""

import json

import pytest

from parsearch.bench.scaling import warm_engine
from parsearch.bench.simulation import simulate
from parsearch.bench.timeline import recording
from parsearch.cli.app import run
from parsearch.engine.request import Request
from parsearch.games.connect4 import Connect4
from tests.sampling import quick_one_in

TABLE_BYTES = 16 << 20


@pytest.mark.parametrize(
    "request_", quick_one_in(2, [Request(depth=12, seed=1), Request(solve=True, seed=1)])
)
def test_simulated_workers_divide_the_work_and_agree(request_):
    board = Connect4()
    board.read_position("2416615552")
    one, four, many = (simulate(board, request_, workers, TABLE_BYTES) for workers in (1, 4, 64))
    assert len({(run.line.move, run.line.score) for run in (one, four, many)}) == 1
    assert many.clock < four.clock < one.clock / 1.5
    assert simulate(board, request_, 4, TABLE_BYTES) == four
    assert (one.accounts.speculation, one.accounts.duplicates, one.sharing_seconds) == (0, 0, 0)
    assert 0 < four.accounts.speculation < four.nodes - four.accounts.duplicates
    assert 0 < four.accounts.duplicates < many.accounts.duplicates  # the tree has no room for 64
    assert 0 < four.sharing_seconds < many.sharing_seconds


@pytest.mark.slow
def test_a_crowd_spreads_over_the_moves_that_are_taken():
    board = Connect4()
    board.read_position("24166155")
    few, many = (simulate(board, Request(solve=True, seed=1), workers, TABLE_BYTES) for workers in (12, 48))
    assert many.clock < few.clock / 1.5


def test_bench_reports_each_worker_count(capsys, tmp_path):
    chart = tmp_path / "chart.svg"
    options = [
        "--depth",
        "9",
        "--workers",
        "2",
        "--simulate",
        "4",
        "--runs",
        "1",
        "--json",
        "--plot",
        str(chart),
    ]
    assert run(["bench", "connect4", *options]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["workers"], row["simulated"]) for row in rows] == [(1, False), (2, False), (4, True)]
    assert (rows[0]["speed_up"], rows[0]["extra_nodes"]) == (1, 0)
    assert 0 <= rows[1]["idle"] <= 1
    assert [row["ceiling"] is None for row in rows] == [False, False, True]
    for row in rows:
        parts = (row[name] for name in ("speculation", "duplicates", "ties", "other_nodes"))
        assert sum(parts) == pytest.approx(row["extra_nodes"])
    assert "simulated" in chart.read_text()


def test_bench_ablation(capsys):
    assert run(["bench", "connect4", "--ablation", "--depth", "10", "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len({row["score"] for row in rows}) == 1
    assert rows[-1]["cut"] >= 0.95


@pytest.mark.parametrize(
    "words", [["--workers", "0"], ["--simulate", "x"], ["--plot", "a.txt"], ["--runs", "0"]]
)
def test_bench_refuses_in_one_line(capsys, words):
    assert run(["bench", "connect4", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words[0] in line


@pytest.mark.slow
def test_the_timeline_shows_both_workers(tmp_path):
    board = Connect4()
    with warm_engine(board, 2) as engine, recording(engine, board) as timeline:
        engine.start(board, Request(time=1.5)).result()
    assert all(len({sample.root_move for sample in lane}) > 1 for lane in timeline.lanes)
    timeline.save(tmp_path / "timeline.svg")
    assert "worker 2" in (tmp_path / "timeline.svg").read_text()
