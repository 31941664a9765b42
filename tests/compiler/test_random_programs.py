"""A quick sample of what scripts/stress/compiler.py runs at length."""

import collections

import pytest

from tests.compiler.programs.loading import program
from tests.compiler.programs.trial import FAULTS, verdicts_on

SAMPLE = 20


@pytest.mark.parametrize(("seed", "level"), [("first", 3), ("second", 0)])
@pytest.mark.slow
def test_random_programs_do_what_python_does(seed, level):
    programs = [program(seed, number) for number in range(SAMPLE)]
    verdicts = verdicts_on(programs, level)
    for text, verdict in zip(programs, verdicts, strict=True):
        assert verdict.kind not in FAULTS, f"{text}\n{verdict.detail}"
    assert collections.Counter(verdict.kind for verdict in verdicts)["same"] >= SAMPLE * 3 // 4
