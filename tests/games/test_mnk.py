import functools
import itertools
import random

import pytest

from parsearch import Engine, InputError, perft
from parsearch.games.mnk import MNK, TicTacToe
from tests.sampling import slow


@pytest.fixture(scope="module")
def engine():
    with Engine(workers=1, table_mb=16) as engine:
        yield engine


def position(m, n, k, text):
    board = MNK(m, n, k)
    board.read_position(text)
    return board


def has_line(cells, m, k):
    points = {(cell % m, cell // m) for cell in cells}
    return any(
        all((x + i * right, y + i * up) in points for i in range(k))
        for x, y in points
        for right, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    )


@functools.cache
def minimax(own, other, m, n, k):
    """100 less the plies to a win, the negative for a loss, by the rules alone."""
    if has_line(other, m, k):
        return -100
    empty = set(range(m * n)) - own - other
    best = max((-minimax(other, own | {cell}, m, n, k) for cell in empty), default=0)
    return best - (best > 0) + (best < 0)


def random_game(m, n, k, chance):
    board, moves = MNK(m, n, k), []
    while board.outcome() is None:
        moves.append(chance.choice(list(board.legal_moves())))
        board.play(moves[-1])
    return board, moves


@pytest.mark.slow
def test_the_move_counts_of_tic_tac_toe():
    assert perft(MNK(), 6) == 54720
    assert str(TicTacToe()) == str(MNK(3, 3, 3))


def test_games_end_when_a_line_is_made_and_not_before():
    chance = random.Random(1)
    for _ in range(150):
        m, n, k = chance.randint(1, 15), chance.randint(1, 15), chance.randint(1, 7)
        board, moves = random_game(m, n, k, chance)
        last, other = moves[::-2], moves[-2::-2]
        assert board.outcome() == -has_line(last, m, k)
        assert not has_line(last[1:], m, k) and not has_line(other, m, k)
        assert board.outcome() or len(moves) == m * n


@pytest.mark.parametrize(
    ("size", "outcome", "plies"),
    [
        slow((1, 1, 1), "win", 1),
        slow((2, 2, 5), "draw", None),
        ((3, 3, 3), "draw", None),
        ((3, 4, 3), "win", 7),
        ((4, 4, 3), "win", 5),
        ((4, 4, 4), "draw", None),
        ((5, 5, 4), "draw", None),
    ],
)
def test_published_values(engine, size, outcome, plies):
    result = engine.solve(MNK(*size))
    assert (result.outcome, result.plies, result.compiled) == (outcome, plies, True)


@pytest.mark.parametrize(
    "size", [(3, 3, 3), (4, 3, 3), (2, 5, 2), (4, 4, 3), (4, 4, 4), (5, 4, 4), (9, 1, 3)]
)
def test_solving_agrees_with_unpruned_minimax(engine, size):
    chance, (m, n, _) = random.Random(2), size
    solved = 0
    while solved < 12:
        moves = random_game(*size, chance)[1]
        played = max(0, m * n - 8) + chance.randrange(3)
        if played >= len(moves):
            continue
        board, solved = MNK(*size), solved + 1
        for move in (moves := moves[:played]):
            board.play(move)
        value = minimax(frozenset(moves[-2::-2]), frozenset(moves[::-2]), *size)
        result = engine.solve(board)
        assert (result.score, result.plies) == (
            (value > 0) - (value < 0),
            100 - abs(value) if value else None,
        )


def test_every_image_keeps_the_evaluation_and_the_threats():
    board = position(7, 7, 4, "c3 d4 c4 b6 c5 g1")
    for symmetry in range(1, 8):
        image, replayed = board.clone(), MNK(7, 7, 4)
        image.transform(symmetry)
        for cell in ("c3", "d4", "c4", "b6", "c5", "g1"):
            replayed.play(board.transform_move(MNK(7, 7, 4).parse_move(cell), symmetry))
        assert vars(image) == vars(replayed)
        assert image.evaluate() == board.evaluate()


@pytest.mark.parametrize(("m", "n"), [(3, 5), (6, 2), (15, 15)])
def test_an_image_leaves_no_stone_behind_in_any_line(m, n):
    for move, symmetry in itertools.product(range(m * n), (1, 2, 3)):
        image, replayed = MNK(m, n), MNK(m, n)
        image.play(move)
        image.transform(symmetry)
        replayed.play(replayed.transform_move(move, symmetry))
        assert vars(image) == vars(replayed)


def test_gomoku_blocks_an_open_three_and_wins_with_one(engine):
    board = position(15, 15, 5, "h8 a1 i8 a15 j8")
    assert board.format_move(engine.search(board, depth=2).move) in ("g8", "k8")
    board.read_position("o1")
    result = engine.search(board, depth=3)
    assert (result.outcome, result.plies) == ("win", 3)


def test_notation():
    expected = position(15, 15, 5, "a1 a10 o15")
    for text in ("a1a10o15", "A1, a10;O15", "  a1\ta10\no15 "):
        assert position(15, 15, 5, text) == expected
    assert str(position(3, 2, 3, "b2 a1")) == "2 . X .\n1 O . .\n  a b c"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("b2 b2", "move 2: b2 is taken"),
        ("d1", "from a1 to c3"),
        ("a4", "from a1 to c3"),
        ("a0", "not a cell"),
        ("5", "not a cell"),
        ("a1 b1 a2 b2 a3 c3", "move 6: c3 comes after the end"),
    ],
)
def test_bad_positions(text, words):
    with pytest.raises(InputError, match=words):
        position(3, 3, 3, text)


@pytest.mark.parametrize("size", [(0, 3, 3), (3, 16, 3), (3, 3, 0), (3.0, 3, 3), ("3", 3, 3)])
def test_bad_sizes(size):
    with pytest.raises(InputError, match="from 1 to 15"):
        MNK(*size)


def test_any_text_is_read_in_full_or_refused():
    chance, accepted = random.Random(3), 0
    pieces = [*"abcoOz0129 ,;-\n\0é²٣K", "a1", "b2", "c10", "L12", "9" * 5000]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randrange(5)))
        try:
            board = position(12, 12, 5, text)
        except InputError as error:
            assert "\n" not in str(error) and len(str(error)) < 200
        else:
            accepted += board.stones > 0
            assert board.stones == sum(character.isalpha() for character in text)
    assert accepted > 50
