"""The adapter's own board, which runs plain. test_easyai_compiled.py has its twins."""

import copy
import cProfile
import dataclasses
import random
import sys

import pytest
from easyAI import AI_Player, Human_Player, Negamax, TwoPlayerGame
from easyAI.games import GameOfBones, Nim, ThreeMusketeers, TicTacToe
from easyAI.games.Hexapawn import Hexapawn

from parsearch import AlphaBetaMemoryPlayer, Engine, InputError, ParallelPlayer, ParsearchError, search, solve
from parsearch.adapters import easyai
from parsearch.positions.loading import load_board

DEPTHS = {
    "Awele": 4,
    "AweleTactical": 4,
    "Chopsticks": 4,
    "ConnectFour": 3,
    "Cram": 2,
    "GameOfBones": 7,
    "Hexapawn": 4,
    "Knights": 4,
    "Nim": 3,
    "Reversi": 2,
    "ThreeMusketeers": 3,
    "TicTacToe": 5,
}
SCORINGS = {
    "Awele": lambda game: game.player.score - game.opponent.score,
    "Hexapawn": lambda game: -100 if game.lose() else 0,
    "ThreeMusketeers": lambda game: 100 if game.win() else 0,  # its own is stale at Negamax's last ply
}


def people():
    return [Human_Player(), Human_Player()]


@pytest.fixture(scope="module", params=[1, 2])
def engine(request):
    with Engine(workers=request.param, compile=False) as engine:
        yield engine


def running_positions(game, seed):
    chance, positions = random.Random(seed), []
    while not game.is_over() and len(positions) < 60:
        positions.append(copy.deepcopy(game))
        game.play_move(chance.choice(game.possible_moves()))
    return positions


