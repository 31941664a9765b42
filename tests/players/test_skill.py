import math

import pytest

from parsearch import AlphaBetaMemoryPlayer, InputError, Line, match
from parsearch.games.connect4 import Connect4
from parsearch.players.skill import Skill


def lines_of(*scores):
    """A text stands for a proven outcome."""
    return [
        Line(move=move, pv=(move,), plies=None, **{"outcome": None, "score": 0, key: score})
        for move, score in enumerate(scores)
        for key in ["outcome" if isinstance(score, str) else "score"]
    ]


def choices(level, *scores):
    """After a game of moves whose candidates lay 6 apart."""
    chosen = []
    for seed in range(100):
        skill = Skill()
        for _ in range(5):
            skill.choose(level, lines_of(6, 4, 2, 0), seed)
        chosen.append(skill.choose(level, lines_of(*scores), seed).move)
    return chosen


def test_a_higher_level_takes_the_best_move_more_often():
    counts = [choices(level, 6, 4, 2, 0).count(0) for level in (0, 3, 6, 10)]
    assert counts == sorted(set(counts))
    assert counts[-1] == 100


@pytest.mark.parametrize(
    "scores", [("win", "win", 5), (3, "loss", "loss"), ("loss", "loss"), (900, 2, 1, 0), (math.inf, 2, 1)]
)
def test_the_lowest_level_misses_nothing_obvious(scores):
    assert set(choices(0, *scores)) == {0}


def test_the_games_unit_does_not_matter():
    def game(unit):
        skill = Skill()
        return [skill.choose(2, lines_of(*(unit * x for x in (9, 7, 6, 1))), seed=1).move for _ in range(30)]

    assert game(1) == game(2**-10) == game(2**20)
    assert len(set(game(1))) > 1


@pytest.mark.parametrize("level", [0, 10])
def test_openings_vary_and_a_seed_repeats_them(level):
    def opening(seed):
        board = Connect4()
        with AlphaBetaMemoryPlayer(4, skill=level, seed=seed, table_mb=1) as player:
            for _ in range(4):
                board.play(player.choose_move(board))
        return str(board)

    assert len({opening(seed) for seed in range(12)}) >= 4
    assert opening(0) == opening(0)


def test_a_higher_level_wins():
    with AlphaBetaMemoryPlayer(skill=5, time=60) as higher, AlphaBetaMemoryPlayer(skill=1, time=60) as lower:
        assert match(Connect4(), higher, lower, pairs=15, jobs=1).elo_low > 0


@pytest.mark.parametrize("level", [-1, 11, 2.5, True, "3"])
def test_a_bad_level_is_refused(level):
    with pytest.raises(InputError, match="skill must be a whole number from 0 to 10"):
        AlphaBetaMemoryPlayer(skill=level)
