"""The promise, compiled: minimax's value and one move, whatever the workers, the table or the past."""

import pytest

from tests.oracle.features import ALL, PLAIN_ONLY, QUICK_BUILDS
from tests.oracle.sample import (
    COMPANIONS,
    assert_all_right,
    mixed_recipes,
    quick_build_for,
    recipes,
)
from tests.sampling import quick_one_in

EACH_BUILD = pytest.mark.parametrize("build", range(len(QUICK_BUILDS)))


def compiled_recipes(names, modes):
    build = quick_build_for(names)
    assert build is not None, "no compiled class of the quick sample has these features"
    return recipes(frozenset(names.split()), modes, build)


@pytest.mark.parametrize("name", quick_one_in(4, [name for name in ALL if name not in PLAIN_ONLY]))
def test_each_feature_alone(name):
    counts = assert_all_right(compiled_recipes(name, ("one", "lockstep")))
    assert counts["bounds adopted", "compiled"] > 0


@pytest.mark.parametrize("names", [x for x in COMPANIONS if quick_build_for(x) is not None])
@pytest.mark.slow
def test_features_that_meet(names):
    counts = assert_all_right(compiled_recipes(names, ["one"] * 4 + ["lockstep"]))
    assert counts["bounds adopted", "compiled"] > 0


@EACH_BUILD
def test_mixtures_on_one_worker(build):
    assert_all_right(mixed_recipes("one", 3, build))


@EACH_BUILD
def test_mixtures_in_lockstep(build):
    counts = assert_all_right(mixed_recipes("lockstep", 5, build))
    assert counts["bounds adopted", "compiled"] > 0
    assert counts["subtrees cut", "compiled"] > 0


@pytest.mark.slow
def test_mixtures_with_a_book():
    builds = range(len(QUICK_BUILDS))
    counts = assert_all_right([recipe for build in builds for recipe in mixed_recipes("book", 2, build)])
    assert counts["answers from a book", "compiled"] > 0


def test_mixtures_on_worker_processes():
    builds = range(len(QUICK_BUILDS))
    assert_all_right([recipe for build in builds for recipe in mixed_recipes("processes", 1, build)])
