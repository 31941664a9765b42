import contextlib
import functools
import json
import linecache
import re
import sys
import types

import pytest

from parsearch import InputError
from parsearch.check.checker import check
from parsearch.cli.app import run
from parsearch.positions.loading import installed_games, load_game
from tests.check import faulty_games as games
from tests.check import sound_games
from tests.sampling import quick_one_in

FILE = games.__file__

pytestmark = pytest.mark.usefixtures("unoptimised")


def report_on(game, **options):
    return check(game, **{"games": 10, "seconds": 60} | options)


@pytest.mark.parametrize(
    "game",
    quick_one_in(
        2,
        [
            sound_games.Nim,
            sound_games.Noughts,
            sound_games.CachesItsMoves,
            sound_games.TurnFollowsFromCells,
            sound_games.KnowsItsValue,
            sound_games.Hoard,
            sound_games.SortsItsHeaps,
            sound_games.StartsAtRandom,
        ],
    ),
)
def test_a_sound_game_passes(game):
    report = report_on(game)
    assert report.faults == ()
    assert report.games == 10


@pytest.mark.parametrize(
    ("game", "kind", "words", "fewest_moves"),
    [
        (games.PassKeepsTheTurn, "null move", "must give the turn", 0),
        (games.PassReturnsNothing, "null move", "does not return True", 0),
        (games.SharesCells, "clone", "shares state.*cells", 1),
        (games.CloneForgetsTurn, "clone", "not like its original.*turn", 1),
        (games.UndoForgetsTurn, "undo", "does not restore.*turn", 1),
        (games.UndoRemembersOneMove, "undo", "last 2 moves", 2),
        (games.HashesItsPath, "hash", "different hashes.*last", 6),
        (games.HashesItsAddress, "hash", "different hashes", 0),
        (games.EqualityIgnoresTurn, "equality", "differ in turn", 3),
        (games.EqualityIgnoresTurnThatNeverVaries, "equality", "ignores the turn", 1),
        (games.EqualityIgnoresBan, "equality", "legal_moves.*banned", 4),
        (games.HashCollides, "injective hash", "two different boards", 4),
        (games.BanIsNotDerived, "derived field", "banned", 4),
        (games.RunsOutOfMoves, "no moves", "no move", 9),
        (games.MovesAreNotMirrored, "symmetry", "transform_move", 1),
        (games.MirrorsOnlyOneRow, "symmetry", "outcome", 5),
        (games.EvaluationIsLopsided, "symmetry", "evaluate", 1),
        (games.BoundsDenyAWin, "bounds", "perfect play is 1", 3),
        (games.BoundsContradictEachOther, "bounds", "later positions", 2),
        (games.BoundsEchoAFarTarget, "bounds", r"score_bounds\(-1000000\)", 4),
        (games.LeadIsTheOpponents, "lead", "lowers that result by", 6),
        (games.LeadIsNotReturned, "lead", "returned None", 0),
        (games.LeadTakesAStone, "lead", "changes the moves", 6),
        (games.SolvesByTakingOne, "solving_moves", "drops every best move", 3),
        (games.SolvesWithAnIllegalMove, "solving_moves", "not a legal move", 4),
        (games.NoisyMoveIsIllegal, "noisy_moves", "not a legal move", 1),
        (games.ReadsPastTheEnd, "index", r"in play\(\): IndexError", 2),
        (games.EvaluationTakesAStone, "side effect", r"evaluate\(\) changes.*stones", 2),
        (games.EvaluationIsRandom, "unrepeatable", "evaluate", 0),
        (games.EvaluationIsMissing, "score", "evaluate.. returned None", 2),
        (games.OutcomeIsABool, "score", "returned False", 0),
        (games.TurnCountsOn, "turn", "turn is 2", 2),
        (games.TurnRunsOut, "index", r"in turn\(\): IndexError", 2),
        (games.HasNoPlay, "rules", "needs a play", 1),
        (games.ParsesOffByOne, "notation", "reads as", 0),
        (games.HoldsALock, "pickling", "HoldsALock.lock", 0),
    ],
)
def test_each_fault_is_found_with_a_short_line(game, kind, words, fewest_moves):
    (fault,) = report_on(game, compile=False).faults
    assert fault.kind == kind
    assert re.search(words, fault.message)
    assert sum(map(len, fault.lines)) <= fewest_moves + 1


