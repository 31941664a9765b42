"""The adapters beside the searches that easyAI and OpenSpiel come with, on those libraries' own games."""

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil
import pyspiel
from easyAI import AI_Player, Negamax
from easyAI.games import ConnectFour
from easyAI.games.Reversi import Reversi
from open_spiel.python.algorithms.minimax import alpha_beta_search

from parsearch import Engine, ParallelPlayer, search
from parsearch.adapters import easyai, openspiel

Answer = TypeVar("Answer")


class Row(NamedTuple):
    task: str
    peer_seconds: float
    our_seconds: float
    start_seconds: float
    target: float
    agrees: bool


def cpu_seconds() -> float:
    """Of this process and its living workers."""
    workers = psutil.Process().children()
    return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)


def timed(options: argparse.Namespace, work: Callable[[], Answer]) -> tuple[float, Answer]:
    clock = cpu_seconds if options.cpu else time.perf_counter
    started = clock()
    answer = work()
    return clock() - started, answer


def easyai_row(options: argparse.Namespace, game: Any, depth: int, target: float) -> Row:
    """The first move, from a new player whose workers have loaded the game. The mean over several seeds.

    Start-up counts from the second run of a program on, when the machine code is in the cache.
    """

    def new_game(algorithm: Any) -> Any:
        return game([AI_Player(algorithm), AI_Player(algorithm)])

    search(easyai.as_board(new_game(None)), depth=1, workers=1)
    negamax = Negamax(depth)
    peer_seconds, seconds, starts, agrees = timed(options, new_game(negamax).get_move)[0], [], [], True
    for seed in range(options.seeds):
        with ParallelPlayer(depth=depth, workers=options.workers, seed=seed) as player:
            starts.append(timed(options, lambda: player.warm_up(easyai.as_board(new_game(player))))[0])
            seconds.append(timed(options, new_game(player).get_move)[0])
            # Negamax adds a thousandth for each ply that a finished game leaves unused.
            agrees &= math.isclose(player.last_result.score, negamax.alpha, rel_tol=0.001 * depth)
    task = f"easyAI {game.__name__}, depth {depth}"
    return Row(task, peer_seconds, statistics.mean(seconds), statistics.mean(starts), target, agrees)


def openspiel_row(options: argparse.Namespace) -> Row:
    """One position after another, on a new engine."""
    game, states, signs = pyspiel.load_game("connect_four"), [], []
    for line in options.positions.read_text().splitlines()[: options.lines]:
        columns, score = line.split()
        states.append(game.new_initial_state())
        for column in columns:
            states[-1].apply_action(int(column) - 1)
        signs.append((int(score) > 0) - (int(score) < 0))

    def by_peer() -> list[float]:
        return [alpha_beta_search(game, state, maximum_depth=42)[0] for state in states]

    peer_seconds, peer_values = timed(options, by_peer)

    def start() -> Engine:
        engine = Engine(workers=options.workers)
        engine.search(openspiel.as_board(game), depth=1)
        return engine

    start_seconds, engine = timed(options, start)
    with engine:
        our_seconds, our_values = timed(
            options, lambda: [engine.solve(openspiel.as_board(state), weak=True).score for state in states]
        )
    task = f"OpenSpiel connect_four, {len(states)} weak solves"
    return Row(task, peer_seconds, our_seconds, start_seconds, 3, our_values == peer_values == signs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path, nargs="?", help="Connect Four lines of `moves score`")
    parser.add_argument("--lines", type=int, help="use only the file's first lines")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3, help="runs of each easyAI search")
    parser.add_argument("--shallower", type=int, default=0, metavar="PLIES", help="for a quick run")
    parser.add_argument("--only", choices=["ConnectFour", "Reversi", "connect_four"])
    parser.add_argument("--cpu", action="store_true", help="count all processes' CPU time, not the clock's")
    options = parser.parse_args()

    tasks = {
        "ConnectFour": lambda: easyai_row(options, ConnectFour, 8 - options.shallower, 100),
        "Reversi": lambda: easyai_row(options, Reversi, 7 - options.shallower, 20),
    }
    if options.positions:
        tasks["connect_four"] = lambda: openspiel_row(options)
    elif options.only == "connect_four":
        parser.error("connect_four needs a file of positions")
    print(f"| Task | Peer, s | parsearch on {options.workers}, s | Ratio | With start-up | Target | Values |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | --- |")
    all_agree = True
    for name in [options.only] if options.only else tasks:
        row = tasks[name]()
        all_agree &= row.agrees
        print(
            f"| {row.task} | {row.peer_seconds:.2f} | {row.our_seconds:.3f} "
            f"| {row.peer_seconds / row.our_seconds:.1f} "
            f"| {row.peer_seconds / (row.our_seconds + row.start_seconds):.1f} | {row.target} "
            f"| {'agree' if row.agrees else 'DIFFER'} |",
            flush=True,
        )
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
