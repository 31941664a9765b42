"""What a small search costs: on a warm engine with one worker and two, and as a whole process."""

import argparse
import statistics
import subprocess
import sys
import time

from parsearch import Engine
from parsearch.games.connect4 import Connect4


def seconds(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def warm_searches(depth, compile):
    """Median milliseconds for one worker and for two, in turns, over positions that neither has seen."""
    times = {1: [], 2: []}
    with Engine(1, compile=compile) as one, Engine(2, compile=compile) as two:
        for engine in (one, two):
            engine.search(Connect4(), time=0.5)
        for opening in range(343):
            board = Connect4()
            for move in (opening // 49, opening // 7 % 7, opening % 7):
                board.play(move)
            for engine in (one, two):
                times[engine.workers].append(seconds(engine.search, board, depth=depth, seed=0))
    return [1000 * statistics.median(each) for each in times.values()]


def whole_processes():
    commands = (["-c", "import llvmlite.binding"], ["-m", "parsearch", "search", "connect4", "--depth", "4"])
    rounds = [
        [
            seconds(subprocess.run, [sys.executable, *words], check=True, capture_output=True)
            for words in commands
        ]
        for _ in range(11)
    ]
    return map(statistics.median, zip(*rounds, strict=True))


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Warm search of connect4 | One worker, ms | Two, ms | Difference |\n| --- | --- | --- | --- |")
    for name, depth, compile in (("compiled", 2, True), ("compiled", 7, True), ("plain", 2, False)):
        one, two = warm_searches(depth, compile)
        print(f"| {name}, depth {depth} | {one:.2f} | {two:.2f} | {two - one:+.2f} |")
    least, ours = whole_processes()
    print(f"\n`search connect4 --depth 4`: {ours:.2f} s; importing llvmlite alone: {least:.2f} s")


if __name__ == "__main__":
    main()
