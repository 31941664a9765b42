"""`parsearch uci` as a process, driven by python-chess's engine client."""

import subprocess
import sys
import time

import chess
import chess.engine
import pytest
from chess.engine import Limit, Mate

COMMAND = [sys.executable, "-m", "parsearch", "uci"]
MATE_IN_3 = "r1bqk1nr/ppp4p/2n5/3pp1p1/P2P4/B1P1P1P1/2P2P1P/R2QKBR1 w Qkq - 0 12"


@pytest.fixture
def client():
    with chess.engine.SimpleEngine.popen_uci(COMMAND, timeout=200) as client:
        yield client
        client.quit()
        assert client.returncode.result(timeout=60) == 0


@pytest.mark.parametrize(
    ("fen", "depths", "threads", "ponder"),
    [
        (chess.STARTING_FEN, (2, 4), 1, False),  # the depths keep a long game short
        (chess.STARTING_FEN, (4, 2), 2, True),
        ("8/8/8/8/8/2k5/8/KQ5R w - - 0 1", (None, None), 1, True),
    ],
)
@pytest.mark.slow
def test_a_whole_game_on_the_clock(client, fen, depths, threads, ponder):
    client.configure(
        {"Threads": threads, "Hash": 16, "Move Overhead": 100, "SyzygyPath": "x", "UCI_ShowWDL": True}
    )
    client.ping()
    board, clocks, increment = chess.Board(fen), {chess.WHITE: 20.0, chess.BLACK: 20.0}, 0.5
    while not board.is_game_over():
        limit = Limit(
            white_clock=clocks[chess.WHITE],
            black_clock=clocks[chess.BLACK],
            white_inc=increment,
            black_inc=increment,
            depth=depths[board.turn],
        )
        start = time.perf_counter()
        move = client.play(board, limit, ponder=ponder).move
        clocks[board.turn] -= time.perf_counter() - start
        assert clocks[board.turn] > 0
        assert move in board.legal_moves
        clocks[board.turn] += increment
        board.push(move)


def test_each_kind_of_limit(client):
    assert {"Threads", "Hash", "MultiPV", "Ponder"} <= set(client.options)
    board = chess.Board()
    assert client.analyse(board, Limit(depth=3))["depth"] == 3
    assert client.analyse(board, Limit(nodes=5000))["nodes"] <= 5000
    assert client.play(board, Limit(time=0.05)).move in board.legal_moves
    assert client.play(board, Limit(white_clock=0.1, remaining_moves=1)).move in board.legal_moves

    board = chess.Board(MATE_IN_3)
    info = client.analyse(board, Limit(mate=3))
    assert info["score"].relative == Mate(3)
    board.push(info["pv"][0])
    assert client.analyse(board, Limit(depth=5))["score"].relative == Mate(-2)


def test_several_lines_and_chosen_moves(client):
    board = chess.Board()
    lines = client.analyse(board, Limit(depth=4), multipv=3)
    scores = [line["score"].relative for line in lines]
    assert len({line["pv"][0] for line in lines}) == 3
    assert scores == sorted(scores, reverse=True)

    poor = [chess.Move.from_uci(name) for name in ("f2f3", "g1h3")]
    assert client.play(board, Limit(depth=4), root_moves=poor).move in poor


def test_the_end_of_the_input_lets_a_search_finish():
    done = subprocess.run(COMMAND, input=b"\xef\xbb\xbfposition startpos\r\ngo depth 5", capture_output=True)
    *_, info, answer = done.stdout.decode().splitlines()
    assert (done.returncode, done.stderr) == (0, b"")
    assert info.startswith("info depth 5 ")
    assert answer.startswith("bestmove ")
