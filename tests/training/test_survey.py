import random

import numpy as np
import pytest

from parsearch import Board, GameError
from parsearch.games.othello import Othello
from parsearch.network.inputs import HOOK, Inputs
from parsearch.network.weights import AMOUNT, BITS, MAX_ROWS, ONE_OF, features_of
from parsearch.training.features import Observations
from parsearch.training.survey import sound_symmetries, survey
from tests.network.games import Jumble, Ring


def surveyed(board):
    return survey(board, random.Random(0), seconds=0)[0]


def test_it_reads_what_changes_but_not_the_turn_derived_fields_or_the_list_of_moves():
    left_out = vars(Jumble()).keys() - set(surveyed(Jumble()).inputs.split())
    assert left_out == {"size", "turn", "plies", "log"}


def test_the_hook_takes_the_place_of_the_fields():
    class Counted(Ring):
        def network_inputs(self):
            return [self.cells.count(1) > 1]

    found = surveyed(Counted())
    assert (found.inputs, [feature.row_count for feature in features_of(found)]) == (HOOK, [2])


def test_only_lengths_that_never_change_are_kept():
    def shapes(board):
        return survey(board, random.Random(0), seconds=0)[1].shapes

    found = shapes(Jumble())
    assert (found["grid"], found["bits"], found["recent"], "size" in found) == ([2, 5], [], None, False)
    for hook, shape in ((lambda board: board.cells, [7]), (Ring.legal_moves, None)):
        assert shapes(type("Hooked", (Ring,), {"network_inputs": hook})()) == {HOOK: shape}


def test_a_field_may_have_a_length_and_yet_no_first_row():
    class Grid:
        def __init__(self, cells):
            self.cells = cells

        def __len__(self):
            return len(self.cells)

        def __getitem__(self, square):
            _, column = square
            return self.cells[column]

    class Hooked(Ring):
        def network_inputs(self):
            return Grid(self.cells)

    assert survey(Hooked(), random.Random(0), seconds=0)[1].shapes == {HOOK: []}


def test_moves_may_come_as_an_array():
    assert surveyed(
        type("Arrayed", (Ring,), {"legal_moves": lambda x: np.array(Ring.legal_moves(x))})()
    ).features


def test_a_game_with_nothing_to_read_is_told_of_the_hook():
    class Opaque(Board):
        turn = 0
        legal_moves, play, outcome = lambda self: [0], lambda self, move: None, lambda self: None

    with pytest.raises(GameError, match="give it a network_inputs"):
        surveyed(Opaque())


@pytest.mark.parametrize(
    ("words", "kind", "rows"),
    [
        ([0, 1, 2, -1], ONE_OF, 4),
        ([0, 63, 12, 40], ONE_OF, 4),
        ([0, 16, 32], ONE_OF, 3),
        (range(-10, 11), AMOUNT, 20),
        (range(0, 100_000, 7), AMOUNT, 24),
        ([0, 1, 1 << 40, -(1 << 63)], BITS, 3),
        ([1, 3, 259, 263], BITS, 3),
    ],
)
def test_cells_amounts_and_bitboards_are_told_apart(words, kind, rows):
    observations = Observations()
    observations.begin_game()
    for word in words:
        observations.add(0, [(1, word), (2, 5)])
    assert [(feature.kind, feature.row_count) for feature in observations.features()] == [(kind, rows)]


def test_the_rows_have_a_limit():
    observations = Observations()
    observations.begin_game()
    for word in (0, 1):
        observations.add(0, [(key, word) for key in range(1, 3 * MAX_ROWS)])
    last = observations.features()[-1]
    assert last.first_row + last.row_count == MAX_ROWS


def test_a_symmetry_is_used_all_through_a_game_only_if_it_holds_there():
    class Lopsided(Ring):
        def symmetries(self):
            return [] if any(self.cells) else [1]

        def legal_moves(self):
            return super().legal_moves()[any(self.cells) :] or super().legal_moves()

    def found(board, names):
        return sound_symmetries(board, Inputs.named(names), random.Random(0), seconds=0)

    assert found(Othello(), "own other") == list(range(1, 8))
    assert found(Lopsided(), "cells") == []
