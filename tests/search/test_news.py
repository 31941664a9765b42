"""What one worker proves reaches the others' own tables, in every kind of game, and changes no answer."""

import contextlib

import numpy as np
import pytest

from parsearch import Board, compiled
from parsearch.backends.plain import keys
from parsearch.bench.accounts import accounts_of, control_blocks
from parsearch.bench.lockstep import Lockstep
from parsearch.bench.scaling import call_the_roll
from parsearch.engine.analysis import job_of, product_of
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.games.chess import Chess
from parsearch.games.connect4 import Connect4
from parsearch.games.einstein import EinStein
from parsearch.search.query import Method
from parsearch.search.sharing.stream import Stream
from tests.search.tasks import digest_in_worker


class Stone:
    """The two look alike, and only their identity tells them apart."""


STONES = Stone(), Stone()


class Row(Board):
    """Players fill a row with their stones. Its hash is poor, so that only equality tells positions apart."""

    def __init__(self):
        self.cells, self.turn = [None] * 9, 0

    def legal_moves(self):
        return [place for place, cell in enumerate(self.cells) if cell is None]

    def play(self, move):
        self.cells[move], self.turn = STONES[self.turn], 1 - self.turn

    def outcome(self):
        return None

    def evaluate(self):
        own = sum(3**place for place, cell in enumerate(self.cells) if cell is STONES[self.turn])
        return (own * 7919 + self.cells.count(None)) % 1009 / 7


class OwnEquality(Row):
    def clone(self):
        twin = OwnEquality()
        twin.cells, twin.turn = self.cells.copy(), self.turn
        return twin

    def __eq__(self, other):
        return self.cells == other.cells

    def __hash__(self):
        return sum(1 << place for place, cell in enumerate(self.cells) if cell)


@compiled
class DerivedEquality(Row):
    pass


class NumPyHash(Row):
    """The first cell is in the top bit, which doubling the hash in its own type would lose."""

    hash_is_injective = True

    def __hash__(self):
        cells = [0 if cell is None else 1 + STONES.index(cell) for cell in self.cells]
        return np.uint64(sum(cell << 62 - 2 * place for place, cell in enumerate(cells)))


CASES = {
    "an injective hash": (Connect4, 12, True),
    "repetition": (Chess, 5, True),
    "dice": (EinStein, 5, True),
    "wide scores": (DerivedEquality, 7, True),
    "plain, with derived equality": (DerivedEquality, 6, False),
    "plain, with its own equality": (OwnEquality, 7, False),
}


@pytest.mark.parametrize("case", CASES)
def test_news_spares_nodes_and_changes_no_answer(case, monkeypatch):
    game, depth, compile = CASES[case]

    def answer(workers):
        return Lockstep(workers, workers << 22, compile=compile).answer(game(), Request(depth=depth, seed=0))

    alone, team = answer(1), answer(2)
    monkeypatch.setattr(Stream, "begin", lambda *_: None)  # so that nothing is large enough to be sent
    deaf = answer(2)
    assert (team.lines[0].move, team.lines[0].score) == (alone.lines[0].move, alone.lines[0].score)
    assert team.accounts.news > deaf.accounts.news == 0 and team.nodes < deaf.nodes


def test_a_plain_games_injective_hash_is_sent_whole():
    """Its split nodes are shared by position, so in a small search there is little left to spare."""
    request = Request(depth=6, seed=0)
    alone, team = (Lockstep(n, size).answer(NumPyHash(), request) for n, size in ((1, 0), (2, 1 << 22)))
    assert (team.lines[0].move, team.lines[0].score) == (alone.lines[0].move, alone.lines[0].score)
    assert team.accounts.news > 0


@pytest.mark.parametrize("game", [OwnEquality, DerivedEquality])
def test_processes_tell_look_alike_pieces_apart(game):
    request = Request(depth=7, seed=0, method=Method(split_nodes=0))
    with contextlib.closing(Dispatcher(2, 16, compile=False)) as dispatcher:
        call_the_roll(dispatcher, game())
        result = (analysis := dispatcher.start(game(), request)).result()
        assert accounts_of(control_blocks(dispatcher), job_of(analysis).number).news > 0
    alone = Lockstep(1, 0, compile=False).answer(game(), request).lines[0]
    assert (result.move, result.score) == (alone.move, alone.score)


def test_what_only_one_process_can_name_has_another_digest_in_the_next(monkeypatch):
    def digest(process, shared):
        monkeypatch.setattr(keys, "_THIS_PROCESS", process)
        board = DerivedEquality()
        board.play(3)
        return keys.FormKeys(DerivedEquality, shared).of_position(board)

    shared = {id(part): f"class {place}" for place, part in enumerate([Stone, *STONES])}
    assert digest("first", shared) == digest("second", shared)
    assert digest("first", {}) != digest("second", {})


def test_two_processes_give_a_board_with_the_classs_pieces_one_digest():
    boards = [OwnEquality() for _ in STONES]
    for board, stone in zip(boards, STONES, strict=True):
        board.cells[3] = stone

    def digests():
        with contextlib.closing(Dispatcher(2, 1)) as dispatcher:
            return [product_of(dispatcher.start(board, Request(task=digest_in_worker))) for board in boards]

    first, second = digests(), digests()
    assert first == second and first[0] != first[1]
