"""A solve learns its order of moves. That saves nodes, and changes no answer."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from parsearch import Board, Engine, compiled, solve
from parsearch.bench.lockstep import Lockstep
from parsearch.book.open_book import Book
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.search.query import Method
from parsearch.search.solving.learned_order import LearnedOrder
from parsearch.search.solving.race import Race
from tests.search.grid_games import Dominoes

USUAL, UNLEARNED = Method(), Method(deepening=False)


def answer(board, method=USUAL, book=None, **options):
    with contextlib.closing(Dispatcher(1, book=book)) as dispatcher:
        return dispatcher.start(board, Request(solve=True, seed=0, method=method, **options)).result()


def after(*moves, game=Dominoes):
    board = game(6, 6)
    for move in moves:
        board.play(move)
    return board


def share_of_nodes(game):
    """Against a solve that learns nothing, though that counts no child which it only looks up."""
    learned, other = (answer(after(21, game=game), method, weak=True) for method in (USUAL, UNLEARNED))
    assert learned.outcome == other.outcome == "loss"
    return learned.nodes / other.nodes


@pytest.mark.slow
def test_it_saves_nodes():
    assert share_of_nodes(Dominoes) < 0.5


def test_an_easy_solve_learns_nothing(monkeypatch):
    monkeypatch.setattr(LearnedOrder, "turn_on", lambda _: pytest.fail("it learns"))
    assert answer(after(1, 41, 4, 43, 20, 22, 25, 54), weak=True).nodes > 100


@pytest.mark.parametrize("seed", range(3))
def test_the_score_and_the_move_are_those_of_a_plain_solve(seed):
    board = after(1, 41, 4, 43, 20, 22, 25)
    plain = solve(board, seed=seed, workers=1, compile=False)
    request = Request(solve=True, seed=seed, method=Method(cheap_nodes=20, split_nodes=10))
    for workers, table_bytes in ((1, 1 << 20), (1, 4096), (3, 1 << 20)):
        line = Lockstep(workers, table_bytes).answer(board, request).lines[0]
        assert (line.score, line.plies, line.move) == (plain.score, plain.plies, plain.move)
        assert len(line.pv) == line.plies


def test_each_worker_learns_from_the_others_lessons(monkeypatch):
    def lessons():
        team = Lockstep(2, 16 << 20)
        nodes = team.answer(Dominoes(6, 6), Request(solve=True, weak=True, seed=0)).nodes
        return sum(kernel.searcher.order.knowledge[0] for kernel in team._kernels) / nodes

    pooled, begin = lessons(), LearnedOrder.begin
    monkeypatch.setattr(LearnedOrder, "begin", lambda order, listeners: begin(order, 1 << 60))
    assert pooled > 1.7 * lessons()


def test_an_engine_keeps_the_order_until_it_forgets(monkeypatch):
    loads, load = [], LearnedOrder.load
    monkeypatch.setattr(LearnedOrder, "load", lambda *arguments: loads.append(load(*arguments)))
    with Engine(1) as engine:
        for first in (1, 2):
            engine.solve(after(first, 41), weak=True)
        assert len(loads) == 1
        engine.forget()
        engine.solve(after(1, 41), weak=True)
        assert len(loads) == 2


def learned_in(path):
    with contextlib.closing(Book(path)) as book:
        return book.learned()


def test_a_resumed_solve_starts_from_the_books_order(tmp_path, monkeypatch):
    book, method = tmp_path / "book", Method(cheap_nodes=1000)
    assert answer(Dominoes(6, 6), method, book, weak=True, nodes=200_000).bounds is not None
    kept, loaded, load = learned_in(book).knowledge, [], LearnedOrder.load
    monkeypatch.setattr(LearnedOrder, "load", lambda order, data: loaded.append(data) or load(order, data))
    assert answer(Dominoes(6, 6), method, book, weak=True).outcome == "win"
    assert loaded == [kept]


@pytest.mark.parametrize("damage", ["", "knowledge = substr(knowledge, 9)", "knowledge = 'x'", "inputs = 7"])
def test_a_stored_order_opens_and_a_damaged_one_is_passed_over(tmp_path, damage):
    book = shutil.copy(Path(__file__).parents[1] / "release" / "format-2" / "learned-order.book", tmp_path)
    with contextlib.closing(sqlite3.connect(book)) as database, database:
        database.execute(f"UPDATE learned SET {damage or 'inputs = inputs'}")
    assert (learned_in(book) is None) == bool(damage)
    assert answer(Dominoes(6, 6), book=book, weak=True).outcome == "win"


@compiled
class Misled(Dominoes):
    def move_value(self, move):
        return -move

    def evaluate(self):
        return -sum(1 for _ in self.legal_moves())


@pytest.mark.slow
def test_poor_guesses_of_the_games_own_give_way():
    assert share_of_nodes(Misled) < 0.5


@compiled
class Careless(Dominoes):
    def evaluate(self):
        """It takes the board for its own, as it may at a leaf."""
        mine = sum(1 for _ in self.legal_moves())
        self.turn ^= 1
        return mine - sum(1 for _ in self.legal_moves())


def test_a_child_that_evaluate_has_changed_is_not_searched():
    moves, eager = (1, 41, 4, 43, 20), Method(cheap_nodes=20)
    careless, careful = (answer(after(*moves, game=game), eager) for game in (Careless, Dominoes))
    assert (careless.score, careless.plies) == (careful.score, careful.plies)


@compiled
class Crowded(Board):
    """So many moves that three plies' children do not all find room. Most are alike, so each one counts."""

    scored = True

    def __init__(self, start):
        self.total, self.left, self.turn = start, 5, 0

    def legal_moves(self):
        return range(512)

    def play(self, move):
        self.total = (7 * self.total + move % 3) % 101
        self.left, self.turn = self.left - 1, 1 - self.turn

    def outcome(self):
        return None if self.left else self.total - 50


def test_children_that_a_long_line_has_pushed_out_are_played_again():
    def value(total, left):
        return max(-value((7 * total + step) % 101, left - 1) for step in range(3)) if left else total - 50

    for start in range(8):
        assert answer(Crowded(start), Method(cheap_nodes=20)).score == value(start, 5)


@pytest.mark.parametrize("is_learned_better", [False, True])
def test_a_race_gives_most_rounds_to_the_better_order_and_some_to_the_other(is_learned_better):
    race, rounds = Race(), []
    for _ in range(100):
        rounds.append(is_learned := race.is_learned_next())
        race.note_round(is_learned, 1000, [0, 1, 40 if is_learned == is_learned_better else 20, 500])
    assert 85 < rounds.count(is_learned_better) < 97
