"""Solves go on from a book, and searches and players use its proofs."""

import asyncio
import contextlib
import sqlite3
import time

import pytest

from parsearch import AlphaBetaMemoryPlayer, Engine, search, solve
from parsearch.book.proof import Proof
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.games.connect4 import Connect4
from parsearch.positions.loading import load_board
from parsearch.search.query import Method
from tests.book.races import RACE, WITH_TABLE, class_from, solved
from tests.parallel.processes import TIMEOUT_SECONDS, start

UNDO = """
    def undo(self, move):
        self.total -= move
        self.turn = 1 - self.turn
"""


def in_stages(board, book, nodes, workers=1, **options):
    """The results of runs that each have a new engine and so many nodes, until one has the answer."""
    request = Request(solve=True, seed=0, nodes=nodes, method=Method(cheap_nodes=nodes // 200))
    for _ in range(30):
        with contextlib.closing(Dispatcher(workers, 8, book=book, **options)) as dispatcher:
            yield (result := dispatcher.start(board, request).result())
        if result.bounds is None:
            return
    pytest.fail("the runs get no further")


@pytest.mark.parametrize(
    ("game", "position", "workers"),
    [
        ("connect4", "2416615552", 1),
        ("connect4", "2416615552", 2),
        ("othello", "O--OOOOX-OOOOOOXOOXXOOOXOOXOOOXXOOOOOOXX---OOOOX----O--X-------- X a2 b1 c1", 1),
    ],
)
def test_a_solve_goes_on_where_it_was(tmp_path, game, position, workers):
    board = load_board(game, [], position)
    whole = solve(board, workers=1, table_mb=8, seed=0)
    stages = list(in_stages(board, tmp_path / "book", whole.nodes // 2, workers))
    assert (stages[-1].score, stages[-1].move) == (whole.score, whole.move)
    assert 2 <= len(stages) <= 8
    assert solved(board, tmp_path / "book").nodes == 0


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("more", ["", UNDO], ids=["copied", "undone"])
@pytest.mark.slow
def test_so_does_a_plain_game_without_a_table(tmp_path, more, workers):
    board = class_from(RACE + more, ("    def evaluate(", "    def unused("))(goal=22)
    whole = solve(board, workers=1, seed=0)
    stages = list(in_stages(board, tmp_path / "book", max(400, whole.nodes // 4), workers))
    assert (stages[-1].plies, stages[-1].move) == (whole.plies, whole.move)
    assert len(stages) > 1


def rows_in(book):
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(book)) as database:
        return database.execute("SELECT count(*) FROM proofs").fetchone()[0]
    return 0


def test_a_move_that_was_only_under_way_is_not_kept_as_the_best(tmp_path):
    """Where every move failed, the last one tried is the worst."""
    board, book = load_board("connect4", [], "2416615552"), tmp_path / "book"
    request = Request(solve=True, seed=0, method=Method(cheap_nodes=200))
    with contextlib.closing(Dispatcher(1, 8, book=book)) as dispatcher:
        dispatcher.start(board, request).result()
    with contextlib.closing(sqlite3.connect(book)) as database:
        assert {*database.execute("SELECT move FROM proofs WHERE lowest = '-inf' AND work > 11")} == {(0,)}
    best, under_way = Proof(lowest=1, move=5), Proof(move=-7)
    assert (best.joined(under_way).move, under_way.joined(best).move) == (5, 5)


@pytest.mark.slow
def test_a_killed_solve_has_kept_its_work(tmp_path):
    book, board = tmp_path / "book", load_board("connect4", [], "751321")
    whole = solve(board, workers=1, seed=0)
    program = start(f"""
        from parsearch import solve
        from parsearch.positions.loading import load_board
        solve(load_board("connect4", [], "751321"), workers=2, seed=0, book={str(book)!r})
    """)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while rows_in(book) < 40:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    program.kill()
    program.communicate()
    rest = solve(board, workers=1, seed=0, book=book)
    assert (rest.score, rest.move) == (2, whole.move)
    assert rest.nodes < whole.nodes


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """It has the position after 32164625, and the line of its proof."""
    path = tmp_path_factory.mktemp("books") / "connect4.book"
    solved(load_board("connect4", [], "32164625"), path)
    return path


def test_a_timed_search_answers_from_the_book(book):
    board = load_board("connect4", [], "32164625")
    result = search(board, time=60, workers=1, book=book)
    assert (result.outcome, result.score, result.nodes, len(result.pv)) == ("win", 11, 0, result.plies)


def test_a_search_above_the_book_finds_its_proofs(book):
    board = load_board("connect4", [], "3216462")
    without, with_book = (search(board, nodes=3000, multipv=7, workers=1, book=x) for x in (None, book))
    assert [line.outcome for line in without.lines if line.move == 4] == [None]
    assert [(line.outcome, line.score) for line in with_book.lines if line.move == 4] == [("loss", -11)]


def test_a_search_to_a_depth_keeps_its_promise(book):
    board = load_board("connect4", [], "32164625")
    without, with_book = (search(board, depth=4, seed=0, workers=1, book=x) for x in (None, book))
    assert (with_book.score, with_book.move, with_book.outcome) == (without.score, without.move, None)


def test_even_a_shallow_player_is_perfect_within_the_book(tmp_path):
    board, book = class_from(RACE + WITH_TABLE)(), tmp_path / "book"
    best = solved(board, book)
    with AlphaBetaMemoryPlayer(depth=1, book=book) as player:
        assert asyncio.run(player.choose_move_async(board)) == best.move
        for plies in range(best.plies, 0, -1):
            move = player.choose_move(board)
            assert player.last_result.plies == plies
            board.play(move)
    assert board.outcome() == -1


@pytest.mark.slow
def test_all_moves_and_weak_solves_are_kept_too(tmp_path):
    board = Connect4(4, 4)
    for options in ({"weak": True}, {"all_moves": True}):
        first, again = (solved(board, tmp_path / "book", **options) for _ in range(2))
        assert [(x.move, x.score) for x in again.lines] == [(x.move, x.score) for x in first.lines]
        assert again.nodes == 0 < first.nodes


def test_an_engine_refuses_a_second_game_and_goes_on(tmp_path):
    with Engine(1, 8, book=tmp_path / "book") as engine:
        engine.solve(Connect4(4, 4))
        with pytest.raises(ValueError, match="is for Connect4"):
            engine.search(load_board("tictactoe", [], ""), depth=2)
        assert engine.solve(Connect4(4, 4)).nodes == 0
