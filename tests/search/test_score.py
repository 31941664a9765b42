from hypothesis import given, settings
from hypothesis import strategies as st

from parsearch.search.score import ExactScale

SCORES = st.floats(allow_nan=False) | st.integers(-(2**73), 2**73)


@settings(derandomize=True, database=None, max_examples=500)
@given(SCORES, SCORES)
def test_scores_keep_their_order_and_come_back_unchanged(first, second):
    scale = ExactScale(scored=True)
    assert scale.to_score(scale.of_score(first)) == first == scale.to_result(scale.of_result(first))
    assert (scale.of_score(first) < scale.of_score(second)) == (first < second)
    if first > 0:
        assert scale.of_result(first) > scale.of_score(second) > scale.of_result(-first)
