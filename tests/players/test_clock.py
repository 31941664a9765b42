import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsearch.players.clock import budget


@given(st.floats(-5, 1e5), st.floats(0, 100), st.none() | st.integers(0, 80))
def test_a_budget_is_positive_and_leaves_a_reserve(remaining, increment, moves_to_go):
    assert 0 < budget(remaining, increment, moves_to_go) <= max(0.001, 0.75 * remaining)


@pytest.mark.parametrize(("clock", "increment"), [(60, 0), (10, 0.1), (1, 0.02), (0.5, 5)])
def test_a_long_game_with_overhead_never_runs_out(clock, increment):
    for _ in range(120):
        clock -= budget(clock, increment) + 0.005
        assert clock > 0
        clock += increment


def test_a_time_control_is_mostly_used():
    clock = 60
    for moves_to_go in range(40, 0, -1):
        clock -= budget(clock, 0, moves_to_go)
    assert 0 < clock < 3


def test_an_increment_is_spent():
    assert budget(60, 2) > budget(60, 0) + 1.5
