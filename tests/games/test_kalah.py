import pytest

from parsearch import Engine, InputError
from parsearch.games.kalah import Kalah
from tests.games.playing import accepted, damaged, random_game, read, share_of_evaluations
from tests.oracle.board_minimax import after, end_of, exact, minimax, worth_of


@pytest.fixture(scope="module")
def engine():
    with Engine(1, 8) as engine:
        yield engine


def sow_one_by_one(ring, hole):
    """`ring` is the mover's holes and store, then the opponent's. Returns it as the next mover sees it."""
    ring, store = list(ring), len(ring) // 2 - 1
    seeds, ring[hole] = ring[hole], 0
    for _ in range(seeds):
        hole = (hole + 1) % (len(ring) - 1)
        ring[hole] += 1
    if hole == store:
        return ring, True
    opposite = 2 * store - hole
    if hole < store and ring[hole] == 1 and ring[opposite]:
        ring[store] += 1 + ring[opposite]
        ring[hole] = ring[opposite] = 0
    return ring[store + 1 :] + ring[: store + 1], False


def row(board, bits):
    return list(bits.to_bytes(board.holes, "little"))


@pytest.mark.parametrize(("holes", "seeds"), [(1, 1), (1, 127), (2, 9), (3, 42), (6, 4), (7, 7), (8, 15)])
def test_random_games_agree_with_sowing_one_by_one(holes, seeds):
    for seed in range(8):
        ring, turn = ([seeds] * holes + [0]) * 2, 0
        for board, played in random_game(Kalah(holes, seeds), seed):
            if played:
                ring, again = sow_one_by_one(ring, int(played[-1]) - 1)
                turn ^= not again
            own, other = ring[:holes], ring[holes + 1 : -1]
            assert (row(board, board.own), row(board, board.other)) == (own, other)
            assert (board.lead, board.turn) == (ring[holes] - ring[-1], turn)
            assert list(board.legal_moves()) == [hole for hole in range(holes) if own[hole]]
            margin = sum(ring[: holes + 1]) - sum(ring[holes + 1 :])
            assert board.outcome() == (None if any(own) and any(other) else margin)


@pytest.mark.parametrize(
    ("holes", "seeds", "margin"),
    [(1, 3, 6), (2, 4, -10), (3, 6, -8), (4, 4, 2), (5, 3, 6), (6, 2, 6)],
)
def test_published_values_on_one_engine(engine, holes, seeds, margin):
    assert engine.solve(Kalah(holes, seeds)).score == margin


@pytest.mark.parametrize("size", [(2, 6), (3, 3), (4, 3), (6, 4)])
def test_solving_and_its_bounds_agree_with_unpruned_minimax(engine, size):
    for seed in range(6):
        for board, _ in random_game(Kalah(*size), seed):
            if board.outcome() is not None or sum(row(board, board.own + board.other)) > 7:
                continue
            _, score = exact(board)
            result = engine.solve(board)
            end = end_of(board, result.pv)
            assert result.score == score == end.outcome() * (1 if end.turn == board.turn else -1)
            for target in range(score - 8, score + 8):
                lowest, highest = board.score_bounds(target)
                assert lowest <= score <= highest


def test_searching_agrees_with_unpruned_minimax(engine):
    for board, _ in list(random_game(Kalah(), seed=1))[:20:4]:
        assert worth_of(engine.search(board, depth=4), board) == minimax(board, 4)


def test_the_table_and_ordering_save_most_evaluations():
    assert share_of_evaluations([board for board, _ in random_game(Kalah(), seed=2)][:12:4], 10) < 0.3


@pytest.mark.parametrize("size", [(0, 4), (9, 1), (6, 0), (6, 22), (-1, -1), (6, 1.5), ("6", 4)])
def test_a_size_that_does_not_fit_is_refused(size):
    with pytest.raises(InputError, match="do not fit"):
        Kalah(*size)


@pytest.mark.parametrize("text", ["361", "3 6 1", " 3,6;\t1 "])
def test_moves_in_many_spellings(text):
    assert read(Kalah(), text) == end_of(Kalah(), [2, 5, 0])


@pytest.mark.parametrize(
    ("text", "cause"), [("0", "count from 1"), ("33", "3 is empty"), ("7", "not a legal")]
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(Kalah(), text)


def test_damaged_text_gives_a_position_or_one_clear_line():
    _, played = list(random_game(Kalah(), seed=3))[-1]
    for board in accepted(Kalah, list(damaged(["".join(played), " ".join(played)], "01234567-a", 600))):
        assert sum(row(board, board.own + board.other)) + abs(board.lead) <= 48


def test_the_drawing_keeps_the_first_player_below():
    assert str(after(Kalah(3, 3), 2)).splitlines() == [
        " hole   3   2   1",
        "    >   3   4   4",
        "[  0]              [  1]",
        "        3   3   0",
        " hole   1   2   3",
    ]
