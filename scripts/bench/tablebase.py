"""The time and memory that tablebases take, beside another program.

python scripts/bench/tablebase.py morris.py "Six(3)" "Six(6)" --workers 1,2 --peer ./retrograde --runs 3
python scripts/bench/tablebase.py ur "Ur(2)" "Ur(3)"

The first argument is a file of games, or a bundled game. A time is the median of whole calls of
build_tablebase, without compiling. Memory is the most by which the machine's free memory fell.
"""

import argparse
import contextlib
import subprocess
import time
from pathlib import Path
from statistics import median

import psutil

from parsearch import InputError, build_tablebase
from parsearch.engine.tablebase import table_of
from parsearch.positions.loading import load_game


def new_board(source, call):
    name, _, arguments = call.partition("(")
    game = load_game(f"{source}:{name}" if Path(source).is_file() else source, None)
    return eval(f"game({arguments}", {"game": type(game.board(""))})


def measure(board, workers, memory_mb):
    free, began = [psutil.virtual_memory().available], time.perf_counter()
    base = build_tablebase(
        board,
        workers=workers,
        memory_mb=memory_mb,
        on_progress=lambda _: free.append(psutil.virtual_memory().available),
    )
    seconds, start = time.perf_counter() - began, base.probe(board)
    counts = f"{len(base):,} positions: {base.wins:,} won, {base.draws:,} drawn, {base.losses:,} lost"
    facts = f"{counts} | longest {base.longest} | start {start.score:+.6g}, {start.plies} plies"
    return (
        seconds,
        (free[0] - min(free)) / len(base),
        f"{facts} | file {len(table_of(base).mapped.memory) / len(base):.1f} B",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source")
    parser.add_argument("calls", nargs="+")
    parser.add_argument("--workers", default="2")
    parser.add_argument("--peer", help="a shell command, timed beside the last game")
    parser.add_argument("--memory-mb", type=float)
    parser.add_argument("--runs", type=int, default=1)
    options = parser.parse_args()
    counts = list(map(int, options.workers.split(",")))
    for call in options.calls:
        board, runs, peers = new_board(options.source, call), {count: [] for count in counts}, []
        with contextlib.suppress(InputError):  # it compiles, and gives up at once
            build_tablebase(board, workers=1, memory_mb=0.001)
        for _ in range(options.runs):
            if options.peer and call == options.calls[-1]:
                began = time.perf_counter()
                subprocess.run(options.peer, shell=True, check=True, capture_output=True)
                peers.append(time.perf_counter() - began)
            for count in counts:
                runs[count].append(measure(board, count, options.memory_mb))
        seconds = {count: median(run[0] for run in runs[count]) for count in counts}
        cells = [call, runs[counts[0]][0][2]]
        cells += [f"on {x}: {seconds[x]:.2f} s, {median(run[1] for run in runs[x]):.1f} B" for x in counts]
        if len(counts) > 1:
            cells.append(f"gain {seconds[counts[0]] / seconds[counts[-1]]:.2f}")
        if peers:
            cells.append(f"{seconds[counts[0]] / median(peers):.2f} times the peer's {median(peers):.1f} s")
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
