"""Compares nodes a second with an earlier commit's, side by side, on every bundled game.

Each version has a process of its own, and they take turns. A figure is the median over the turns of the
ratio between the two. One worker is timed by the processor's time, and several by the clock.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from operator import truediv
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
MIDDLEGAME = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
OTHELLO_ENDING = "O--OOOOX-OOOOOOXOOXXOOOXOOXOOOXXOOOOOOXX---OOOOX----O--X-------- X"

# The game with its options, the position, the question, and whether it is compiled.
CASES = [
    ("tictactoe", "", {"all_moves": True}, True),
    ("mnk m=9 n=9 k=5", "", {"depth": 6}, True),
    ("connect4", "", {"depth": 16}, True),
    ("connect4", "455663", {}, True),
    ("othello", "f5d6c3", {"depth": 13}, True),
    ("othello", OTHELLO_ENDING, {"weak": True}, True),
    ("kalah", "", {"depth": 18}, True),
    ("draughts", "", {"depth": 15}, True),
    ("chess", MIDDLEGAME, {"depth": 7}, True),
    ("chess", "", {"nodes": 1_000_000}, True),
    ("tictactoe", "", {"depth": 9}, False),
    ("mnk m=7 n=7 k=5", "", {"depth": 4}, False),
    ("connect4", "", {"depth": 8}, False),
    ("othello", "f5d6c3", {"depth": 6}, False),
    ("kalah", "", {"depth": 9}, False),
    ("draughts", "", {"depth": 7}, False),
    ("chess", MIDDLEGAME, {"depth": 3}, False),
]
LEAST_SECONDS = 0.2  # of one turn


def serve(workers: int, table_mb: int) -> None:
    """Answer each case that is read with its nodes and seconds, by the `parsearch` that Python finds."""
    from parsearch import Engine
    from parsearch.positions.loading import load_board

    for line in sys.stdin:
        game, position, question, compile = json.loads(line)
        name, *options = game.split()
        board, nodes, seconds = load_board(name, options, position), 0, 0.0
        while seconds < LEAST_SECONDS:
            with Engine(workers=workers, table_mb=table_mb, compile=compile) as engine:
                engine.search(board, depth=1)  # loads the game
                ask = engine.search if question.keys() & {"depth", "nodes"} else engine.solve
                began = time.process_time()
                result = ask(board, seed=0, **question)
                seconds += time.process_time() - began if workers == 1 else result.seconds
                nodes += result.nodes
        print(nodes, seconds, flush=True)


def first_run(game: str, source: Path | None) -> float:
    """The seconds of a process that has to compile the game."""
    command = [sys.executable, "-m", "parsearch", "search", game, "--depth=1", "--workers=1"]
    with tempfile.TemporaryDirectory() as empty:
        environment = {**os.environ, "PARSEARCH_CACHE_DIR": empty, "PYTHONPATH": str(source or "")}
        began = time.perf_counter()
        subprocess.run(command, cwd=empty, env=environment, capture_output=True, check=True)
        return time.perf_counter() - began


def compare_first_runs(options: argparse.Namespace) -> None:
    print(f"| Game | {options.commit}, seconds | Now |\n| --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        unpack(options.commit, Path(folder))
        for game in options.games or dict.fromkeys(case[0].split()[0] for case in CASES):
            print(
                f"| {game} | {first_run(game, Path(folder)):.1f} | {first_run(game, None):.1f} |", flush=True
            )


def unpack(commit: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", commit], cwd=PROJECT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    shutil.move(folder / "games", folder / "parsearch" / "games")


def start(options: argparse.Namespace, source: Path | None) -> subprocess.Popen[str]:
    command = [
        sys.executable,
        __file__,
        "--serve",
        f"--workers={options.workers}",
        f"--table-mb={options.table_mb}",
    ]
    environment = {**os.environ, "PYTHONHASHSEED": "0", **({"PYTHONPATH": str(source)} if source else {})}
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    )


def effort(server: subprocess.Popen[str], case: object) -> list[float]:
    print(json.dumps(case), file=server.stdin, flush=True)
    return list(map(float, server.stdout.readline().split()))


def speed(server: subprocess.Popen[str], case: object) -> float:
    nodes, seconds = effort(server, case)
    return nodes / seconds


def compare_solves(options: argparse.Namespace) -> None:
    """Of positions that take longer than a turn."""
    from solves import entries_in  # here, since it may not import beside an earlier commit

    print(f"| Line | {options.commit}, seconds | Now | Times as fast |\n| --- | ---: | ---: | ---: |")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        unpack(options.commit, Path(folder))
        with start(options, Path(folder)) as old, start(options, None) as new:
            for entry in entries_in(options.games[0], options.solve, options.count):
                rows.append([effort(x, [options.games[0], entry.position, {}, True])[1] for x in (old, new)])
                print(
                    "| {} | {:.1f} | {:.1f} | {:.2f} |".format(entry.line, *rows[-1], truediv(*rows[-1])),
                    flush=True,
                )
    totals = list(map(sum, zip(*rows, strict=True)))
    print("| All | {:.1f} | {:.1f} | {:.2f} |".format(*totals, truediv(*totals)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="by default all")
    parser.add_argument("--commit", default="648036f", help="to compare with; by default %(default)s")
    parser.add_argument("--only", choices=("compiled", "plain"))
    parser.add_argument("--first-run", action="store_true", help="instead, time a run that has to compile")
    parser.add_argument(
        "--solve", type=Path, metavar="FILE", help="instead, time the solves of one GAME there"
    )
    parser.add_argument("--count", type=int, help="of that file's first positions")
    parser.add_argument("--table-mb", type=int, default=64)
    parser.add_argument("--turns", type=int, default=15)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.workers, options.table_mb)
        return
    if options.solve:
        compare_solves(options)
        return
    if options.first_run:
        compare_first_runs(options)
        return

    print(f"| Game | Question | Backend | {options.commit} | Now | Ratio | Middle half |")
    print("| --- | --- | --- | ---: | ---: | ---: | --- |")
    with tempfile.TemporaryDirectory() as folder:
        unpack(options.commit, Path(folder))
        with start(options, Path(folder)) as old, start(options, None) as new:
            for case in CASES:
                game, _, question, compile = case
                backend = "compiled" if compile else "plain"
                if options.only not in (None, backend) or game.split()[0] not in (
                    options.games or game.split()
                ):
                    continue
                speeds = {old: [], new: []}
                for turn in range(options.turns + 1):
                    for server in (old, new) if turn % 2 else (new, old):
                        speeds[server].append(speed(server, case))
                before, now = speeds[old][1:], speeds[new][1:]  # the first turn warms up
                low, ratio, high = statistics.quantiles(b / a for a, b in zip(before, now, strict=True))
                asked = " ".join(f"{name}={value}" for name, value in question.items()) or "solve"
                cells = [game, asked, backend]
                cells += [f"{statistics.median(each):,.0f}" for each in (before, now)]
                print(f"| {' | '.join(cells)} | {ratio:.3f} | {low:.2f} to {high:.2f} |", flush=True)


if __name__ == "__main__":
    main()
