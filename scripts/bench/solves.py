"""Solves from a file, one at a time: two workers beside one, with an account of what the second costs.

python scripts/bench/solves.py connect4 begin-hard.txt --count 12 --simulate 2
python scripts/bench/solves.py othello fforum-40-59.obf --count 5 --book

Every solve has a new engine; start-up and compiling are left out. The figures are of the totals over the
file, in the run with the median speed-up.
"""

import argparse
import contextlib
import itertools
import math
import tempfile
import time
from pathlib import Path

from parsearch.bench.accounts import Accounts
from parsearch.bench.scaling import Run, call_the_roll, row_for, run_once, unrelated_speed
from parsearch.bench.simulation import simulate
from parsearch.book.proof import Proof
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.parallel.sizing import DEFAULT_TABLE_MB
from parsearch.positions.entries import Entry
from parsearch.positions.loading import load_game
from parsearch.positions.reader import read_entries

SOLVE = Request(solve=True, seed=0)


def entries_in(game, path, count):
    with path.open("rb") as stream:
        entries = (
            each for each in read_entries(stream, str(path), load_game(game)) if isinstance(each, Entry)
        )
        return list(itertools.islice(entries, count))


def total(runs):
    seconds = sum(run.seconds for run in runs)
    idle = sum(run.idle * run.seconds for run in runs) / seconds
    accounts = Accounts(*map(sum, zip(*(run.accounts for run in runs), strict=True)))
    return Run(runs[0].line, seconds, sum(run.nodes for run in runs), idle, accounts)


def show(row):
    cells = [f"{row.workers}{', simulated' * row.simulated}", f"{row.seconds:.2f}", f"{row.speed_up:.2f}"]
    cells += ["" if row.ceiling is None else f"{row.ceiling:.2f}", f"{row.nodes:,}"]
    shares = row.extra_nodes, row.speculation, row.duplicates, row.ties, row.other_nodes, row.node_time
    print(f"| {' | '.join([*cells, *(f'{share:+.1%}' for share in shares)])} |", flush=True)


def run_both(entries):
    """The totals of one worker and of two, and each position's seconds a node beside another search."""
    ones, twos, node_seconds = [], [], []
    for entry in entries:
        ones.append(run_once(entry.board, SOLVE, 1))
        twos.append(run_once(entry.board, SOLVE, 2))
        node_seconds.append(2 / unrelated_speed(entry.board, SOLVE, 2))
        assert (ones[-1].line.move, ones[-1].line.score) == (twos[-1].line.move, twos[-1].line.score)
        assert entry.expected.score in (None, ones[-1].line.score)
    side_by_side = sum(each * run.nodes for each, run in zip(node_seconds, ones, strict=True))
    return total(ones), total(twos), side_by_side, node_seconds


def compare_workers(entries, options):
    runs = sorted(
        (run_both(entries) for _ in range(options.runs)), key=lambda run: run[0].seconds / run[1].seconds
    )
    print("Speed-ups:", *(f"{one.seconds / two.seconds:.2f}" for one, two, *_ in runs))
    one, two, side_by_side, node_seconds = runs[len(runs) // 2]
    print(
        "| Workers | Seconds | Speed-up | Ceiling | Nodes | Extra | Speculation | Duplicates | Ties | Other",
        end="",
    )
    print(" | Time a node |\n|" + " --- |" * 11)
    show(row_for(1, one, one, 1))
    show(row_for(2, two, one, 2 * one.seconds / side_by_side))
    for workers in options.simulate:
        found = [simulate(entry.board, SOLVE, workers, workers * DEFAULT_TABLE_MB << 20) for entry in entries]
        runs = [
            Run(each.line, each.seconds(seconds), each.nodes, 0.0, each.accounts)
            for each, seconds in zip(found, node_seconds, strict=True)
        ]
        show(row_for(workers, total(runs), one, None))


def seconds_with(board, workers, book):
    """Until the last proof is in the file."""
    with contextlib.closing(Dispatcher(workers, book=book)) as dispatcher:
        if book is not None:  # so that the solve also asks the book, as every run after the first does
            dispatcher.book.keys_for(board, may_create=True)
            dispatcher.book.add(b"another position", Proof())
        call_the_roll(dispatcher, board)
        began = time.perf_counter()
        dispatcher.start(board, SOLVE).result()
        if book is not None:
            dispatcher.book.check_writing()
        return time.perf_counter() - began


def compare_with_book(entries, options):
    print("| Workers | Seconds | With a book | Cost | Its standard error |\n|" + " --- |" * 5)
    for workers in (1, 2):
        pairs = []
        for run, (place, entry) in itertools.product(range(options.runs), enumerate(entries)):
            pairs.append(pair := {})
            for has_book in (False, True) if (run + place) % 2 else (True, False):
                with tempfile.TemporaryDirectory() as folder:
                    book = Path(folder, "book") if has_book else None
                    pair[has_book] = seconds_with(entry.board, workers, book)
        without, with_book = (sum(pair[has_book] for pair in pairs) for has_book in (False, True))
        ratio = with_book / without
        error = math.hypot(*(pair[True] - ratio * pair[False] for pair in pairs)) / without
        print(f"| {workers} | {without:.2f} | {with_book:.2f} | {ratio - 1:+.1%} | {error:.1%} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("game")
    parser.add_argument("file", type=Path)
    parser.add_argument("--count", type=int, help="of the file's first positions")
    parser.add_argument("--least", type=float, help="skip those that take one worker fewer seconds")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--simulate", type=lambda text: [int(word) for word in text.split(",")], default=[])
    parser.add_argument("--book", action="store_true", help="instead, time what keeping a book costs")
    options = parser.parse_args()
    entries = entries_in(options.game, options.file, None if options.least else options.count)
    if options.least:
        hard = (entry for entry in entries if run_once(entry.board, SOLVE, 1).seconds >= options.least)
        entries = list(itertools.islice(hard, options.count))
    (compare_with_book if options.book else compare_workers)(entries, options)


if __name__ == "__main__":
    main()