def test_a_crash_names_its_line_and_its_moves_reproduce_it():
    (fault,) = report_on(games.ReadsPastTheEnd).faults
    line = int(re.search(r"line (\d+)", fault.message)[1])
    assert "move + 1" in linecache.getline(FILE, line)
    assert fault.lines == (("0", "8"),)


def test_a_long_line_is_shrunk_beyond_the_opening_search():
    class FailsLate(sound_games.Nim):
        def evaluate(self):
            return 0 if self.stones > 70 else self.no_such_field

    (fault,) = report_on(functools.partial(FailsLate, 100), games=3).faults
    assert sum(map(int, fault.lines[0])) >= 30
    assert len(fault.lines[0]) <= 13  # random play takes about 15


def test_cells_kept_in_the_class(monkeypatch):
    monkeypatch.setattr(games.CellsInTheClass, "cells", [0] * 9)
    assert [fault.kind for fault in report_on(games.CellsInTheClass).faults] == ["shared state"]


def test_code_that_cannot_be_compiled():
    (fault,) = report_on(games.SpellsAFloat).faults
    assert fault.kind == "compiling"
    assert f"{FILE}, line" in fault.message


def test_the_compiled_game_is_compared_with_the_plain_one():
    report = report_on(games.OutgrowsItsInts)
    faults = {fault.kind: fault for fault in report.faults}
    assert report.compiled
    assert faults.keys() == {"compiled", "compiled limit"}
    assert faults["compiled"].lines in ((("2",),), (("3",),))
    assert "tally" in faults["compiled limit"].message


def test_a_seed_repeats_its_report():
    first, again, other = (report_on(games.RunsOutOfMoves, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", installed_games())
@pytest.mark.slow
def test_every_bundled_game_passes(name):
    assert check(load_game(name).new_board, seconds=0.7, compile=False).faults == ()


@pytest.mark.parametrize("limit", [{"games": 0}, {"seconds": -1}])
def test_bad_limits(limit):
    with pytest.raises(InputError):
        check(sound_games.Nim, **limit)


def test_the_command_reports_a_fault_and_exits_with_1(capsys):
    assert run(["check", f"{FILE}:EqualityIgnoresTurn", "--games", "5"]) == 1
    out = capsys.readouterr().out
    assert "FAULT [equality]" in out
    assert "  moves: 2\n    and: 1 1\n" in out
    assert "The table is off. To turn it on, add clone()" in out


def test_the_command_passes_a_sound_game(capsys):
    assert run(["check", f"{sound_games.__file__}:Noughts", "4", "--games", "5", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["faults"], report["table"], report["games"]) == ([], True, 5)


def test_a_board_that_pickles_but_cannot_be_loaded_in_another_process(monkeypatch):
    """Only this process has the module of the class that the board comes to hold."""
    module = types.ModuleType("only_here")
    module.__file__ = "site-packages/only_here.py"
    module.Token = type("Token", (), {"__module__": "only_here"})
    monkeypatch.setitem(sys.modules, "only_here", module)

    class TakesAToken(sound_games.Nim):
        def play(self, move):
            super().play(move)
            if self.stones < 5:
                with contextlib.suppress(ImportError):
                    import only_here

                    self.token = only_here.Token()

    (fault,) = report_on(TakesAToken, compile=False).faults
    assert fault.kind == "pickling"
    assert "only_here" in fault.message
    assert sum(map(int, fault.lines[0])) > 7
