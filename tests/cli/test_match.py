import pytest

GAMES = """
from tests.players import pile

class Pile(pile.Pile):
    def __init__(self, sense=0):
        super().__init__(41)
        self.sense = sense
    def evaluate(self):
        return self.sense * (self.stones % 4 > 0)

class Wise(Pile):
    def evaluate(self):
        return self.stones % 4 > 0
"""


@pytest.fixture
def match(cli, tmp_path):
    (tmp_path / "piles.py").write_text(GAMES)
    return lambda *words: cli(
        "match", "piles.py:Pile", "--workers", 1, "--depth", 1, "--pairs", 8, "--jobs", 1, *words
    )


@pytest.mark.parametrize("wise", ["game=piles.py:Wise", "sense=1", "depth=2,sense=1"])
def test_a_better_evaluation_sweeps_the_match(match, wise):
    (record,) = match("-a", wise, "-b", "sense=-1", "--json").records
    assert (record["wins"], record["games"], len(record["played"])) == (16, 16, 16)
    assert (record["elo"], record["elo_high"]) == (None, None)
    assert record["elo_low"] > 0


def test_the_verdict_in_words(match):
    assert "or less)\nB is stronger." in match("-a", "player=random", "-b", "sense=1").out
    assert "A over B: +0" in match().out


def test_a_seed_fixes_the_games(match):
    games = [match("-b", "player=random", "--json", "--seed", seed).records for seed in (1, 1, 2)]
    assert games[0] == games[1] != games[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("-a", "depth=x"), "depth must be a whole number"),
        (("-a", "6"), "KEY=VALUE"),
        (("-b", "dept=3"), "no option 'dept'"),
        (("-b", "player=human"), "search or random"),
        (("-b", "game=tictactoe", "--plain"), "disagree"),
        (("-a", "skill=11"), "from 0 to 10"),
        (("-a", "evaluation=none.eval"), "cannot read"),
        (("--max-plies", 2), "--max-plies"),
    ],
)
def test_bad_input(match, words, message):
    ran = match(*words)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err
