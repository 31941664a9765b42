"""Whole games as people write them, compiled together with the search."""

import importlib
import subprocess
import sys

import pytest

from parsearch import GameError, compiled, search
from parsearch.reflection.fingerprint import fingerprint
from tests.check.sound_games import Nim

pytestmark = pytest.mark.usefixtures("unoptimised")

TYPED_AT_A_PROMPT = """
from __future__ import annotations
from dataclasses import dataclass, field
import numpy as np
from parsearch import Board, HashableArray, compiled, search

@compiled
@dataclass
class Coins(Board):
    rows: np.ndarray = field(default_factory=lambda: np.array([[3, 1, 4], [1, 5, 2]]))
    taken: HashableArray = field(default_factory=lambda: HashableArray(2))
    lead: int = 0
    turn: int = 0

    def legal_moves(self):
        return range(2)

    def play(self, move):
        self.lead = -self.lead - self.rows[move, self.taken[move]]
        self.taken[move] = (self.taken[move] + 1) % 3
        self.turn = not self.turn

    def outcome(self):
        return None

    def evaluate(self):
        return self.lead + sum(self.taken)

fast, slow = (search(Coins(), depth=7, seed=1, workers=1, compile=flag) for flag in (True, False))
assert (fast.compiled, fast.table, fast.score, fast.move) == (True, True, slow.score, slow.move)
"""

STOPS = """
import parsearch
from tests.check.sound_games import Nim

@parsearch.compiled
class Stops(Nim):
    def evaluate(self):
        return (self.stones + 2**60) / 2**60
"""

GAME = """
from parsearch import Board, compiled
import edited_helpers

BONUS = {constant}

@compiled
class Edited(Board):
    def __init__(self):
        self.turn = 0

    def legal_moves(self):
        yield 0

    def play(self, move):
        pass

    def outcome(self):
        return None

    def evaluate(self):
        return {method} + BONUS + edited_helpers.worth()
"""


@pytest.mark.slow
def test_a_dataclass_with_numpy_cells_typed_at_a_prompt():
    subprocess.run([sys.executable, "-c", TYPED_AT_A_PROMPT], check=True)


def test_an_edit_never_runs_stale_code(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def written(method=1, constant=10, helper=100, table=1000):
        helpers = f"TABLE = [[{table}]]\ndef worth():\n    return {helper} + TABLE[0][0]\n"
        (tmp_path / "edited_helpers.py").write_text(helpers)
        (tmp_path / "edited_rules.py").write_text(GAME.format(method=method, constant=constant))
        for name in ("edited_helpers", "edited_rules"):
            monkeypatch.delitem(sys.modules, name, raising=False)
        importlib.invalidate_caches()
        return importlib.import_module("edited_rules").Edited

    # Programs are kept under the fingerprint, so two real compiles and five digests cover every edit.
    edits = ({}, {"method": 2}, {"constant": 20}, {"helper": 200}, {"table": 2000})
    digests = [fingerprint(written(**edit)).digest for edit in edits]
    assert len(set(digests)) == len(edits)
    game = written()
    assert fingerprint(game).digest == digests[0]
    assert search(game(), depth=1, workers=1).score == 1111
    sys.modules["edited_helpers"].TABLE[0][0] = 3000
    assert search(game(), depth=1, workers=1).score == 3111


def test_a_score_that_is_no_number_is_blamed_on_its_method():
    @compiled
    class Halves(Nim):
        stones: int

        def evaluate(self):
            return self.stones, 2

    with pytest.raises(GameError, match=r"Halves.evaluate\(\) returned \(\d+, 2\); it must return a number"):
        search(Halves(), depth=1, workers=1)


def test_a_stop_names_todays_line_though_the_program_is_from_before_the_code_moved():
    for gap in (0, 7):
        names = {}
        exec(compile("\n" * gap + STOPS, f"stops_{gap}.py", "exec"), names)
        with pytest.raises(
            GameError, match=rf"stops_{gap}.py, line {8 + gap}: Stops.evaluate\(\): an int beyond"
        ):
            search(names["Stops"](), depth=1, workers=1)
