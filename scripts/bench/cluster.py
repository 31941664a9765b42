"""Two one-core Dask workers on loopback against one local worker, solving.

    python scripts/bench/cluster.py --file begin-medium.txt --position connect4 13

Each line of the file is `moves score`, of Connect Four. All workers have tables of one size, at first empty.
"""

from __future__ import annotations

import argparse
import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from distributed import Client

from parsearch import Board, Engine, Result
from parsearch.positions.loading import load_board

sys.path.append(str(Path(__file__).parents[2]))
from tests.cluster.loopback import Loopback

HOSTS = 2
TRIALS = 200


class Run(NamedTuple):
    results: list[Result]
    seconds: float
    overhead: float
    """The CPU seconds of the scheduler, the Dask workers and this process, which do no searching."""

    @property
    def nodes(self) -> int:
        return sum(result.nodes for result in self.results)


def solve_all(engine: Engine, boards: list[Board], cluster: Loopback) -> Run:
    def overhead() -> float:
        processes = [psutil.Process(), cluster.scheduler, *cluster.workers]
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    with engine:
        list(engine.search_each(boards[:1] * 2 * HOSTS, depth=2))  # every worker loads the game
        began, spent = time.perf_counter(), overhead()
        results = list(engine.solve_each(boards, seed=1))
        return Run(results, time.perf_counter() - began, overhead() - spent)


def compare(name: str, boards: list[Board], cluster: Loopback, client: Client, table_mb: int) -> Run:
    local = solve_all(Engine(1, table_mb), boards, cluster)
    spread = solve_all(Engine(1, table_mb, cluster=client), boards, cluster)
    if [(r.move, r.score) for r in local.results] != [(r.move, r.score) for r in spread.results]:
        sys.exit(f"{name}: the cluster's answers differ from the local worker's")
    print(
        f"| {name} | {local.seconds:.1f} | {spread.seconds:.1f} | {local.seconds / spread.seconds:.2f} "
        f"| {local.nodes / 1e6:.0f} M | {spread.nodes / local.nodes - 1:+.0%} | {spread.overhead:.1f} |",
        flush=True,
    )
    return local


def median_seconds(work: Callable[[], Any]) -> float:
    def timed() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return statistics.median(timed() for _ in range(TRIALS))


def print_costs(cluster: Loopback, client: Client, nodes_per_second: float) -> None:
    board = load_board("connect4", position="121212")
    batch = solve_all(Engine(1, cluster=client), [board] * 10 * TRIALS, cluster)
    with Engine(1, cluster=client) as engine:
        costs = {
            "A position in a batch": batch.seconds / len(batch.results),
            "A position by itself, there and back": median_seconds(lambda: engine.solve(board)),
            "An empty Dask task, there and back": median_seconds(
                lambda: client.submit(int, pure=False).result()
            ),
        }
    print("\n| Task | Cost (ms) | Smallest subtree worth sending (nodes) |\n| --- | --- | --- |")
    for name, seconds in costs.items():
        print(f"| {name} | {seconds * 1000:.2f} | {seconds * nodes_per_second:,.0f} |")
    print(f"\nA subtree of that size takes as long as its task, at {nodes_per_second / 1e6:.1f} M nodes/s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--file", type=Path, help="to solve as a whole; then the costs are measured too")
    parser.add_argument("--count", type=int, default=200, help="how many of the file's positions to solve")
    parser.add_argument("--position", action="append", default=[], nargs=2, metavar=("GAME", "POSITION"))
    parser.add_argument("--table-mb", type=int, default=256, help="for each worker")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Loopback(folder) as cluster:
        for _ in range(HOSTS):
            cluster.add_worker()
        with Client(cluster.address) as client:
            client.wait_for_workers(HOSTS, timeout=60)
            print("| Work | Local (s) | Cluster (s) | Speed-up | Nodes | Extra nodes | Dask's CPU (s) |")
            print("| --- " * 7 + "|")
            for game, text in options.position:
                compare(
                    f"{game} {text}", [load_board(game, position=text)], cluster, client, options.table_mb
                )
            if options.file is not None:
                with options.file.open() as file:
                    lines = [line.split() for line in itertools.islice(file, options.count)]
                boards = [load_board("connect4", position=moves) for moves, _ in lines]
                run = compare(
                    f"{len(lines)} of {options.file.name}", boards, cluster, client, options.table_mb
                )
                if [result.score for result in run.results] != [int(score) for _, score in lines]:
                    sys.exit("the scores differ from the file's")
                print_costs(cluster, client, run.nodes / run.seconds)


if __name__ == "__main__":
    main()
