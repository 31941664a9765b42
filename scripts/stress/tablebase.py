"""Holds tablebases to an independent oracle, on random games with cycles, margins, dice and histories.

python scripts/stress/tablebase.py --seeds 300 --workers 1,2,3
"""

import argparse
import itertools
import sys
import traceback
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from parsearch.engine import runs
from tests.tablebase import graphs, oracle

WITH_RULES = graphs.Threefold, graphs.TwofoldMargins, graphs.Limited, graphs.LimitedMargins


def by_tablebase(check, game, seed, size, **options):
    usual, runs.FIRST_TURN_SECONDS = runs.FIRST_TURN_SECONDS, 0
    try:
        check(game, seed, size, **options)
    finally:
        runs.FIRST_TURN_SECONDS = usual


def trials(seed, largest):
    for game in (graphs.Endless, graphs.Margins):
        yield partial(oracle.check_graph, game, seed, 5 + seed * 37 % largest)
    yield partial(by_tablebase, oracle.check_every_solve, graphs.Threefold, seed, 5 + seed * 37 % largest)
    yield partial(oracle.check_dice, seed, 4 + seed % 9)
    for game, check in itertools.product(
        WITH_RULES, (oracle.check_history, oracle.check_solves, partial(by_tablebase, oracle.check_solves))
    ):
        yield partial(check, game, seed, 4 + seed % 7)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--workers", default="1,2,3", help="one after the other, a seed each")
    parser.add_argument("--plain", action="store_true")
    options = parser.parse_args()
    counts, done, wrong = list(map(int, options.workers.split(","))), 0, 0
    for seed in range(options.first, options.first + options.seeds):
        for trial in trials(seed, 30 if options.plain else 400):
            try:
                trial(workers=counts[seed // 3 % len(counts)], compile=not options.plain)
            except Exception:
                wrong += 1
                print(trial, traceback.format_exc(-2), flush=True)
            done += 1
    print(f"{done:,} games, {wrong} wrong")
    return wrong > 0


if __name__ == "__main__":
    sys.exit(main())
