"""An edit to a module reaches the next search, through the cache on disk and through running workers."""

import copy
import importlib
import os
import subprocess
import sys

import pytest

from parsearch import Engine, search
from tests.parallel.walks import Walk, minimax

SCRIPT = """
import parsearch, weights

@parsearch.compiled
class Game(parsearch.Board):
    W = weights
    plies: int
    turn: int

    def __init__(self):
        self.plies = self.turn = 0

    def legal_moves(self):
        return range(2)

    def play(self, move):
        self.plies += 1
        self.turn ^= 1

    def outcome(self):
        return None

    def evaluate(self):
        return self.W.BONUS

if __name__ == "__main__":
    print(parsearch.search(Game(), depth=2, workers=1).score)
"""


@pytest.mark.slow
def test_a_later_run_uses_the_cache_only_until_the_module_is_edited(tmp_path):
    (tmp_path / "game.py").write_text(SCRIPT)
    cache = tmp_path / "cache"

    def score_and_programs(bonus, hash_seed):
        (tmp_path / "weights.py").write_text(
            f"BONUS = {bonus}\nNAMES = {{'pawn', 'rook', 'king', 'queen'}}\n"
        )
        environment = os.environ | {"PARSEARCH_CACHE_DIR": str(cache), "PYTHONHASHSEED": hash_seed}
        output = subprocess.check_output([sys.executable, "-B", tmp_path / "game.py"], env=environment)
        return int(output), len(list(cache.iterdir()))

    assert score_and_programs(10, "1") == (10, 1)
    assert score_and_programs(10, "2") == (10, 1)
    assert score_and_programs(20, "1")[0] == 20


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("holder", ["class", "board"])
def test_running_workers_see_an_assignment_to_a_module(workers, holder, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "weights.py").write_text("BONUS = 10\n")
    namespace = {"__name__": "notebook"}
    exec(SCRIPT, namespace)
    try:
        board = namespace["Game"]()
        if holder == "board":
            board.W = board.W
            del type(board).W
            type(board).clone = lambda self: copy.copy(self)  # deepcopy refuses a module
        with Engine(workers, table_mb=1, compile=False) as engine:
            for bonus in (10, 20):
                namespace["weights"].BONUS = bonus
                assert engine.search(board, depth=4).score == bonus
    finally:
        del sys.modules["weights"]


class Importing(Walk):
    def __init__(self, piece):
        super().__init__()
        self.piece = piece

    def evaluate(self):
        from late_pieces import Piece

        return 7 if isinstance(self.piece, Piece) else 0


def test_a_class_that_a_method_imports_is_the_boards_own_in_a_worker(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "late_pieces.py").write_text("class Piece: pass\n")
    try:
        board = Importing(importlib.import_module("late_pieces").Piece())
        assert search(board, depth=2, workers=2).score == minimax(board, 2) != 0
    finally:
        del sys.modules["late_pieces"]
