"""A long solve tells where it stands."""

import dataclasses
import json

import pytest

from parsearch import Engine, solve
from parsearch.cli import wording
from parsearch.cli.app import run
from parsearch.engine.result import as_json
from parsearch.games.kalah import Kalah
from parsearch.parallel.job import Job
from parsearch.search.query import Found, Query, Report
from parsearch.search.solving import standing
from tests.sampling import slow
from tests.search.grid_games import Dominoes


@pytest.fixture(autouse=True)
def frequent_looks(monkeypatch):
    monkeypatch.setattr(standing, "_LOOK", 1)
    monkeypatch.setattr("parsearch.backends.native.kernel.NativeKernel.CHEAP_NODES", 1000)


def steps_of(board, **options):
    steps = []
    return steps, solve(board, workers=1, seed=0, on_progress=steps.append, **options)


@pytest.mark.parametrize("size", [(5, 5), slow((5, 6)), slow((6, 5))])
def test_the_outcome_comes_before_the_distance(size):
    """Against a solve of each move."""
    steps, last = steps_of(board := Dominoes(*size))
    outcomes = {line.move: line.outcome for line in solve(board, workers=1, weak=True, all_moves=True).lines}
    assert (last.outcome, last.progress) == ("win" if "win" in outcomes.values() else "loss", None)
    early = [step for step in steps if step.outcome]
    assert {(step.outcome, step.score, step.plies) for step in early} == {(last.outcome, last.score, None)}
    assert {outcomes[step.move] for step in early} == {last.outcome}
    assert "not yet known" in wording.describe(as_json(early[0], board), board, scored=False)
    for progress in (step.progress for step in steps if step.progress.question == "whether it is a win"):
        assert len(progress.settled) + progress.open == len(outcomes)
        assert {outcomes[move] for move in progress.settled} <= {"loss"}
        assert progress.seconds_left > 0


def test_the_settled_moves_grow_to_nearly_all_in_a_lost_position():
    steps, _ = steps_of(Dominoes(5, 5), weak=True)
    counts = [len(step.progress.settled) for step in steps if step.progress.question]
    assert counts[0] < 5 < 15 < max(counts)


def test_a_margin_is_at_least_what_is_told():
    steps, last = steps_of(Kalah(holes=4, seeds=3))
    early = [step.score for step in steps if step.outcome == "win"]
    assert early
    assert 0 < min(early) <= max(early) <= last.score


def test_a_solve_of_all_moves_tells_too():
    steps, last = steps_of(Dominoes(5, 5), weak=True, all_moves=True)
    told = [step for step in steps if step.progress.question]
    assert {step.progress.question.split()[1] for step in told} <= {str(line.move) for line in last.lines}
    for step in told:
        assert step.progress.settled == tuple(line.move for line in step.lines if line.outcome)
        assert len(step.progress.settled) + step.progress.open == 20
    assert sorted(counts := [len(step.lines) for step in steps]) == counts
    assert len(last.lines) == 20


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_workers_that_know_of_a_win_the_one_with_the_move_counts(order):
    job = Job("", None, None, Query(), seconds=None, eager=True)
    for move, is_winning in [(3, True), (5, False)][::order]:
        job.merge(Report(0, (Found(move, (), 0, None, None),), False, (1, 1), is_winning=is_winning))
    assert (job.best.lines[0].move, job.best.is_winning) == (3, True)


class Enough(Exception):
    pass


@pytest.mark.parametrize(("table_mb", "is_full"), [(0.01, True), (64, False)])
@pytest.mark.slow
def test_it_knows_a_full_table_and_stops_when_the_listener_raises(table_mb, is_full):
    def listen(result):
        if result.nodes > 300_000 and result.progress.question:
            raise Enough(result.progress)

    with Engine(1, table_mb) as engine:
        with pytest.raises(Enough) as raised:
            engine.solve(Dominoes(8, 8), on_progress=listen)
        assert engine.search(Dominoes(8, 8), depth=1).depth == 1
    progress = raised.value.args[0]
    assert progress.table_full == is_full == any("table" in text for text in progress.advice)


def test_the_advice_leaves_out_what_was_done(tmp_path):
    def advice(**options):
        return " ".join(solve(Kalah(), time=0.01, workers=1, **options).progress.advice)

    assert "weak" in advice()
    assert "keep a book" in advice(weak=True)
    assert advice(weak=True, book=tmp_path / "book").endswith("the book has kept this work")
    assert "weak" not in advice(weak=True)


def test_the_command_line_shows_it(capsys):
    words = [
        "solve",
        "tests.search.grid_games:Dominoes",
        "--set",
        "height=8",
        "--time",
        "0.2",
        "--workers",
        "1",
    ]
    assert run([*words, "--set", "width=8", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["progress"]["advice"]
    steps, _ = steps_of(board := Dominoes(5, 5), weak=True)
    step = next(step for step in steps if step.progress.settled)
    step = dataclasses.replace(step, progress=dataclasses.replace(step.progress, seconds_left=600))
    text = wording.describe(as_json(step, board), board, scored=False)
    assert f"{len(step.progress.settled)} of 20 moves settled" in text
    assert "about 10 min more (60 s to 100 min)" in text
