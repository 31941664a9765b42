"""Two workers against one in several games, and simulated larger pools.

python scripts/bench/scaling.py [--only NAME] [--positions 5] [--simulate 2,8,16]

Positions come from seeded self-play. A search's depth is the first that takes one worker `--seconds`.
Every run has a new engine; start-up and compiling are left out. Figures are medians over the positions.
"""

import argparse
import random
import statistics

from parsearch import Engine
from parsearch.bench.scaling import run_once, unrelated_speed, warm_engine
from parsearch.bench.simulation import simulate
from parsearch.board.chance import is_chance_next, random_option
from parsearch.engine.request import Request
from parsearch.games.chess import Chess
from parsearch.games.einstein import EinStein
from parsearch.games.kalah import Kalah
from parsearch.games.othello import Othello
from parsearch.parallel.sizing import DEFAULT_TABLE_MB

RANDOM_PLIES = 6

WORKLOADS = {  # the game, the plies played for each position in turn, whether to solve, whether to compile
    "endgame": (Othello, (40, 39, 38), True, True),
    "othello": (Othello, (16, 22), False, True),
    "chess": (Chess, (16, 22), False, True),
    "kalah": (Kalah, (2, 3), False, True),
    "einstein": (EinStein, (6, 8), False, True),
    "plain": (Othello, (16, 22), False, False),
}


def self_play(game, plies, seed):
    """A few random moves, then shallow searches, so that the position is like one from a game."""
    chance, board = random.Random(seed), game()
    with Engine(workers=1) as engine:
        for ply in range(plies):
            if board.outcome() is not None:
                return self_play(game, plies, seed + 1000)
            if is_chance_next(board):
                board.play(random_option(board, chance))
            elif ply < RANDOM_PLIES:
                board.play(chance.choice(list(board.legal_moves())))
            else:
                board.play(engine.search(board, depth=4, seed=seed).move)
    return board


def first_depth_over(board, seconds, compile):
    with (
        warm_engine(board, 1, compile=compile) as engine,
        engine.start(board, Request(seed=0), eager=True) as run,
    ):
        for result in run:
            if result.seconds >= seconds:
                break
        return result.depth


def measure(name, seed, arguments):
    game, plies, solve, compile = WORKLOADS[name]
    board = self_play(game, plies[seed % len(plies)], seed)
    depth = None if solve else first_depth_over(board, arguments.seconds, compile)
    request = Request(solve=solve, depth=depth, seed=0)
    one, two = (run_once(board, request, workers, compile=compile) for workers in (1, 2))
    assert (one.line.move, one.line.score) == (two.line.move, two.line.score)
    speed = unrelated_speed(board, request, 2, compile=compile)
    figures = [one.seconds, one.seconds / two.seconds, speed * one.seconds / one.nodes, two.nodes / one.nodes]
    for workers in arguments.simulate:
        found = simulate(board, request, workers, workers * DEFAULT_TABLE_MB << 20, compile=compile)
        assert (found.line.move, found.line.score) == (one.line.move, one.line.score)
        figures.append(one.seconds / found.seconds(2 / speed))
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=WORKLOADS, action="append")
    parser.add_argument("--positions", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=2.0)
    parser.add_argument("--simulate", type=lambda text: [int(word) for word in text.split(",")], default=[])
    arguments = parser.parse_args()
    header = ["Workload", "One worker, s", "Speed-up on two", "Ceiling", "Nodes, two over one"]
    header += [f"{workers}, simulated" for workers in arguments.simulate]
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for name in arguments.only or WORKLOADS:
        runs = [measure(name, seed, arguments) for seed in range(arguments.positions)]
        medians = (f"{statistics.median(column):.2f}" for column in zip(*runs, strict=True))
        print(f"| {name} | {' | '.join(medians)} |", flush=True)


if __name__ == "__main__":
    main()
