"""`GridSymmetries`, against NumPy's turns and against searches without it."""

import copy
import random

import numpy as np
import pytest

from parsearch import (
    Board,
    GameError,
    GridSymmetries,
    HashableArray,
    InputError,
    compiled,
    search,
    solve,
)
from parsearch.board.grid import IMAGES
from parsearch.network.inputs import Inputs
from parsearch.reflection.fingerprint import fingerprint
from parsearch.training.survey import sound_symmetries
from tests.search.grid_games import Dominoes, Noughts

IN_NUMPY = {
    "left-right": np.fliplr,
    "top-bottom": np.flipud,
    "half-turn": lambda cells: np.rot90(cells, 2),
    "diagonal": np.transpose,
    "clockwise": lambda cells: np.rot90(cells, -1),
    "anticlockwise": np.rot90,
    "antidiagonal": lambda cells: np.rot90(cells, 2).T,
}


@pytest.mark.parametrize("name", IMAGES)
@pytest.mark.parametrize("shape", [(3, 3), (4, 4), (2, 5)])
@pytest.mark.parametrize("kind", ["lists", "array", "hashable", "flat", "flat by name"])
def test_each_image_is_what_its_name_says(name, shape, kind):
    width = {"flat": shape[1], "flat by name": "width"}.get(kind)
    board = type("Game", (Board,), {"symmetries": GridSymmetries("cells", name, width=width)})()
    cells = np.arange(shape[0] * shape[1]).reshape(shape)
    forms = {"lists": cells.tolist(), "array": cells.copy(), "hashable": HashableArray(cells.tolist())}
    board.cells, board.width = forms.get(kind, cells.ravel().tolist()), shape[1]
    expected = IN_NUMPY[name](cells)
    offered = list(board.symmetries())
    assert len(offered) == (expected.shape == shape)
    for symmetry in offered:
        board.transform(symmetry)
        found = board.cells if width else [cell for y in range(shape[0]) for cell in board.cells[y]]
        assert found == expected.ravel().tolist()


@pytest.mark.parametrize(
    ("arguments", "options"),
    [(["cells"], {}), (["cells", "mirror"], {}), (["", "diagonal"], {}), (["a", *IMAGES], {"lines": "b"})],
)
def test_a_line_that_makes_no_sense_is_refused(arguments, options):
    with pytest.raises(GameError, match="GridSymmetries needs"):
        GridSymmetries(*arguments, **options)


@compiled
class Mirrored(Dominoes):
    symmetries = GridSymmetries("covered", "left-right", "top-bottom", "half-turn")


@pytest.mark.parametrize(("compile", "workers"), [(True, 1), (True, 2), (False, 1), (False, 2)])
def test_images_save_nodes_and_change_no_answer(compile, workers):
    without = solve(Dominoes(4, 4), all_moves=True, seed=1, workers=1, compile=False)
    result = solve(Mirrored(4, 4), all_moves=True, seed=1, workers=workers, compile=compile)
    assert [(line.move, line.score, line.plies) for line in result.lines] == [
        (line.move, line.score, line.plies) for line in without.lines
    ]
    assert workers > 1 or compile or result.nodes < without.nodes / 2


def noughts_with(*images):
    return type("Turned", (Noughts,), {"symmetries": GridSymmetries("cells", *images, width="columns")})


def rows_shared_with(board):
    twin = copy.copy(board)
    twin.cells = board.cells[:]
    return twin


@pytest.mark.parametrize(
    ("cells", "width", "members", "words"),
    [
        ([0] * 4, None, {}, "for one flat list, give `width`"),
        ([0] * 4, 3, {}, "4 cells make no rows of 3"),
        ([0] * 4, 0, {}, "no rows of 0"),
        ([0] * 4, "size", {}, "names 'size'"),
        ((0,) * 4, 2, {}, "no list or array"),
        ([(0, 0), (0, 1)], None, {}, "no list of lists"),
        ([[0], [0, 0]], None, {}, "differ in length"),
        ([[0, 0]] * 2, None, {}, "rows are shared"),
        ([[0, 0], [0, 0]], None, {"clone": rows_shared_with}, "rows are shared"),
        (np.zeros((2, 2)), 2, {}, "not flat"),
        (np.zeros((2, 2, 2)), None, {}, "two dimensions"),
    ],
)
def test_a_line_that_does_not_fit_the_board_is_refused(cells, width, members, words):
    members |= {"symmetries": GridSymmetries("cells", "left-right", width=width), "outcome": lambda _: 0}
    board = type("Game", (Board,), members)()
    board.cells, board.turn = cells, 0
    with pytest.raises(GameError, match=words):
        solve(board, workers=1)


def test_a_line_that_was_made_for_other_options_is_refused():
    game = type("Fixed", (Noughts,), {"symmetries": GridSymmetries("cells", "left-right", width=3)})
    assert search(game(3, 4), depth=1, workers=1).depth == 1
    with pytest.raises(GameError, match="an image plays otherwise"):
        search(game(4, 3), depth=1, workers=1)


def test_the_line_takes_no_transform_beside_it_and_no_place_outside_the_class():
    line = GridSymmetries("cells", "diagonal", width=3)
    with pytest.raises(GameError, match="delete your own"):
        type("Own", (Noughts,), {"symmetries": line, "transform": lambda board, symmetry: None})
    (game := type("Late", (Noughts,), {})).symmetries = line
    with pytest.raises(GameError, match="inside the class"):
        solve(game(), workers=1)


def test_a_book_knows_the_line_as_a_rule(tmp_path):
    book = tmp_path / "book"
    assert solve(noughts_with("left-right")(), book=book, workers=1).outcome == "draw"
    assert search(noughts_with("left-right")(), book=book, workers=1).nodes == 0
    with pytest.raises(InputError, match="rules"):
        solve(noughts_with("diagonal")(), book=book, workers=1)


def test_an_edit_of_the_line_makes_another_game_for_the_cache_and_the_workers():
    games = [noughts_with(image) for image in ("diagonal", "half-turn")]
    assert fingerprint(games[0]).digest != fingerprint(games[1]).digest
    assert solve(games[0](), workers=2).outcome == "draw"


def test_training_takes_all_the_images():
    found = sound_symmetries(noughts_with(*IMAGES)(), Inputs.named("cells"), random.Random(0), 0)
    assert found == sorted(IMAGES.values())
