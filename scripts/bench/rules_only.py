"""Solves of games that have nothing but their rules, beside other solvers.

python scripts/bench/rules_only.py games.py --weak "Hex(5)" "./solver hex 5 5" --weak "Clobber(5, 5)"
python scripts/bench/rules_only.py games.py --connect4 "Fours()" middle-medium.txt --count 30

A peer is a shell command whose output ends in its seconds, such as "win 12M 3.4s". A class for --connect4
takes the columns from 0 as moves, and is timed beside BitBully, with exact scores on both sides. Every solve
has a new engine; start-up and compiling are left out. Figures are medians over the runs.

--estimates tells instead how far off the weak solves' estimates of the time left were.
"""

import argparse
import re
import subprocess
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean, median, quantiles

from connect4 import bitbully_timer, read

from parsearch import Engine
from parsearch.positions.loading import load_game


def new_board(path, call):
    name, _, arguments = call.partition("(")
    return eval(f"game({arguments}", {"game": type(load_game(f"{path}:{name}", None).board(""))})


def solve(board, workers, **options):
    with Engine(workers) as engine:
        engine.search(board, depth=1)
        return engine.solve(board, **options)


def peer_seconds(command):
    output = subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"[\d.]+", output)[-1])


def weak_solves(path, tasks, counts, runs, limit):
    leads, gains = [], []
    for call, *peer in tasks:
        results, peers = {count: [] for count in counts}, []
        for _ in range(runs):
            peers += map(peer_seconds, peer)
            for count in counts:
                results[count].append(solve(new_board(path, call), count, weak=True, time=limit))
        outcomes = {str(result.outcome) for each in results.values() for result in each}
        seconds = {count: median(result.seconds for result in results[count]) for count in counts}
        cells = [call, " or ".join(outcomes)]
        for count in counts:
            nodes = median(result.nodes for result in results[count])
            cells.append(f"on {count}: {seconds[count]:.2f} s, {nodes / 1e6:,.1f}M nodes")
        if len(counts) > 1:
            gains.append(seconds[counts[0]] / seconds[counts[-1]])
            cells.append(f"gain {gains[-1]:.2f}")
        if peers:
            leads.append(median(peers) / seconds[counts[0]])
            cells.append(f"peer {median(peers):.2f} s, {leads[-1]:.2f} times ours")
        print("|", " | ".join(cells), "|", flush=True)
    for name, ratios in (("gain", gains), ("lead over the peers", leads)):
        if ratios:
            print(f"Geometric mean of the {name}: {geometric_mean(ratios):.2f}")


def estimate_errors(path, call, workers, limit):
    """As factors, of ten estimates from each step that came to an end."""
    seen = []
    last = solve(new_board(path, call), workers, weak=True, time=limit, on_progress=seen.append)
    for _, step in groupby(seen, lambda result: result.bounds):
        told = [result for result in step if result.progress.seconds_left]
        later = [result for result in (*seen, last) if told and result.seconds > told[-1].seconds]
        if later and later[0].bounds != told[0].bounds:
            for result in told[:: -(-len(told) // 10)]:
                ratio = result.progress.seconds_left / (later[0].seconds - result.seconds)
                yield max(ratio, 1 / ratio)


def beside_bitbully(path, call, positions, runs):
    time_bitbully, totals = bitbully_timer(), []
    for _ in range(runs):
        ours = theirs = 0
        for moves, score in positions:
            board = new_board(path, call)
            for column in moves:
                board.play(int(column) - 1)
            result = solve(board, 1)
            assert result.score * (44 - len(moves) - (result.plies or 0) >> 1) == score, moves
            ours, theirs = ours + result.seconds, theirs + time_bitbully([(moves, score)])
        totals.append((ours / theirs, ours, theirs))
    ratio, ours, theirs = sorted(totals)[runs // 2]
    print(f"{call}: {ours:.2f} s, which is {ratio:.1f} times BitBully's {theirs:.3f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, help="with the games' classes")
    parser.add_argument("--weak", nargs="+", action="append", default=[], metavar=("GAME", "PEER"))
    parser.add_argument("--connect4", nargs=2, metavar=("GAME", "POSITIONS"))
    parser.add_argument("--count", type=int, default=30, help="of the first positions")
    parser.add_argument("--workers", default="1", help="such as 1,2")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--time", type=float, help="for each weak solve")
    parser.add_argument("--estimates", action="store_true")
    arguments = parser.parse_args()
    counts = [int(count) for count in arguments.workers.split(",")]
    if arguments.estimates:
        solves = [(call, count) for call, *_ in arguments.weak for count in counts] * arguments.runs
        errors = [x for each in solves for x in estimate_errors(arguments.file, *each, arguments.time)]
        tenths = quantiles(errors, n=10)
        print(f"Of {len(errors)}, half were within a factor of {tenths[4]:.1f}, and 90% of {tenths[8]:.1f}")
        return
    weak_solves(arguments.file, arguments.weak, counts, arguments.runs, arguments.time)
    if arguments.connect4:
        call, positions = arguments.connect4
        beside_bitbully(arguments.file, call, read(Path(positions), arguments.count), arguments.runs)


if __name__ == "__main__":
    main()
