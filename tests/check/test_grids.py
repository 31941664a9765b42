"""`check` finds a grid's symmetries, and a declared one that does not hold."""

import random

import pytest

import parsearch
from parsearch import GridSymmetries
from parsearch.check import grids
from parsearch.check.checker import check
from parsearch.check.subject import Subject
from parsearch.cli.app import run
from tests.search.grid_games import Dominoes, Noughts

FLIPS = '"left-right", "top-bottom", "half-turn"'


class OneSlope(Noughts):
    def steps(self):
        return (0, 1), (1, 0), (1, 1)


class Logged(Noughts):
    log = ()

    def play(self, move):
        super().play(move)
        self.moves = [*getattr(self, "log", ()), move]


class NotBesideTheLast(Noughts):
    """Only in a position that random games seldom reach."""

    last = None

    def play(self, move):
        super().play(move)
        self.last = move

    def legal_moves(self):
        is_rare = self.cells == [1, 2, 1, 2, 0, 0, 0, 0, 0] and self.last == 3
        return super().legal_moves()[is_rare:]


class Towers(parsearch.Board):
    """Stones drop into columns, and two of a kind side by side lose."""

    def __init__(self):
        self.rows, self.heights, self.turn = [[None] * 4 for _ in range(3)], [0] * 4, 0

    def legal_moves(self):
        return [x for x in range(4) if self.heights[x] < 3]

    def play(self, move):
        self.rows[self.heights[move]][move] = self.turn
        self.heights[move] += 1
        self.turn ^= 1

    def outcome(self):
        if any(row[x] == row[x + 1] == 1 - self.turn for row in self.rows for x in range(3)):
            return 1
        return None if self.legal_moves() else 0


@pytest.mark.parametrize(
    ("new_board", "arguments"),
    [
        (lambda: Dominoes(4, 4), f'"covered", {FLIPS}'),
        (
            Noughts,
            f'"cells", {FLIPS}, "diagonal", "clockwise", "anticlockwise", "antidiagonal", width="columns"',
        ),
        (lambda: Logged(4, 3), f'"cells", {FLIPS}, width="columns"'),
        (OneSlope, '"cells", "half-turn", "diagonal", "antidiagonal", width="columns"'),
        (Towers, '"rows", "left-right", lines="heights"'),
        (NotBesideTheLast, None),
    ],
)
def test_the_line_names_just_the_images_that_hold(new_board, arguments, monkeypatch):
    monkeypatch.setattr(grids, "_MOST_GAMES", 20)
    line = grids.symmetry_line(Subject(new_board, random.Random(0), trusts_clone=True), 60)
    assert line == (arguments and f"symmetries = parsearch.GridSymmetries({arguments})")


def test_too_few_games_give_no_line():
    assert grids.symmetry_line(Subject(Noughts, random.Random(0)), 0) is None


@pytest.mark.parametrize(("image", "kinds"), [("half-turn", []), ("left-right", ["symmetry"])])
def test_a_declared_image_is_tried(image, kinds):
    game = type("Declared", (OneSlope,), {"symmetries": GridSymmetries("cells", image, width=3)})
    report = check(game, games=10, seconds=60, compile=False)
    assert [fault.kind for fault in report.faults] == kinds
    assert all(image in fault.message for fault in report.faults)


def test_a_declared_image_that_a_search_lets_pass_is_tried_harder():
    members = {"symmetries": GridSymmetries("cells", "half-turn", width=3), "evaluate": lambda b: b.cells[0]}
    (fault,) = check(type("Lopsided", (Noughts,), members), games=10, seconds=60, compile=False).faults
    assert "'half-turn' is wrong" in fault.message


def test_the_command_prints_the_line(capsys):
    assert run(["check", f"{__name__}:Towers", "--plain", "--games", "3", "--time", "60"]) == 0
    assert '    symmetries = parsearch.GridSymmetries("rows", "left-right"' in capsys.readouterr().out
