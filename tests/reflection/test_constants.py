"""A constant of the game's code stays itself in a copy, unless the code may change it."""

import pytest

from parsearch import Engine

GAME = """
import dataclasses, parsearch

class Piece:
    def __init__(self, value, steps=()):
        self.value, self.steps = value, steps
    {method}

KING = {king}
OTHER = {king}

{decorator}
class Game(parsearch.Board):
    def __init__(self):
        self.cells, self.turn, self.value = [[KING], [OTHER]], 0, 0
    def legal_moves(self):
        return [1]
    def play(self, move):
        piece = self.cells[0][0]
        self.value += 1
        self.turn ^= 1
        {change}
    def outcome(self):
        return None if self.value < 3 else -1 if {test} else 1
"""


def load(king="Piece(1)", change="", method="", decorator="", test="self.cells[0][0] is KING"):
    names = {"__name__": "__main__"}
    exec(GAME.format(king=king, change=change, method=method, decorator=decorator, test=test), names)
    return names


def is_kept(names):
    return names["Game"]().clone().cells[0][0] is names["KING"]


@pytest.mark.parametrize("decorator", ["", "@parsearch.compiled"])
@pytest.mark.parametrize(
    "king",
    [
        "object()",
        "Piece(1)",
        "Piece(Piece(1), (1, 2))",
        "dataclasses.make_dataclass('P', 'v', namespace={'__module__': '__main__'})(1)",
    ],
)
def test_a_constant_is_kept(king, decorator):
    assert is_kept(load(king, decorator=decorator))


@pytest.mark.parametrize("decorator", ["", "@parsearch.compiled"])
@pytest.mark.parametrize(
    ("king", "change", "method"),
    [
        ("Piece(1)", "piece.value += 1", ""),
        ("Piece(1)", "piece.moved = True", ""),
        ("Piece(1)", "setattr(piece, 'value', 2)", ""),
        ("Piece(1)", "piece.grow()", "def grow(self): self.value += 1"),
        ("Piece(1)", "(lambda p: exec_(p))(piece)", "global exec_\n    def exec_(p): p.value = 2"),
        ("Piece(1, [])", "piece.steps.append(1)", ""),
        ("Piece(1, [])", "piece.learn()", "def learn(self): self.steps.append(1)"),
        ("Piece(1, [])", "getattr(piece, 'le' + 'arn')()", "def learn(self): self.steps.append(1)"),
        ("Piece(1, [[]])", "for row in piece.steps: row.append(1)", ""),
        ("Piece(Piece(1, []))", "piece.value.steps.append(1)", ""),
    ],
)
def test_what_a_move_changes_is_copied(king, change, method, decorator):
    assert not is_kept(load(king, change, method, decorator, test="True"))


@pytest.mark.parametrize("decorator", ["", "@parsearch.compiled"])
def test_a_constant_may_hold_a_list_that_moves_only_read(decorator):
    assert is_kept(load("Piece(1, [1])", "for step in piece.steps: pass", decorator=decorator, test="True"))


@pytest.mark.parametrize(
    "change", ["piece.steps[0]", "len(piece.steps)", "other = Piece(0); other.value = 1"]
)
def test_what_the_rules_name_is_kept_whatever_a_move_may_seem_to_do(change):
    assert is_kept(load("Piece(1, [1])", change))


def test_a_constant_may_be_bound_anew():
    names = load()
    assert is_kept(names)
    names["KING"] = names["Piece"](2)
    assert is_kept(names)


def test_constants_that_look_alike_differ():
    board = load("object()", decorator="@parsearch.compiled")["Game"]()
    twin = board.clone()
    assert twin == board
    twin.cells.reverse()
    assert twin != board


@pytest.mark.parametrize("workers", [1, 2])
def test_a_search_sees_the_constant(workers):
    with Engine(workers, table_mb=4) as engine:
        assert engine.solve(load()["Game"]()).outcome == "win"
