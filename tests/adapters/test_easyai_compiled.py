"""easyAI's games compile by default, and run plain where that fails."""

import copy
import json
import os
import random
import subprocess
import sys
import threading

import pytest
from easyAI import AI_Player, Human_Player, Negamax, TwoPlayerGame

import parsearch
from parsearch import AlphaBetaMemoryPlayer, Engine, search, solve
from parsearch.adapters import easyai
from parsearch.backends.native import prepare
from parsearch.engine import twins
from tests.adapters.test_easyai import DEPTHS, SCORINGS, Race, Shortcut, people, running_positions

pytestmark = pytest.mark.usefixtures("unoptimised")
slow = pytest.mark.slow


@pytest.fixture
def builds(monkeypatch):
    """An item for each time that the compiler is given a game."""
    calls, build = [], prepare._build
    monkeypatch.setattr(prepare, "_build", lambda boards, *rest: calls.append(1) or build(boards, *rest))
    twins._record.cache_clear()
    return calls


class Purses(TwoPlayerGame):
    """Its players hold state, `is_over` leaves a note, and the log would hide every transposition."""

    def __init__(self, players, goal=60):
        self.players, self.goal, self.current_player, self.log = players, goal, 1, []
        for player in players:
            player.coins = 0

    def possible_moves(self):
        return [1, 2]

    def make_move(self, move):
        self.player.coins += move
        self.log.append(move)

    def is_over(self):
        self.worth = -100 * (self.player.coins + self.opponent.coins >= self.goal)
        return self.worth != 0

    def scoring(self):
        return self.worth

    def ttentry(self):
        return self.player.coins + self.opponent.coins  # neither the mover nor the goal


class Spectator(Human_Player):
    """It keeps what could not be compiled, and what changes with every move."""

    def ask_move(self, game):
        self.seen = [*getattr(self, "seen", ()), f"move {game.nmove}", 1j]
        return 1


def test_one_program_serves_any_players_through_a_whole_game(builds, caplog):
    with AlphaBetaMemoryPlayer(depth=12) as player:
        for players in ([AI_Player(player), Spectator("Ann")], [AI_Player(Negamax(2)), AI_Player(player)]):
            game = Purses(players, goal=11)
            game.play(verbose=False)
            assert game.opponent.AI_algo is player
            assert player.last_result.compiled
    assert len(builds) <= 1
    assert not caplog.text


def test_ttentry_is_the_key_and_one_games_entries_never_answer_for_anothers():
    with Engine(workers=1) as engine:
        for goal in (60, 61, 62, 63):
            result = engine.solve(easyai.as_board(Purses(people(), goal)), time=20)
            assert (result.outcome, result.compiled) == ("win" if goal % 3 else "loss", True)
            assert result.nodes < 10_000


def test_the_other_entries_agree_with_the_plain_game(tmp_path):
    board = easyai.as_board(Purses(people(), goal=40))
    assert parsearch.perft(board, 9) == 2**9
    first, again = (solve(board, workers=1, book=tmp_path / "purses.book") for _ in range(2))
    assert (first.compiled, first.score, again.score, again.nodes) == (True, 100, 100, 0)


class Talker(Race):
    def make_move(self, move):
        self.total += move.count
        Talker.calls += 1  # so its constants differ at each search

    calls = 0


def test_a_refused_game_runs_plain_and_is_analysed_and_explained_once(builds, caplog):
    with AlphaBetaMemoryPlayer(depth=8) as player:
        game = Talker([AI_Player(player), AI_Player(player)])
        game.play(verbose=False)
        assert (game.opponent_index, player.last_result.compiled) == (1, False)
    assert parsearch.perft(easyai.as_board(Talker(people())), 2) == 4
    assert len(builds) == len(caplog.records) == 1
    assert "Talker runs as plain Python" in caplog.text
    assert "Talker.make_move()" in caplog.text


class Rare(Shortcut):
    """Compiled code stops in a position that no trial game reaches."""

    def __init__(self, players):
        self.players, self.current_player, self.line, self.large = players, 1, (), 2**53 + 1

    def possible_moves(self):
        return ["a"] if self.line == ("r",) else list("abcdefghijklmnopqrst")

    def is_over(self):
        return len(self.line) == 30 or (self.line[:-1] == ("r", "a", "n", "k") and self.large / 3 > 0)

    def scoring(self):
        return 1 if len(self.line) < 5 else -(self.line[:4] == ("r", "a", "n", "k"))


def test_a_search_that_stops_midway_goes_on_plain(builds, caplog):
    game = Rare(people())
    game.line = ("r", "a")
    with Engine(workers=1) as engine:
        analysis = engine.analyse(easyai.as_board(Rare(people())), depth=1)
        assert analysis.result().compiled
        analysis = engine.analyse(easyai.as_board(game), depth=3, multipv=20)
        while not analysis.done:  # so that the compiled depths are read after the change
            threading.Event().wait(0.01)
        results = list(analysis)
        plain = search(easyai.as_board(game), depth=3, multipv=20, workers=1, compile=False)
        assert [result.depth for result in results] == [1, 2, 3]
        assert all(type(move) is str for result in results for line in result.lines for move in line.pv)
        assert {x.move: x.score for x in results[-1].lines} == {x.move: x.score for x in plain.lines}
        assert not engine.search(easyai.as_board(game), depth=1).compiled
    assert len(builds) == len(caplog.records) == 1
    assert "Rare.is_over()" in caplog.text


