"""One worker's search is the same on every run, so these counts show any change in what it does.

A change that only rearranges code must leave them alone. One that is meant to change the search updates them.
"""

import pytest

from parsearch import Engine
from parsearch.positions.loading import installed_games, load_board

MIDDLEGAME = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
ROOK_ENDING = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"
MATE_IN_3 = "r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1"
OTHELLO_ENDING = "-OOOOO----OOOX--XOOOXXX-XOOXOXX-XOXOOXX-XXOXXOX--XXXOO---XXXOO-- X"
KINGS = "B:WK18,K27,30:BK1,K7,12"

SOLVE, WEAK, ALL_MOVES = {}, {"weak": True}, {"all_moves": True}

# The game with its options, the position, the question, whether it is compiled, and the nodes.
COUNTS = [
    ("tictactoe", "", {"depth": 9}, True, 1_571),
    ("tictactoe", "", ALL_MOVES, True, 453),
    ("tictactoe", "", SOLVE, False, 264),
    ("mnk m=7 n=7 k=5", "", {"depth": 5}, True, 13_895),
    ("mnk m=4 n=4 k=4", "", SOLVE, True, 38),
    ("mnk m=4 n=4 k=3", "", {"depth": 4}, False, 428),
    ("connect4", "", {"depth": 12, "multipv": 2}, True, 150_899),
    ("connect4", "32164625", SOLVE, True, 13_199),
    ("connect4", "32164625", WEAK, True, 5_231),
    ("connect4", "44", {"nodes": 200_000}, True, 104_467),
    ("connect4", "44", {"depth": 6}, False, 1_319),
    ("connect4 width=4 height=4", "", SOLVE, False, 4_286),
    ("othello", "", {"depth": 9}, True, 4_069),
    ("othello", OTHELLO_ENDING, SOLVE, True, 33_497),
    ("othello", "f5d6", {"nodes": 200_000}, True, 121_241),
    ("othello", "", {"depth": 5}, False, 182),
    ("kalah", "", {"depth": 13}, True, 96_094),
    ("kalah holes=4 seeds=3", "", SOLVE, True, 5_609),
    ("kalah", "", {"nodes": 5_000}, False, 2_574),
    ("draughts", "", {"depth": 11}, True, 88_071),
    ("draughts", KINGS, {"depth": 9}, True, 41_019),
    ("draughts", KINGS, {"nodes": 200_000}, True, 76_964),
    ("draughts", KINGS, {"depth": 5}, False, 895),
    ("chess", "", {"depth": 7}, True, 213_546),
    ("chess", MIDDLEGAME, {"depth": 6}, True, 331_422),
    ("chess", ROOK_ENDING, {"depth": 8}, True, 83_032),
    ("chess", ROOK_ENDING, {"nodes": 200_000}, True, 126_671),
    ("chess", MATE_IN_3, SOLVE, True, 7245),
    ("chess", ROOK_ENDING, {"depth": 4}, False, 1_014),
    ("einstein", "3", {"depth": 5}, True, 101_558),
    ("einstein", "", {"depth": 2}, False, 412),
    (
        "ur",
        "",
        {"depth": 4},
        True,
        2_267,
    ),  # deeper, it matters whether an earlier search has unpacked its cells
]


def count(game, position, question, compile):
    """The nodes; under a limit on those, which searches as a timed search does, the evaluations."""
    name, *options = game.split()
    board = load_board(name, options, position)
    with Engine(workers=1, table_mb=16, compile=compile) as engine:
        ask = engine.search if question.keys() & {"depth", "nodes"} else engine.solve
        result = ask(board, seed=0, **question)
    return result.evaluations if "nodes" in question else result.nodes


@pytest.mark.parametrize(("game", "position", "question", "compile", "pinned"), COUNTS)
def test_one_worker_does_the_pinned_work(game, position, question, compile, pinned):
    assert count(game, position, question, compile) == pinned


def test_every_bundled_game_is_pinned():
    bundled = {name for name, point in installed_games().items() if point.value.startswith("parsearch.")}
    assert {row[0].split()[0] for row in COUNTS} == bundled
