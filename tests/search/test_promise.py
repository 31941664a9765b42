"""The promise, in plain games: minimax's value and one move, whatever the workers, the table or the past."""

import pytest

from tests.oracle.features import ALL
from tests.oracle.sample import COMPANIONS, assert_all_right, features_in, mixed_recipes, recipes
from tests.sampling import quick_one_in

TABLE = " clone equality"


def test_a_game_with_no_hooks():
    counts = assert_all_right(recipes(frozenset(), ("one", "lockstep") * 2))
    assert counts["bounds adopted", "plain"] > 0


@pytest.mark.parametrize("name", quick_one_in(2, ALL))
def test_each_feature_alone(name):
    with_table = recipes(features_in(name + TABLE), ("one", "lockstep"))
    counts = assert_all_right(with_table + recipes(features_in(name), ["one"]))
    assert counts["bounds adopted", "plain"] > 0


@pytest.mark.parametrize("names", COMPANIONS)
@pytest.mark.slow
def test_features_that_meet(names):
    counts = assert_all_right(recipes(features_in(names + TABLE), ["one"] * 10 + ["lockstep"]))
    assert counts["bounds adopted", "plain"] > 0


def test_mixtures_on_one_worker():
    counts = assert_all_right(mixed_recipes("one", 15))
    assert all(counts["outcome", outcome] > 20 for outcome in ("win", "draw", "loss", "unproven"))


def test_mixtures_in_lockstep():
    counts = assert_all_right(mixed_recipes("lockstep", 8))
    assert counts["bounds adopted", "plain"] > 0
    assert counts["subtrees cut", "plain"] > 0


@pytest.mark.slow
def test_mixtures_with_a_book():
    assert assert_all_right(mixed_recipes("book", 4))["answers from a book", "plain"] > 0


def test_mixtures_on_worker_processes():
    assert_all_right(mixed_recipes("processes", 6))