def test_a_tablebase_is_built_and_read_plain(builds, caplog):
    board = easyai.as_board(Race(people()))
    base = parsearch.build_tablebase(board, workers=1)
    assert base.probe(board).outcome == "win"
    assert (builds, len(caplog.records)) == ([], 1)


@slow
def test_a_perft_that_stops_midway_counts_plain(builds):
    game = Rare(people())
    game.line = ("r", "a")
    assert parsearch.perft(easyai.as_board(game), 4) == 20**4 - 20**2


@slow
def test_a_games_own_error_reaches_the_caller(builds):
    class Broken(Rare):
        def is_over(self):
            return self.line[:-1] == ("r", "a", "n", "k") and self.line[9]

    game = Broken(people())
    game.line = ("r", "a", "n")
    with pytest.raises(IndexError):
        search(easyai.as_board(game), depth=2, multipv=20, workers=2)


@slow
@pytest.mark.parametrize("name", DEPTHS)
def test_easyais_own_games_compile_and_agree_with_negamax(name, builds):
    kind = getattr(pytest.importorskip(f"easyAI.games.{name}", exc_type=ImportError), name)
    positions, depth, scoring = running_positions(kind(people()), seed=0), DEPTHS[name], SCORINGS.get(name)
    with Engine(workers=2) as engine:
        for game in positions[::4]:
            result = engine.search(easyai.as_board(game, scoring=scoring), depth=depth)
            negamax = Negamax(depth, scoring)
            negamax(copy.deepcopy(game))
            assert result.score == pytest.approx(negamax.alpha, rel=0.001 * depth)
            assert result.compiled
    assert len(builds) <= 2  # the second for wider scores, or for a number that was not foreseen


@slow
def test_a_closure_is_compiled_for_each_value_until_there_are_too_many(builds, caplog):
    def weighted(weight):
        return lambda game: weight * game.total + game.nmove

    game = Race(people(), goal=30)
    game.nmove = 1
    with Engine(workers=1) as engine:
        for weight in (1, 1, 2, 3, 4, 5, 6, 7, 2):
            result = engine.search(easyai.as_board(game, scoring=weighted(weight)), depth=2)
            assert (result.score, result.compiled) == (3 * weight + 1, weight <= 5)
    assert (len(builds), len(caplog.records)) == (5, 1)


class Unkeyed(TwoPlayerGame):
    def __init__(self, players, pile=60):
        self.players, self.pile, self.current_player, self.log = players, pile, 1, []

    def possible_moves(self):
        return [1, 2][: self.pile]

    def make_move(self, move):
        self.pile -= move
        self.log.append(0)

    def is_over(self):
        return self.pile == 0

    def scoring(self):
        return -100 * (self.pile == 0)


class Forgetful(Unkeyed):
    def make_move(self, move):
        self.pile -= move
        self.log.append(move)

    def copy(self):
        twin = Forgetful(self.players, self.pile)
        twin.current_player = self.current_player
        return twin


class Hashed(Unkeyed):
    def ttentry(self):
        return random.Random(self.pile + 100 * len(self.log)).random()


class HashedWithLog(Forgetful):
    copy = TwoPlayerGame.copy

    def ttentry(self):
        return random.Random(self.pile).random()


@slow
@pytest.mark.parametrize(("kind", "is_compiled"), [(Forgetful, True), (Hashed, True), (HashedWithLog, False)])
def test_no_transposition_is_lost_to_compiling(kind, is_compiled, builds):
    result = solve(easyai.as_board(kind(people())), workers=1, time=20)
    assert (result.outcome, result.compiled) == ("loss", is_compiled)


class Handicap(Human_Player):
    def most(self):
        return self.limit


@slow
def test_what_the_rules_read_through_a_player_or_a_function_is_kept(builds):
    class Indirect(Unkeyed):
        def possible_moves(self):
            return self.rule(self)

    for limits, outcome in (((2, 2), "loss"), ((2, 1), "win")):
        game = Indirect([Handicap(), Handicap()], pile=9)
        game.least, game.players[0].limit, game.players[1].limit = 1, *limits
        game.rule = lambda game: list(range(game.least, min(game.pile, game.player.most()) + 1))
        result = solve(easyai.as_board(game), workers=1)
        assert (result.outcome, result.compiled) == (outcome, True)


@slow
def test_a_second_run_takes_the_program_from_the_cache(tmp_path):
    command = [sys.executable, "-m", "parsearch", "search", "easyai:Awele", "--depth", "4", "--json"]
    (tmp_path / "lead.py").write_text("lead = lambda game: game.player.score - game.opponent.score\n")
    command += ["--set", f"scoring={tmp_path / 'lead.py'}:lead", "--workers", "1"]
    for _ in range(2):
        environment = os.environ | {"PARSEARCH_CACHE_DIR": str(tmp_path)}
        assert json.loads(subprocess.check_output(command, env=environment))["compiled"]
        assert len(list(tmp_path.glob("*.bin"))) == 1
