"""What "Load" reads."""

import pytest

from parsearch import InputError
from parsearch.positions.loading import load_game
from parsearch.positions.reader import read_first_game
from parsearch.view.history import History


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("4453 2", "44532"),  # as a POSITION, and so with no score
        ("start", ""),
        ("moves score\n44 1\n45 -1\n", "44"),
        ('[Event "?"]\n\n1. 4 3 2. 5 *\n\n[Event "?"]\n\n1. 1 *\n', "435"),
    ],
)
def test_the_first_game_with_its_moves(text, moves):
    history = History(read_first_game(text, load_game("connect4")))
    assert (history.start, "".join(step.text for step in history.steps)) == ("", moves)


@pytest.mark.parametrize("text", ["4444444", "# only\n# comments", "__import__('os')", "pyproject.toml"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        read_first_game(text, load_game("connect4"))
