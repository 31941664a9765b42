"""Chess: perft speed beside Stockfish's `go perft`, and the public test suites.

python scripts/bench/chess_strength.py [--perft perft.epd] [--mates mates.epd] [--tactics win-at-chess.epd]
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from parsearch import Engine, perft
from parsearch.games.chess import Chess

SPEED_POSITIONS = (
    ("Start", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 6),
    ("Middlegame", "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 5),
    ("Endgame", "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 7),
)


def time_parsearch(fen: str, depth: int) -> tuple[int, float]:
    """The count and its CPU seconds."""
    board, start = Chess(fen), time.process_time()
    return perft(board, depth), time.process_time() - start


def time_stockfish(program: str, fen: str, depth: int) -> tuple[int, float]:
    """The count and its CPU seconds, without start-up."""
    with psutil.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def ask(command: str, answer: str) -> tuple[str, float]:
            print(command, file=peer.stdin, flush=True)
            line = next(line for line in peer.stdout if line.startswith(answer))
            return line, sum(peer.cpu_times()[:2])

        _, start = ask(f"position fen {fen}\nisready", "readyok")
        line, end = ask(f"go perft {depth}", "Nodes searched")
    return int(line.split()[-1]), max(end - start, 0.01)


def compare_speed(stockfish: str, repeats: int) -> bool:
    perft(Chess(), 1)
    print("| Position | Depth | Leaves | parsearch, M/s | Stockfish, M/s | Ratio |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, fen, depth in SPEED_POSITIONS:
        runs = [(time_parsearch(fen, depth), time_stockfish(stockfish, fen, depth)) for _ in range(repeats)]
        (leaves, ours), (their_leaves, theirs) = map(min, zip(*runs, strict=True))
        if leaves != their_leaves:
            print(f"{name}: parsearch counts {leaves:,} and Stockfish {their_leaves:,}", file=sys.stderr)
            return False
        speeds = f"{leaves / ours / 1e6:.0f} | {leaves / theirs / 1e6:.0f}"
        print(f"| {name} | {depth} | {leaves:,} | {speeds} | {theirs / ours:.2f} |", flush=True)
    return True


def check_counts(lines: list[str], most: int) -> list[bool]:
    return [
        perft(Chess(line), int(depth)) == int(count)
        for line in lines
        for depth, count in re.findall(r"D(\d+) (\d+)", line)
        if int(count) <= most
    ]


def check_mates(lines: list[str], engine: Engine) -> list[bool]:
    verdicts = []
    for line in lines:
        moves = int(line.partition("#")[2].partition(";")[0])
        result = engine.search(Chess(line), depth=7, seed=0)
        expected = ("win", 2 * moves - 1) if moves > 0 else ("loss", -2 * moves)
        verdicts.append((result.outcome, result.plies) == expected)
    return verdicts


def check_best_moves(lines: list[str], engine: Engine, nodes: int) -> list[bool]:
    verdicts = []
    for line in lines:
        board = Chess(line)
        best = map(board.parse_move, line.partition(" bm ")[2].partition(";")[0].split())
        verdicts.append(engine.search(board, nodes=nodes, seed=0).move in best)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stockfish", default="stockfish", help="the peer's program")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts; 0 skips the peer")
    parser.add_argument("--perft", type=Path, help="EPD with `;D1 20` counts")
    parser.add_argument("--most", type=int, default=10_000_000, help="the largest count to check")
    parser.add_argument("--mates", type=Path, help="EPD with `bm #N`, searched to depth 7")
    parser.add_argument("--tactics", type=Path, help="EPD with `bm` moves")
    parser.add_argument("--nodes", type=int, default=2_000_000, help="for each position of --tactics")
    parser.add_argument("--every", type=int, default=1, help="take only every nth line of each file")
    options = parser.parse_args()

    counts_agree = True
    if options.repeats:
        folders = os.pathsep.join([*os.get_exec_path(), "/usr/games"])
        stockfish = shutil.which(options.stockfish, path=folders)
        if stockfish is None:
            parser.error("Stockfish was not found; install it, or pass --stockfish PATH or --repeats 0")
        counts_agree = compare_speed(stockfish, options.repeats)

    if options.perft or options.mates or options.tactics:
        print("\n| File | Limit | Right | Of | CPU seconds |\n| --- | --- | --- | --- | --- |")
    with Engine(workers=1) as engine:
        for path, limit, check in (
            (options.perft, f"{options.most:,} leaves", lambda lines: check_counts(lines, options.most)),
            (options.mates, "depth 7", lambda lines: check_mates(lines, engine)),
            (
                options.tactics,
                f"{options.nodes:,} nodes",
                lambda lines: check_best_moves(lines, engine, options.nodes),
            ),
        ):
            if path is not None:
                lines = [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
                perft(Chess(), 1)
                start = time.process_time()
                verdicts = check(lines[:: options.every])
                seconds = time.process_time() - start
                print(
                    f"| {path.name} | {limit} | {sum(verdicts)} | {len(verdicts)} | {seconds:.1f} |",
                    flush=True,
                )
    return 0 if counts_agree else 1


if __name__ == "__main__":
    sys.exit(main())
