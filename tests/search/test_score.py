import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsearch import Board, GameError, solve
from parsearch.backends.plain.hooks import checked_score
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


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.lists(SCORES, min_size=4, max_size=4), st.booleans())
def test_a_solve_is_exact_between_any_bounds(scores, echoes_target):
    lowest, *results, highest = sorted(scores)

    class Choice(Board):
        scored, turn, left = True, 0, 2

        def legal_moves(self):
            return results

        def play(self, move):
            self.result, self.left = move, self.left - 1

        def outcome(self):
            return None if self.left else self.result

        def score_bounds(self, target):
            return lowest, target if echoes_target and target >= max(results) else highest

    result = solve(Choice(), workers=1, table_mb=0)
    assert result.score == max(results)
    assert isinstance(result.score, float) or abs(result.score) <= 2**73


@pytest.mark.parametrize("score", [2**74 + 1, -(10**400)])
def test_an_int_that_cannot_be_kept_is_refused(score):
    with pytest.raises(GameError, match=r"evaluate\(\) returned -?\d+; keep ints within 2\*\*73"):
        checked_score(Board, "evaluate", score)