@pytest.mark.parametrize("name", DEPTHS)
def test_values_agree_with_negamax(engine, name):
    kind = getattr(pytest.importorskip(f"easyAI.games.{name}", exc_type=ImportError), name)
    positions = running_positions(kind(people()), seed=engine.workers)
    depth, scoring = DEPTHS[name], SCORINGS.get(name)
    for game in positions[:1] + positions[len(positions) // 2 :][:1] + positions[-4:]:
        result = engine.search(easyai.as_board(game, scoring=scoring), depth=depth)
        negamax = Negamax(depth, scoring)
        negamax(copy.deepcopy(game))
        assert result.score == pytest.approx(negamax.alpha, rel=0.001 * depth)
        assert result.table


def test_a_player_takes_the_place_of_negamax():
    with ParallelPlayer(depth=6, workers=2, seed=0, compile=False) as player:
        game = TicTacToe([AI_Player(player), AI_Player(Negamax(6))])
        game.play(verbose=False)
    assert not game.lose()
    assert all(game.board)


def test_a_lambda_scores_a_game_whose_players_hold_its_state():
    with ParallelPlayer(
        depth=8, workers=2, compile=False, scoring=lambda game: -100 if game.lose() else 0
    ) as player:
        game = Hexapawn([AI_Player(Negamax(8, player.scoring)), AI_Player(player)], size=(3, 3))
        game.play(verbose=False)
    assert game.opponent_index == 2  # the second player wins on 3x3


@pytest.mark.parametrize("limit", [{"depth": 7}, {"nodes": 3000}])
def test_the_quickest_win_is_taken_although_all_score_alike(limit):
    for seed in range(4):
        with AlphaBetaMemoryPlayer(seed=seed, compile=False, **limit) as player:
            game = TicTacToe([AI_Player(player), Human_Player()])
            game.board = [1, 2, 0, 0, 0, 0, 0, 0, 0]
            game.get_move()
            game.board = [1, 2, 2, 0, 1, 0, 0, 0, 0]
            assert game.get_move() == 9


def test_is_over_runs_before_a_scoring_that_needs_it(engine):
    game = ThreeMusketeers(people())
    game.board[:] = 0
    game.musketeers = [(0, 2), (2, 2), (4, 1)]
    game.board[(0, 2, 4, 4), (2, 2, 1, 2)] = 1, 1, 1, 2  # the only capture lines them up
    result = engine.search(easyai.as_board(game), depth=1)
    assert (result.move, result.outcome) == ([4, 1, 4, 2], "loss")


class Token:
    def __init__(self, count):
        self.count = count


class Race(TwoPlayerGame):
    """Its moves are objects without equality, and `is_over` settles the score."""

    def __init__(self, players, goal=7):
        self.players, self.goal, self.current_player = players, goal, 1
        self.total, self.tokens = 0, [Token(1), Token(2)]

    def possible_moves(self):
        return self.tokens

    def make_move(self, move):
        self.total += move.count

    def is_over(self):
        self.worth = -5 if self.total >= self.goal else 1
        return self.total >= self.goal

    def scoring(self):
        return self.worth


class KeyedRace(Race):
    def ttentry(self):
        return self.total  # neither the mover nor the goal


class Shortcut(TwoPlayerGame):
    """A long game with heuristic scores. Random play misses its early end, a win by 7 in three plies."""

    def __init__(self, players):
        self.players, self.current_player, self.line = players, 1, ()

    def possible_moves(self):
        return [0] if self.line == (17,) else list(range(20))

    def make_move(self, move):
        self.line += (move,)

    def is_over(self):
        return self.line == (17, 0, 13) or len(self.line) == 30

    def scoring(self):
        return -7 if self.line == (17, 0, 13) else 1


def test_an_end_at_the_last_ply_is_a_result(engine):
    result = engine.search(easyai.as_board(Shortcut(people())), depth=3)
    assert (result.score, result.outcome, result.pv) == (7, "win", (17, 0, 13))


def test_the_move_is_one_of_the_games_own():
    game = Race(people())
    with ParallelPlayer(depth=8, workers=2, compile=False) as player:
        assert player(game) is game.tokens[0]


def test_what_is_over_writes_is_noticed(engine):
    assert engine.search(easyai.as_board(Race(people(), goal=2)), depth=1).score == 5


@pytest.mark.parametrize("kind", [Race, KeyedRace])
def test_one_games_entries_never_answer_for_anothers(engine, kind):
    for goal in range(7, 13):
        result = engine.solve(easyai.as_board(kind(people(), goal)))
        assert result.outcome == ("win" if goal % 3 else "loss")


def test_one_scorings_entries_never_answer_for_anothers(engine):
    def weighted(weight):
        return lambda game: weight * game.pile

    for weight in (1, 2, 3):
        board = easyai.as_board(GameOfBones(), scoring=weighted(weight))
        assert engine.search(board, depth=4).score == weight * 12


def test_scorings_that_are_equal_or_have_no_hash_are_told_apart(engine):
    @dataclasses.dataclass(frozen=True)
    class Weighted:
        names: list
        weight: int = dataclasses.field(compare=False)

        def __call__(self, game):
            return self.weight * game.pile

    for names, weight in (((), 1), ((), 2), ([], 3)):
        board = easyai.as_board(GameOfBones(), scoring=Weighted(names, weight))
        assert engine.search(board, depth=4).score == weight * 12


def test_a_scoring_that_is_no_function_is_refused():
    with pytest.raises(InputError, match="scoring must be a function"):
        easyai.as_board(GameOfBones(), scoring=3)


def test_no_answer_outlives_a_constant():
    class Stepped(Race):
        STEP = 1

        def possible_moves(self):
            return list(range(1, self.STEP + 1))

        def make_move(self, move):
            self.total += move

    board = easyai.as_board(Stepped(people(), goal=6))
    with Engine(workers=1, compile=False) as engine:
        assert engine.solve(board).outcome == "loss"
        Stepped.STEP = 3
        assert engine.solve(board).outcome == "win"


def test_no_answer_outlives_a_file(engine, tmp_path):
    path = str(tmp_path / "steps.txt")

    class Listed(Race):
        def possible_moves(self):
            with open(path) as file:
                return list(map(int, file.read().split()))

        def make_move(self, move):
            self.total += move

    for steps, outcome in (("1", "loss"), ("1 2 3", "win")):
        (tmp_path / "steps.txt").write_text(steps)
        assert engine.solve(easyai.as_board(Listed(people(), goal=6))).outcome == outcome


def test_a_scoring_may_read_the_number_of_the_move():
    game = KeyedRace(people())
    game.nmove = 3
    assert (
        search(
            easyai.as_board(game, scoring=lambda game: game.nmove), depth=2, workers=1, compile=False
        ).score
        == 3
    )


def test_the_table_is_kept_from_move_to_move():
    with AlphaBetaMemoryPlayer(depth=5, seed=0, compile=False) as player:
        game = Nim([AI_Player(player), AI_Player(player)])
        game.get_move()
        first = player.last_result.nodes
        game.get_move()
        assert player.last_result.nodes < first / 2


def test_transpositions_meet_in_a_derived_key():
    boards = [load_board("easyai:ConnectFour", position=moves) for moves in ("0 1 2", "2 1 0", "1 0 2")]
    assert boards[0] == boards[1] != boards[2]


def test_options_and_the_distance_to_a_win():
    result = solve(load_board("easyai:nim", ["piles=2,1", "scored=false"]), workers=1, compile=False)
    assert (result.outcome, result.move, result.plies) == ("win", "1,2", 2)


def test_a_game_from_a_file_reaches_the_workers(engine, tmp_path):
    source = "from easyAI.games import GameOfBones\nLEFT = 3\nclass Few(GameOfBones):\n"
    (tmp_path / "few.py").write_text(source + "    def win(self): return self.pile <= LEFT\n")
    assert engine.solve(load_board(f"easyai:{tmp_path / 'few.py'}:Few")).outcome == "loss"  # 17 bones


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("Chess", [], "choose from: Awele"),
        ("Nim", ["heaps=3"], "no option 'heaps'"),
        ("Nim", ["scoring=3"], "name a function"),
        ("collections:deque", [], "not an easyAI game"),
    ],
)
def test_bad_names_and_options(name, settings, message):
    with pytest.raises(InputError, match=message):
        load_board(f"easyai:{name}", settings)


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "easyAI", None)
    with pytest.raises(InputError, match=r"parsearch\[easyai\]"):
        easyai.load("Nim", {})


