"""Keeps the quick tests within their time. `scripts/test -m ""` runs all the cases."""

import pytest


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def quick_one_in(count, cases):
    """The other cases are slow."""
    return [
        case if place % count == 0 else slow(*case) if type(case) is tuple else slow(case)
        for place, case in enumerate(cases)
    ]
