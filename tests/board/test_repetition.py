"""The history that a board keeps outside a search, in long games."""

import copy
import gc
import io
import pickle
import sys
import tracemalloc

import pytest

from parsearch import Board, Repetition, search
from parsearch.board.repetition import repeatable_history
from parsearch.cli.app import run
from parsearch.games.chess import Chess
from parsearch.uci.session import Session

GAME = f"{__file__}:Walk"


class Walk(Board):
    """Only the last few positions can come back."""

    repetition = Repetition()

    def __init__(self, plies=0):
        self.turn, self.place, self.plies = 0, 0, plies

    def legal_moves(self):
        return [1]

    def play(self, move):
        self.turn, self.place = 1 - self.turn, self.place + move

    def undo(self, move):
        self.turn, self.place = 1 - self.turn, self.place - move

    def outcome(self):
        return 1 if 0 < self.plies <= self.place else None

    def reversible_plies(self):
        return 3

    def clone(self):
        return copy.copy(self)

    def __eq__(self, other):
        return self.place == other.place

    def __hash__(self):
        return self.place


def walked(plies):
    board = Walk()
    board.read_position("1 " * plies)
    return board


def places(board):
    return [earlier.place for earlier in repeatable_history(board)]


def keep_every_position(plies):
    boards = [Walk()]
    for _ in range(plies):
        boards.append(boards[-1].clone())
        boards[-1].play(1)


def uci(plies):
    moves, sink = " g1f3 g8f6 f3g1 f6g8" * (plies // 4), io.BytesIO()
    script = io.BytesIO(f"position startpos moves{moves}\n".encode())
    Session(Chess, script, sink, threads=1, hash_mb=0).run()
    assert sink.getvalue() == b""


def file(plies):
    with open("in.txt", "w") as positions:
        print("1" * plies, file=positions)
    assert run(["search", GAME, "--file", "in.txt", "--depth", "1", "--workers", "1", "--table-mb", "0"]) == 0


def play(plies):
    sys.stdin = io.StringIO("1\n" * plies)
    assert run(["play", GAME, f"--set=plies={plies}", "--depth=1", "--workers=1", "--table-mb=0"]) == 0


def match(plies):
    sides = ["-a", "player=random", "-b", "player=random"]
    assert run(["match", GAME, "--pairs", "1", "--max-plies", str(plies), *sides]) == 0


def peak_bytes(replay, plies):
    gc.collect()  # empties the free lists, whose reuse tracemalloc would not see
    tracemalloc.start()
    try:
        replay(plies)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("replay", [walked, keep_every_position, uci, file, play, match])
@pytest.mark.slow
def test_memory_grows_in_step_with_the_game(replay, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "stdin", sys.stdin)
    replay(8)  # imports
    assert peak_bytes(replay, 1200) < 5 * peak_bytes(replay, 300)


@pytest.fixture
def usual_recursion_limit():
    """An earlier test's long line may have raised it."""
    raised = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    yield 1000
    sys.setrecursionlimit(raised)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda board: pickle.loads(pickle.dumps(board))])
def test_a_long_history_is_copied_whole(duplicate, usual_recursion_limit):
    plies = 5 * usual_recursion_limit
    twin = duplicate(walked(plies))
    assert places(twin) == [plies - 3, plies - 2, plies - 1]
    for _ in range(plies - 2):
        twin.undo(1)
    assert places(twin) == [0, 1]


def test_a_long_history_reaches_the_workers(usual_recursion_limit):
    assert search(walked(5 * usual_recursion_limit), depth=2, workers=2, table_mb=1).move == 1


def test_copies_go_their_own_ways():
    board = walked(2)
    twin = board.clone()
    twin.undo(1)
    twin.play(5)
    twin.play(1)
    board.play(1)
    assert (places(board), places(twin)) == ([0, 1, 2], [0, 1, 6])
