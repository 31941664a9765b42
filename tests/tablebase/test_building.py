"""What may go wrong while a tablebase is built."""

import dataclasses
import os
import random
import threading
from pathlib import Path

import psutil
import pytest

import parsearch
from parsearch import GameError, InputError, Repetition
from parsearch.engine.tablebase import table_of
from parsearch.engine.tablebase_jobs import TablebaseJobs
from parsearch.tablebase import rounds, steps
from tests.tablebase import games, graphs, oracle

pytestmark = pytest.mark.usefixtures("unoptimised")
PLAIN = {"workers": 1, "compile": False}


def counts_of(base):
    contents = table_of(base).contents
    return len(base), contents.wins, contents.losses


def test_every_task_can_be_cut_short_and_done_again(monkeypatch):
    """Each is first run with only some of its calls, then whole, and then once more."""
    run, rng = TablebaseJobs.run, random.Random(0)

    def repeat(jobs, tasks):
        for task in tasks:
            run(jobs, [dataclasses.replace(task, calls=task.calls[: rng.randint(1, len(task.calls))])])
        run(jobs, tasks)
        return run(jobs, tasks)

    monkeypatch.setattr(TablebaseJobs, "run", repeat)
    oracle.check_graph(graphs.Endless, 3, 40, **PLAIN)
    oracle.check_history(graphs.Limited, 3, 9, **PLAIN)
    oracle.check_dice(3, 9, **PLAIN)


@pytest.mark.slow
def test_killed_workers_lose_nothing(monkeypatch):
    expected = counts_of(parsearch.build_tablebase(games.Ring(260), workers=1))
    monkeypatch.setattr(steps, "_SMALL", 500)
    monkeypatch.setattr(rounds, "_SMALL_SECONDS", 0.0002)
    run, before, victims = TablebaseJobs.run, set(psutil.Process().children()), {}

    def run_under_fire(jobs, tasks):
        phase = tasks[0].calls[0][0]
        if len(tasks) > 1 and phase not in victims:
            victims[phase] = random.Random(phase).choice(
                [x for x in psutil.Process().children() if x not in before]
            )
            threading.Timer(0.0003, victims[phase].kill).start()
        return run(jobs, tasks)

    monkeypatch.setattr(TablebaseJobs, "run", run_under_fire)
    assert counts_of(parsearch.build_tablebase(games.Ring(260), workers=2)) == expected
    assert {"expand", "number", "collect", "turn_edges", "pack"} <= victims.keys()


def test_a_game_that_does_not_fit_is_refused_with_its_count():
    with pytest.raises(
        InputError, match=r"do not fit in 1 MB: there are [\d,]+ so far.*symmetries.*more memory"
    ):
        parsearch.build_tablebase(games.Ring(3000), workers=1, memory_mb=1)


@pytest.mark.parametrize("memory_mb", [0, "1", float("nan"), 1e12])
def test_a_bad_amount_of_memory_is_refused(memory_mb):
    with pytest.raises(InputError, match="memory_mb"):
        parsearch.build_tablebase(games.Ring(), memory_mb=memory_mb)


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="it looks into /proc")
def test_a_build_leaves_no_memory_behind():
    def scratch_bytes():
        files = [
            path for path in Path("/proc/self/fd").iterdir() if "parsearch-scratch" in os.path.realpath(path)
        ]
        return sum({each.st_ino: 512 * each.st_blocks for each in map(os.stat, files)}.values())

    before = scratch_bytes()
    base = parsearch.build_tablebase(games.Ring(200), workers=1)
    assert scratch_bytes() - before < 2 * len(table_of(base).mapped.memory)


@parsearch.compiled
class Brittle(games.Ring):
    def play(self, move):
        self.places[self.turn] = (self.places[self.turn] + move) % self.size
        self.turn = [1, 0][self.turn + 2 * (self.places[0] == 37 and self.places[1] == 3)]


@pytest.mark.parametrize("compile", [False, True])
def test_an_error_in_the_game_is_pythons_own(compile):
    with pytest.raises(IndexError) as caught:
        parsearch.build_tablebase(Brittle(40), workers=1, compile=compile)
    assert not compile or "after the moves" in caught.value.__notes__[0]


class Shuffled(games.Ring):
    def play(self, move):
        super().play(random.randint(1, 9))


class DiceAndRepetition(graphs.Dice):
    repetition = Repetition()


@parsearch.compiled
class WonAtTheLimit(graphs.Limited):
    def outcome(self):
        return 1 if self.clock >= graphs.LIMIT else super().outcome()


@pytest.mark.parametrize(
    ("game", "error", "cause"),
    [
        (Shuffled, GameError, "another position when a move was played again"),
        (DiceAndRepetition, InputError, "both chance and a repetition rule"),
        (WonAtTheLimit, InputError, "no draw at its ply_limit"),
    ],
)
def test_a_game_that_would_get_wrong_values_is_refused(game, error, cause):
    with pytest.raises(error, match=cause):
        parsearch.build_tablebase(game(), **PLAIN)


class Logged(games.Ring):
    def __init__(self):
        super().__init__(8)
        self.log = []

    def play(self, move):
        self.log.append(move)
        super().play(move)

    def __eq__(self, other):
        return (self.places, self.turn) == (other.places, other.turn)

    __hash__ = None


def test_a_log_of_the_moves_is_no_part_of_a_position():
    assert counts_of(parsearch.build_tablebase(Logged(), **PLAIN)) == counts_of(
        parsearch.build_tablebase(games.Ring(8), **PLAIN)
    )


class Rotating(games.Ring):
    def symmetries(self):
        return range(1, self.size)

    def transform(self, symmetry):
        self.places = [(place + symmetry) % self.size for place in self.places]


class PartlyRotating(Rotating):
    def symmetries(self):
        return [1]


def test_images_count_once_if_each_has_the_same_images():
    whole, folded, partly = (
        parsearch.build_tablebase(x(8), **PLAIN) for x in (games.Ring, Rotating, PartlyRotating)
    )
    assert len(whole) == len(partly) == 8 * len(folded)
    assert whole.longest == folded.longest
