import numpy as np
import pytest

from parsearch.backends.plain.network import PlainNetwork
from parsearch.network.learned import network_for
from parsearch.network.weights import LOGIT, TYPICAL_STATIC, WIDTH
from parsearch.training import fitting
from parsearch.training.self_play import CERTAIN, MARKS
from tests.network.games import Ring, random_evaluation, random_positions

BOARDS = list(random_positions(Ring(), 200))
NETWORK = network_for(random_evaluation(Ring()), Ring())


def static_of(board):
    return TYPICAL_STATIC * (board.last % 3 - 1)


def score_of(network, board):
    return PlainNetwork(network).score(board, static_of(board))


def test_the_ints_of_a_search_follow_the_floats():
    weights, plain = fitting.weights_of(NETWORK), PlainNetwork(NETWORK)
    rows, outputs = (
        weights[: -2 * WIDTH - 3].reshape(-1, WIDTH),
        weights[-2 * WIDTH - 3 : -3].reshape(2, WIDTH),
    )
    assert fitting.with_weights(NETWORK, weights).rows == NETWORK.rows
    for board in BOARDS[:20]:
        held = rows[[board.turn, *plain.rows_of(board)]].sum(axis=0).clip(0, 1)
        logit = (
            held**2 @ outputs[board.turn]
            + weights[board.turn - 3]
            + weights[-1] * static_of(board) / TYPICAL_STATIC
        )
        assert score_of(NETWORK, board) == pytest.approx(LOGIT * logit, abs=1.01)


def test_it_fits_what_no_sum_of_inputs_can_and_tells_the_movers_apart():
    def is_won(board):
        return (board.cells[0] > 0) ^ (board.cells[3] > 0) ^ board.turn

    records = np.zeros((len(BOARDS), MARKS + 1), np.int64)
    for record, board in zip(records, BOARDS, strict=True):
        record[:MARKS] = board.turn, static_of(board), CERTAIN * is_won(board)
        PlainNetwork(NETWORK).mark_rows(board, record, MARKS)
    replay, weights = fitting.Replay(NETWORK.row_count, 1000, seed=0), fitting.first_weights(NETWORK, seed=0)
    replay.add(records)
    adam = fitting.Adam(len(weights))
    for _ in range(300):
        adam.step(weights, *replay.batch(64, window=1000), rate=0.01, decay=0)
    fitted = fitting.with_weights(NETWORK, weights)
    assert [score_of(fitted, board) > 0 for board in BOARDS] == list(map(is_won, BOARDS))
