from typing import Final

import numpy as np
import pytest

from parsearch import Board, Derived, GameError, HashableArray, Int8, compiled
from parsearch.board.compiled import is_supplied
from tests.compiler.harness import CompiledMethods


@compiled
class Everything(Board):
    size: Final[int]
    grid: list[list[Int8]]
    cells: HashableArray
    array: np.ndarray
    count: Derived[int]
    passes: int = 0

    def __init__(self):
        self.size, self.turn, self.count = 2, 0, 0
        self.grid, self.cells, self.array = [[0, 0], [0, 0]], HashableArray(3), np.zeros(2, dtype=np.int8)


@pytest.mark.parametrize(
    "change",
    [
        lambda board: board.grid[1].__setitem__(0, 1),
        lambda board: board.cells.__setitem__(2, 1),
        lambda board: board.array.__setitem__(1, 1),
        lambda board: setattr(board, "turn", 1),
        lambda board: setattr(board, "passes", 1),
    ],
)
def test_a_clone_is_independent_and_every_field_counts(change):
    board = Everything()
    twin = board.clone()
    assert twin == board and hash(twin) == hash(board)
    change(twin)
    assert board == Everything()
    assert twin != board and board != twin and hash(twin) != hash(board)


def test_derived_fields_and_written_defaults_make_no_difference():
    board = Everything()
    board.count, board.passes = 5, 0
    assert board == Everything() and Everything() == board and hash(board) == hash(Everything())


def test_derived_methods_are_told_from_written_ones():
    @compiled
    class Own(Board):
        def __eq__(self, other):
            return True

    class Heir(Everything):
        pass

    assert all(map(is_supplied, (Own.clone, Own.__hash__, Heir.__eq__, Heir().clone)))
    assert not any(map(is_supplied, (Own.__eq__, Board.clone, Board.__hash__, None)))


def test_only_a_board_can_be_compiled():
    with pytest.raises(GameError, match="derives from"):
        compiled(dict)


def test_a_cell_that_does_not_fit_is_refused_at_its_field():
    class Narrow(Board):
        grid: list[list[Int8]]

        def __init__(self):
            self.grid = [[0, 200]]

        def probe(self, n):
            return self.grid[0][n]

    line = Narrow.__init__.__code__.co_firstlineno - 2
    with pytest.raises(GameError, match=rf"test_compiled.py, line {line}: Narrow.grid holds 200.*wider type"):
        CompiledMethods(Narrow()).run("probe", 0)
