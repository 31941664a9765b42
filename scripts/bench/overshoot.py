"""How late a warm engine returns from a time limit."""

from __future__ import annotations

import argparse
import random
import statistics
import time

import psutil

from parsearch import Engine
from parsearch.games.connect4 import Connect4


def random_board(chance: random.Random) -> Connect4:
    board = Connect4()
    for _ in range(4):
        board.play(chance.choice(list(board.legal_moves())))
    return board


def overshoots(workers: int, compile: bool, stop_one: bool, searches: int, seconds: float) -> list[float]:
    """In milliseconds, sorted, as the caller sees them."""
    chance, late = random.Random(0), []
    with Engine(workers, compile=compile) as engine:
        engine.search(Connect4(), nodes=1000)  # every worker takes a share, so all have loaded the game
        stopped: psutil.Process | None = None
        for _ in range(searches):
            if stop_one and (stopped is None or not stopped.is_running()):  # the engine replaces it
                stopped = max(psutil.Process().children(), key=lambda worker: worker.create_time())
                stopped.suspend()
            board, began = random_board(chance), time.perf_counter()
            engine.search(board, time=seconds)
            late.append(1000 * max(0.0, time.perf_counter() - began - seconds))
    return sorted(late)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--searches", type=int, default=300, help="for each row")
    parser.add_argument("--time", type=float, default=0.05, help="the limit of each search, in seconds")
    options = parser.parse_args()
    kinds = {"plain": False, "compiled": True}

    print("| Game | Workers | Median overshoot (ms) | 99th percentile (ms) | Worst (ms) |")
    print("| --- | --- | --- | --- | --- |")
    for kind, compile in kinds.items():
        for name, workers, stop_one in (("1", 1, False), ("2", 2, False), ("2, one stopped", 2, True)):
            late = overshoots(workers, compile, stop_one, options.searches, options.time)
            figures = statistics.median(late), late[(99 * len(late) - 1) // 100], late[-1]
            print(f"| {kind} | {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
