"""What a result says of single moves, and of the position when only some are solved."""

import contextlib
import math
import zlib

import pytest

from parsearch import Board
from parsearch.bench.lockstep import Lockstep
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.search.constants import SELECTIVE
from parsearch.search.entry import PROVING, mode_of
from parsearch.search.query import Method
from parsearch.search.sharing.claims import Claims
from parsearch.search.sharing.splitter import Splitter


class Tree(Board):
    """Each move gains a few points, or loses them."""

    scored = True
    hash_is_injective = True

    def __init__(self, path=1, plies=4):
        self.path, self.plies, self.lead, self.turn = path, plies, 0, 0

    def legal_moves(self):
        return range(4)

    def play(self, move):
        self.path, self.plies, self.turn = 4 * self.path + move, self.plies - 1, 1 - self.turn
        self.lead = zlib.crc32(b"%d" % self.path) % 9 - 4 - self.lead

    def outcome(self):
        return self.lead if self.plies == 0 else None

    def evaluate(self):
        return self.lead

    def __hash__(self):
        return 16 * self.path + self.plies


class DiceTree(Tree):
    def chances(self):
        return [(0, 1), (1, 3)] if self.plies == 2 else ()


def worth(board, move, depth=math.inf):
    """By unpruned minimax."""
    board = board.clone()
    board.play(move)
    if board.outcome() is not None or depth == 1:
        return -board.lead
    if events := list(board.chances()):
        return -sum(weight * worth(board, event, depth) for event, weight in events) / 4
    return -max(worth(board, each, depth - 1) for each in board.legal_moves())


@pytest.mark.parametrize("has_book", [False, True])
@pytest.mark.parametrize(
    ("game", "question"),
    [
        (Tree, {"depth": 3}),
        (Tree, {"depth": 2, "multipv": 2}),
        (Tree, {"solve": True}),
        (Tree, {"solve": True, "weak": True}),
        (DiceTree, {"depth": 1}),
        (DiceTree, {"solve": True}),
    ],
)
def test_the_move_played_gets_its_own_exact_line(tmp_path, game, question, has_book):
    with contextlib.closing(Dispatcher(1, 1, book=tmp_path / "book" if has_book else None)) as dispatcher:
        for number in range(40):  # a book answers the second round
            board, played = game(path=4 + number % 5), number % 4
            worths = [worth(board, move, question.get("depth", math.inf)) for move in range(4)]
            worths = [(x > 0) - (x < 0) for x in worths] if question.get("weak") else worths
            result = dispatcher.start(board, Request(played=str(played), seed=0, **question)).result()
            scores = {line.move: line.score for line in result.lines}
            assert result.score == pytest.approx(max(worths), abs=1e-6) and played in scores
            assert scores == pytest.approx({move: worths[move] for move in scores}, abs=1e-6)


class Trap(Tree):
    """Move 0 is tried first, and loses at once by 20."""

    def move_value(self, move):
        return -move

    def play(self, move):
        is_trap = (self.path, move) == (1, 0)
        super().play(move)
        if is_trap:
            self.plies, self.lead = 0, 20


@pytest.mark.parametrize("weak", [False, True])
def test_a_stopped_solve_of_all_moves_does_not_take_one_lost_move_for_the_position(weak):
    with contextlib.closing(Dispatcher(1, 1)) as dispatcher:
        request = Request(solve=True, all_moves=True, weak=weak, nodes=300)
        result = dispatcher.start(Trap(plies=14), request).result()
    assert [(line.move, line.outcome) for line in result.lines] == [(0, "loss")]
    assert (result.outcome, result.bounds) == (None, (None if weak else -20, None))


def test_a_claim_lost_to_another_host_during_a_lookahead_settles_nothing(monkeypatch):
    yields, adopt, seen = Splitter.yields_to_rival, Splitter.adopt, []

    def meet_a_rival(splitter, node):
        if node.ply == 0 or (node.parent().depth_mode, mode_of(node.depth_mode)) != (PROVING, SELECTIVE):
            return yields(splitter, node)
        Claims(splitter.claims.words, 99).make(node, 1)
        seen.append(yields(splitter, node))
        splitter.claims.make(node, 1)
        return seen[-1]

    def adopt_only_a_bound(splitter, node):
        value = adopt(splitter, node)
        assert splitter.is_settled(node)
        return value

    monkeypatch.setattr(Splitter, "yields_to_rival", meet_a_rival)
    monkeypatch.setattr(Splitter, "adopt", adopt_only_a_bound)
    for path in range(50, 120):  # about one tree in 15 gets there
        hosts, board = Lockstep(2, 1 << 22, shared_bytes=1 << 21, as_hosts=True), Tree(path, 8)
        answer = hosts.answer(board, Request(solve=True, seed=0, method=Method(cheap_nodes=30)))
        if any(seen):
            assert answer.lines[0].score == max(worth(board, move) for move in range(4))
            return
    pytest.fail("no claim was lost")
