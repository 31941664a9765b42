"""A search borrows the garbage collector's threshold, and gives it back."""

import gc

import pytest

from parsearch import search
from parsearch.backends.plain.collector import rare_collections
from parsearch.games.mnk import TicTacToe


@pytest.fixture
def usual():
    thresholds = gc.get_threshold()
    yield thresholds
    gc.set_threshold(*thresholds)


def test_it_is_raised_during_a_search_and_put_back_after_a_failure(usual):
    class Failing(TicTacToe):
        def evaluate(self):
            raise KeyError(gc.get_threshold()[0])

    with pytest.raises(KeyError) as raised:
        search(Failing(), depth=2, workers=1)
    assert raised.value.args[0] > usual[0] and gc.get_threshold() == usual


def test_the_search_that_raised_it_puts_it_back(usual):
    with rare_collections():
        with rare_collections():
            pass
        assert gc.get_threshold() != usual
    assert gc.get_threshold() == usual


@pytest.mark.parametrize("chosen", [0, 1_000_000])
def test_the_programs_own_choice_stands(usual, chosen):
    with rare_collections():
        gc.set_threshold(chosen)
    with rare_collections():
        assert gc.get_threshold()[0] == chosen
    assert gc.get_threshold()[0] == chosen