SCRIPT = """
from easyAI import AI_Player, Human_Player, Negamax, {base}, solve_with_iterative_deepening

class Pile({base}):
    def __init__(self, players=None):
        self.players, self.{mover}, self.left = players, 1, 6
    def possible_moves(self): return [1, 2, 3][: self.left]
    def make_move(self, take): self.left -= take
    def is_over(self): return self.left == 0
    def scoring(self): return -100 * (self.left == 0)

print("Welcome")
{last}
raise SystemExit("it ran on")
"""
PLAY = "Pile([Human_Player(), AI_Player(Negamax(6))]).play()"


@pytest.mark.parametrize("last", [PLAY, "input()", "solve_with_iterative_deepening(Pile(), [99], 100)"])
def test_a_script_without_a_guard_is_read_up_to_where_it_plays(tmp_path, monkeypatch, capsys, last):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "unguarded.py").write_text(
        SCRIPT.format(base="TwoPlayerGame", mover="current_player", last=last)
    )
    assert (
        search(load_board(f"easyai:{tmp_path / 'unguarded.py'}:Pile"), depth=3, workers=1, compile=False).move
        == 2
    )
    with pytest.raises(InputError, match="starts to play when it is imported"):
        load_board("easyai:unguarded:Pile")
    assert capsys.readouterr().out == ""


def test_a_script_is_read_under_a_profiler(tmp_path):
    (tmp_path / "timed.py").write_text(SCRIPT.format(base="TwoPlayerGame", mover="current_player", last=PLAY))
    with cProfile.Profile():
        assert load_board(f"easyai:{tmp_path / 'timed.py'}:Pile").game.left == 6


@pytest.mark.parametrize("base", ["TwoPlayerGame", "TwoPlayersGame"])
def test_a_game_for_easyai_1_is_named_as_such(tmp_path, monkeypatch, base):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "old.py").write_text(SCRIPT.format(base=base, mover="nplayer", last=PLAY))
    with pytest.raises(ParsearchError, match=r"is for easyAI 1\.x"):
        load_board(f"easyai:{tmp_path / 'old.py'}:Pile")
