import functools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsearch import Engine, InputError, perft
from parsearch.games.connect4 import Connect4
from tests.sampling import quick_one_in


def at(moves, **size):
    board = Connect4(**size)
    board.read_position(moves)
    return board


@functools.cache
def grid_score(columns, height):
    """Unpruned minimax on tuples of stones, which shares nothing with the bitboards."""
    stones = sum(map(len, columns))
    cells = {
        (x, y) for x, column in enumerate(columns) for y, side in enumerate(column) if side != stones % 2
    }
    for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
        if any(all((x + i * dx, y + i * dy) in cells for i in range(4)) for x, y in cells):
            return -((len(columns) * height + 2 - stones) // 2)
    children = [drop(columns, x) for x, column in enumerate(columns) if len(column) < height]
    return max((-grid_score(child, height) for child in children), default=0)


def drop(columns, x):
    return (*columns[:x], (*columns[x], sum(map(len, columns)) % 2), *columns[x + 1 :])


def late_position(width, height, empty, chance):
    while True:
        board, columns = Connect4(width, height), ((),) * width
        while board.outcome() is None:
            if board.stones == width * height - empty:
                return board, columns
            move = chance.choice(list(board.solving_moves()))
            board.play(move)
            columns = drop(columns, move)


@pytest.mark.parametrize(("width", "height"), quick_one_in(2, [(7, 6), (5, 5), (6, 4), (8, 7), (4, 7)]))
def test_bounds_and_solves_agree_with_unpruned_minimax(width, height):
    chance = random.Random(width * height)
    with Engine(1, compile=(width, height) == (7, 6)) as engine:
        for trial in range(24):
            board, columns = late_position(width, height, 7 + trial % 4, chance)
            truth = grid_score(columns, height)
            lowest, highest = board.score_bounds(-99)
            assert lowest <= truth <= highest
            result = engine.solve(board)
            assert result.score == truth == -grid_score(drop(columns, result.move), height)
            assert result.plies == (len(result.pv) if truth else None)


@pytest.mark.parametrize("workers", [1, 2])
def test_published_scores(workers):
    known = {"32164625": 11, "2416615552": 4, "32751571231557": -3, "274552224131661": 0}
    with Engine(workers, table_mb=32) as engine:
        assert {moves: engine.solve(at(moves)).score for moves in known} == known


def test_perft():
    assert perft(Connect4(), 8) == 5_673_234
    with pytest.raises(InputError, match="depth must be a whole number"):
        perft(Connect4(), None)


def test_deepening_ends_once_a_win_is_proven():
    with Engine(1) as engine:
        result = engine.search(at("4455"), depth=30)
    assert (result.outcome, result.plies, result.score) == ("win", 3, 18)
    assert result.depth <= 4


@pytest.mark.parametrize(
    ("text", "cause"), [("40", "no column 0"), ("8", "not a legal"), ("1" * 7, "full"), ("12121212", "end")]
)
def test_bad_moves_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        at(text)


@pytest.mark.parametrize(("width", "height"), [(9, 7), (0, 6), (7, -1)])
def test_a_size_that_does_not_fit_is_refused(width, height):
    with pytest.raises(InputError, match="does not fit"):
        Connect4(width, height)


@settings(derandomize=True, database=None)
@given(st.text("01234567 ,;x\t-\N{SUPERSCRIPT TWO}", max_size=50))
def test_any_text_is_a_position_or_a_clear_error(text):
    try:
        board = at(text)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert board.stones == sum(character in "1234567" for character in text)


@pytest.mark.parametrize("size", [(7, 6), (5, 4), (12, 4)])
def test_a_board_is_read_in_each_layout(size):
    rng, board = random.Random(0), Connect4(*size)
    while board.outcome() is None:
        board.play(rng.choice(list(board.legal_moves())))
        rows = [row.split() for row in str(board).splitlines()[:-1]]
        by_columns = ",".join(mark for column in zip(*reversed(rows), strict=True) for mark in column)
        numbers = [".XO".index(mark) for row in rows for mark in row]
        for text in str(board), "/".join(map("".join, rows)), by_columns.replace(".", "b"), str(numbers):
            (twin := Connect4(*size)).read_position(text)
            assert vars(twin) == vars(board)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("X" + "." * 41, "none beneath it"),
        ("." * 41 + "O", "as many stones"),
        ("." * 28 + "OOO....XXXX..O", "four in a line already"),
        ("." * 40, "40 cells"),
        (str([0] * 41), "41 cells"),
    ],
)
def test_an_impossible_board_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Connect4().read_position(text)
