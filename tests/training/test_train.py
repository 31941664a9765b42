from fractions import Fraction

import pytest

from parsearch import Engine, InputError, train
from parsearch.matches.playing import Pair, Played
from parsearch.matches.tally import MatchResult
from parsearch.positions.loading import load_board
from parsearch.training import judging
from parsearch.training.trainer import Training
from tests.network.games import Ring, random_positions
from tests.players.pile import Pile


def train_until(has_learned, board, workers, compile):
    """However slow the machine is, each training goes on from the last."""
    evaluation = None
    for seed in range(30):
        training = Training(board, 0.7, seed, evaluation, workers, compile, None)
        training.learn(lambda text: None)
        assert training.latest.evaluation.games == training.latest.games + (
            evaluation.games if evaluation else 0
        )
        evaluation = training.latest.evaluation
        with Engine(1, 0, compile=False, evaluation=evaluation) as engine:
            if has_learned(engine):
                return
    pytest.fail("it has not learned the game")


@pytest.mark.slow
def test_two_workers_learn_a_plain_game():
    def has_learned(engine):
        return all(engine.search(Pile(stones), depth=1).move == stones % 4 for stones in (5, 6, 7, 9, 10, 11))

    train_until(has_learned, Pile(15), workers=2, compile=False)


@pytest.mark.slow
def test_a_compiled_game_learns_to_play_perfectly_one_ply_deep():
    with Engine(1, compile=False) as solver:
        solved = [(board, solver.solve(board, all_moves=True)) for board in random_positions(Ring(), 60)]
    good = [(board, {x.move for x in found.lines if x.outcome == found.outcome}) for board, found in solved]
    assert sum(len(moves) < len(board.legal_moves()) for board, moves in good) > 10

    def has_learned(engine):
        return all(engine.search(board, depth=1).move in moves for board, moves in good)

    train_until(has_learned, Ring(), workers=1, compile=True)


def test_it_shows_progress_and_ends_with_a_match(capsys):
    pytest.importorskip("pyspiel")
    evaluation = train(load_board("openspiel:tic_tac_toe"), time=0.3, workers=1)
    shown = capsys.readouterr()
    assert shown.out == ""
    assert "games at depth" in shown.err
    assert f"It took {evaluation.score:.1%} of " in shown.err


@pytest.mark.parametrize(
    ("points", "words"),
    [(1, "It is stronger than X"), (0.5, "gained nothing"), (0, "gained nothing: it is weaker")],
)
def test_the_verdict(points, words):
    games = [[Played(seat, points, "rules", (str(number),)) for seat in (0, 1)] for number in range(20)]
    result = MatchResult.of({number: Pair(tuple(pair), 0) for number, pair in enumerate(games)})
    assert words in judging.verdict(result, "X")


def test_a_game_in_which_no_player_gets_a_move():
    class Rolled(Pile):
        def chances(self):
            return [(1, 1), (2, 1)] if self.stones > 1 else [(1, 1)]

    assert train(Rolled(5), time=Fraction(1, 20), workers=1, progress=False).games > 0


def test_a_games_own_error_reaches_the_caller():
    class Breaks(Pile):
        def move_value(self, move):
            return 1 // (self.stones > 6)

    with pytest.raises(ZeroDivisionError):
        train(Breaks(), time=5, workers=1, progress=False)


@pytest.mark.parametrize(
    ("board", "options"), [(Pile(0), {}), (Pile, {}), (Pile(), {"time": 0}), (Pile(), {"workers": 0})]
)
def test_bad_input(board, options):
    with pytest.raises(InputError):
        train(board, **options)
