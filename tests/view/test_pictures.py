"""Pictures, and the cells on which moves are clicked."""

import random
import re
from xml.etree import ElementTree

import pytest

import parsearch
from parsearch.board.chance import is_chance_next, random_option
from parsearch.games.mnk import TicTacToe
from parsearch.positions.loading import installed_games, load_board
from parsearch.view.clicking import offers
from parsearch.view.sketching import Sketcher
from tests.ordinary.checkers import Checkers
from tests.view.games import Undrawn


def offers_on(board, sketch=None):
    sketch = sketch or Sketcher(board)
    return {offer["text"]: offer for offer in offers(board, list(board.legal_moves()), sketch(board), sketch)}


@pytest.mark.parametrize("name", installed_games())
def test_a_bundled_games_moves_are_clicked_on_the_cells_that_they_name(name):
    board, rng = load_board(name), random.Random(1)
    sketch = Sketcher(board)
    assert ElementTree.fromstring(board._repr_html_()).tag.endswith("svg")
    for _ in range(30):
        if board.outcome() is not None:
            break
        for text, offer in {} if is_chance_next(board) else offers_on(board, sketch).items():
            named = re.findall(r"[a-h]?\d+", text)
            assert [cell.name for cell in offer["cells"]] == list(dict.fromkeys(named[:1] + named[-1:]))
        board.play(random_option(board, rng))


class Written(Undrawn):
    def __str__(self):
        rows = (" ".join(mark or "." for mark in self.cells[first : first + 3]) for first in (0, 3, 6))
        return "\n".join([*rows, f"\x1b[1m{'XO'[self.turn]} to move\x1b[0m"])


class InSets(Undrawn):
    def __init__(self):
        self.stones, self.turn = [set(), set()], 0

    @property
    def cells(self):
        marks = {point: mark for points, mark in zip(self.stones, "XO", strict=True) for point in points}
        return [marks.get(divmod(place, 3)) for place in range(9)]

    def play(self, move):
        self.stones[self.turn].add(divmod(move, 3))
        self.turn = 1 - self.turn


@pytest.mark.parametrize("game", [Written, Undrawn, InSets])
def test_text_and_fields_give_each_move_its_own_cell_and_each_player_a_colour(game):
    board = game()
    sketch = Sketcher(board)
    for move in (4, 0):
        cells = [offer["cells"] for offer in offers_on(board, sketch).values()]
        assert {len(each) for each in cells} == {1}
        assert sorted(cells, key=lambda each: (each[0].y, each[0].x)) == cells
        assert len({each[0] for each in cells}) == len(board.legal_moves())
        board.play(move)
    assert all(colour in sketch(board).as_svg() for colour in ("#cf3f35", "#2b66b8"))


def test_a_piece_that_is_an_object_is_carried_from_one_cell_to_another():
    assert {(len(offer["cells"]), offer["carries"]) for offer in offers_on(Checkers()).values()} == {
        (2, True)
    }


def test_a_picture_without_cells_has_unit_squares():
    class Drawn(Undrawn):
        def as_picture(self):
            picture = parsearch.Picture(3, 3)
            for place, mark in enumerate(self.cells):
                picture.label(place % 3 + 0.5, place // 3 + 0.5, mark or "", "black")
            return picture

    assert offers_on(Drawn())["5"]["cells"] == [(2.5, 1.5, 1, 1, "")]


def test_a_subclass_with_its_own_text_is_drawn_by_that():
    class Variant(TicTacToe):
        def __str__(self):
            return "my own"

    assert "my own" in Variant()._repr_html_()


def test_a_picture_holds_no_markup_and_no_address():
    class Marked(Undrawn):
        def as_picture(self):
            return "<svg onload='alert(1)'/>"

    with pytest.raises(parsearch.GameError, match=r"return a parsearch\.Picture"):
        Marked()._repr_html_()
    for colour in ("url(a.svg)", 'red" onload="alert(1)', None):
        with pytest.raises(parsearch.GameError, match="is no colour"):
            parsearch.Picture(1, 1, colour)


def test_a_new_picture_keeps_a_book_valid(tmp_path):
    class Drawn(Undrawn):
        def as_picture(self):
            return parsearch.Picture(3, 3)

    boards = [Undrawn(), Drawn()]
    for board in boards:
        board.read_position("4 0 8")
    results = [parsearch.solve(board, book=tmp_path / "book", workers=1) for board in boards]
    assert results[0].nodes > 0 and results[1].nodes == 0
