"""Counts the evaluations that each part of the search saves on the bundled games, at equal scores."""

from __future__ import annotations

import argparse
import statistics

from parsearch.bench.ablation import measure
from parsearch.positions.loading import load_board

CASES = {  # game: options, depth, the cut to reach
    "tictactoe": ((), 9, 0.70),
    "mnk": (("m=7", "n=7", "k=5"), 6, 0.70),
    "connect4": ((), 10, 0.95),
    "othello": ((), 10, 0.70),
    "kalah": ((), 14, 0.70),
    "draughts": ((), 12, 0.70),
    "chess": ((), 6, 0.70),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"any of {', '.join(CASES)}; by default all")
    parser.add_argument("--seeds", type=int, default=5, help="each figure is the median over this many")
    options = parser.parse_args()
    if unknown := set(options.games) - set(CASES):
        parser.error(f"choose from {', '.join(CASES)}, not {min(unknown)}")

    print("| Game | Depth | Random order | + move values | + deepening, table | + symmetry | Cut | Target |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | --- |")
    for name in options.games or CASES:
        settings, depth, target = CASES[name]
        runs = [measure(load_board(name, settings), depth, seed) for seed in range(options.seeds)]
        counts = [statistics.median_low(row.evaluations for row in step) for step in zip(*runs, strict=True)]
        cut = 1 - counts[-1] / counts[0]
        cells = [" ".join((name, *settings)), str(depth), *(f"{count:,}" for count in counts), f"{cut:.1%}"]
        print(f"| {' | '.join(cells)} | {target:.0%}: {'met' if cut >= target else 'missed'} |", flush=True)


if __name__ == "__main__":
    main()
