"""The compiled games' scales, interpreted, against the plain one."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsearch.search.entry import joined_value, pack, split_value
from parsearch.search.score import LARGEST_FLOAT, SMALLEST_FLOAT, ExactScale, FloatScale, Scale

WIDE, PLAIN = FloatScale(scored=True), ExactScale(scored=True)
SIZES = (
    st.floats(SMALLEST_FLOAT, LARGEST_FLOAT)
    | st.integers(0, 2**53)
    | st.sampled_from([0.0, math.inf, 10**18, SMALLEST_FLOAT, LARGEST_FLOAT])
)
HELD = SIZES | SIZES.map(lambda size: -size)
ANY = st.floats(allow_nan=False) | st.floats(-9, 9) | st.integers(-(2**73), 2**73)
EXAMPLES = settings(derandomize=True, database=None, max_examples=500, deadline=None)


@EXAMPLES
@given(HELD, HELD)
def test_scores_keep_their_order_and_come_back_as_in_a_plain_game(first, second):
    assert WIDE.holds(first)
    value, result = WIDE.of_score(first), WIDE.of_result(first)
    assert repr(WIDE.to_score(value)) == repr(PLAIN.to_score(PLAIN.of_score(first)))
    assert repr(WIDE.to_result(result)) == repr(PLAIN.to_result(PLAIN.of_result(first)))
    assert (value < WIDE.of_score(second)) == (first < second) == (result < WIDE.of_result(second))
    assert abs(value) < WIDE.WON and abs(result) < WIDE.MATE < WIDE.INFINITY < 2**62
    narrow, rest = split_value(result)
    assert joined_value(pack(narrow, 0, 0, 0, 0, 0), rest) == result


@EXAMPLES
@given(HELD.filter(lambda score: not 2**70 < abs(score) <= 2**73), st.sampled_from([-1, 0, 1]))
def test_the_target_next_to_a_result_is_a_plain_games(score, step):
    assert WIDE.to_target(WIDE.of_result(score) + step) == PLAIN.to_target(PLAIN.of_result(score) + step)


@pytest.mark.parametrize("score", [math.nan, 1e-39, -1e39, 2**53 + 1, 1 - 2**63, 2**64])
def test_what_would_be_rounded_is_not_held(score):
    assert not WIDE.holds(score)


@EXAMPLES
@given(ANY)
def test_bounds_are_rounded_outwards(score):
    lowest, highest = map(WIDE.to_result, WIDE.of_bounds(score, score))
    assert lowest <= score <= highest
    assert lowest == highest or not WIDE.holds(score)

    narrow = Scale(scored=True)
    lowest, highest = narrow.of_bounds(score, score)
    assert lowest == narrow.of_result(-math.inf) or narrow.to_result(lowest) <= score
    assert highest == narrow.of_result(math.inf) or narrow.to_result(highest) >= score
    assert (lowest == highest) == narrow.holds(score)
