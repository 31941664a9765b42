"""Kills a solve that keeps a book, again and again, and counts the nodes of all its runs.

python scripts/stress/book.py connect4 --kills 5
python scripts/stress/book.py connect4 13712 --kills 5 --rounds 20 --workers 1,2

Each round starts a new book. The kills fall at random moments of the time that an undisturbed run takes.
Exits with 1 if a round's score or move differs from that run's, or a book's bounds exclude its score.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from parsearch.bench.scaling import call_the_roll
from parsearch.engine.analysis import live_effort
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.positions.loading import load_board

REPORT_SECONDS = 0.01


def solve_and_report(options):
    """Prints the nodes and the bounds so far, and at last the answer too."""
    board = load_board(options.game, options.set, options.position)
    dispatcher = Dispatcher(options.workers[0], book=options.book or None)
    if dispatcher.book is not None:
        dispatcher.book.keys_for(board, may_create=True)
    call_the_roll(dispatcher, board)
    analysis = dispatcher.start(board, Request(solve=True, seed=0), eager=True)
    while not analysis.done:
        effort, latest = live_effort(analysis), analysis.poll()
        print(json.dumps([effort.nodes, effort.seconds, latest and latest.bounds, None]), flush=True)
        time.sleep(REPORT_SECONDS)
    result = analysis.result()
    dispatcher.close()
    print(json.dumps([result.nodes, result.seconds, None, [board.format_move(result.move), result.score]]))


def run(options, workers, book="", seconds=None):
    """The last report of a run, which is killed after `seconds`."""
    command = [sys.executable, __file__, options.game, options.position, f"--workers={workers}"]
    command += [f"--book={book}", *(f"--set={each}" for each in options.set)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            report = json.loads(line)
            if seconds is not None and report[1] >= seconds:
                process.kill()
                break
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("game")
    parser.add_argument("position", nargs="?", default="")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--kills", type=int, default=5, help="in each round")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--workers", type=lambda text: list(map(int, text.split(","))), default=[2])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--book", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.book is not None:
        return solve_and_report(options)

    chance, kills, wrong = random.Random(options.seed), 0, 0
    usual_nodes, usual_seconds, _, answer = run(options, options.workers[-1])
    print(f"undisturbed: {answer}, {usual_nodes:,} nodes in {usual_seconds:.1f} s", flush=True)
    for _ in range(options.rounds):
        moments = sorted(chance.uniform(0, usual_seconds) for _ in range(options.kills))
        reports = []
        with tempfile.TemporaryDirectory() as folder:
            for seconds in [*(end - start for start, end in itertools.pairwise([0, *moments])), None]:
                reports.append(run(options, chance.choice(options.workers), Path(folder, "book"), seconds))
        kills += sum(found is None for *_, found in reports)
        for *_, bounds, found in reports:
            lowest, highest = (answer[1] if bound is None else bound for bound in bounds or (None, None))
            wrong += found not in (None, answer) or not lowest <= answer[1] <= highest
        nodes = sum(report[0] for report in reports)
        print(
            f"{reports[-1][3]}, {nodes / usual_nodes:.2f} times the nodes; {kills} kills, {wrong} wrong",
            flush=True,
        )
    return wrong > 0


if __name__ == "__main__":
    sys.exit(main())
