"""Connect Four: one worker beside BitBully (C++, no opening book), and a file on two workers.

python scripts/bench/connect4.py begin-medium.txt

The file has a position's moves and its score on a line. Every position meets an empty table on both sides,
except in the last row, which is about a whole file. Start-up and compiling are left out.
"""

import argparse
import statistics
import time
from pathlib import Path

from parsearch.bench.scaling import warm_engine
from parsearch.engine.request import Request
from parsearch.games.connect4 import Connect4

SOLVE = Request(solve=True, seed=0)


def read(path, count):
    return [(moves, int(score)) for moves, score in map(str.split, path.read_text().splitlines()[:count])]


def board_at(moves):
    board = Connect4()
    board.read_position(moves)
    return board


def time_parsearch(positions, workers):
    boards = [(score, board_at(moves)) for moves, score in positions]
    with warm_engine(Connect4(), workers) as engine:
        start = time.perf_counter()
        for score, analysis in engine.start_each(boards, SOLVE):
            assert analysis.result().score == score
        return time.perf_counter() - start


def bitbully_timer():
    from bitbully import bitbully_core

    solver = bitbully_core.BitBullyCore()

    def time_bitbully(positions):
        ((moves, score),) = positions
        board = bitbully_core.BoardCore()
        board.setBoard([int(column) - 1 for column in moves])
        solver.resetTranspositionTable()
        start = time.perf_counter()
        assert solver.mtdf(board, 0) == score
        return time.perf_counter() - start

    return time_bitbully


def compare(name, batches, slow, fast):
    pairs = [(slow(batch), fast(batch)) for batch in batches]
    slow_total, fast_total = map(sum, zip(*pairs, strict=True))
    median = statistics.median(first / second for first, second in pairs)
    print(
        f"| {name} | {slow_total:.2f} | {fast_total:.2f} | {slow_total / fast_total:.2f} | {median:.2f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("medium", type=Path)
    parser.add_argument("--only", choices=["peer", "file"], action="append")
    arguments = parser.parse_args()
    wanted = arguments.only or ["peer", "file"]
    medium = read(arguments.medium, 100)

    def one(batch):
        return time_parsearch(batch, 1)

    def two(batch):
        return time_parsearch(batch, 2)

    print("| Comparison | First, s | Second, s | Ratio of totals | Median ratio |\n|" + " --- |" * 5)
    if "peer" in wanted:
        compare("BitBully, one worker: 100 medium positions", [[p] for p in medium], bitbully_timer(), one)
    if "file" in wanted:
        compare("One worker, two: a file of 100 medium positions, 5 runs", [medium] * 5, one, two)


if __name__ == "__main__":
    main()
