"""Measures what adding `@compiled`, and nothing else, does for games written in everyday Python.

Each file holds one undecorated game. Plain and compiled code search the same seeded positions to the same
depth. Exits with 1 if a game does not compile, or if a score or a move differs on one worker or two.
"""

from __future__ import annotations

import argparse
import itertools
import multiprocessing
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path

import parsearch
from parsearch.positions.loading import find_class

DEEPEST = 40
PLIES_BETWEEN_POSITIONS = 4
COMPILED_RUNS = 3  # they are so short that one pause of the process would spoil a single one
UNDECORATED_PATIENCE = 30  # times --seconds: without the derived hash, a game may have no table
HEADINGS = "game", "compile s", "depths", "nodes", "as given s", "plain s", "compiled s", "ratio", "to given"
ROW = "{:<18}{:>10}{:>11}{:>11}{:>12}{:>9}{:>12}{:>8}{:>10}"


@dataclass
class Measurement:
    compile_seconds: float
    depths: list[int] = field(default_factory=list)
    nodes: int = 0
    undecorated_seconds: float = 0
    undecorated_cut_short: bool = False
    plain_seconds: float = 0
    compiled_seconds: float = 0
    differences: list[str] = field(default_factory=list)

    @property
    def ratios(self) -> tuple[float, float]:
        return self.plain_seconds / self.compiled_seconds, self.undecorated_seconds / self.compiled_seconds


def position(game: type[parsearch.Board], number: int, seed: int) -> parsearch.Board:
    """A running game after some random moves, which are more for each number."""
    chance = random.Random(f"{seed} {number}")
    for plies in range((number + 1) * PLIES_BETWEEN_POSITIONS, 0, -1):
        board = game()
        for _ in range(plies):
            board.play(chance.choice(sorted(board.legal_moves(), key=board.format_move)))
            if board.outcome() is not None:
                break
        else:
            return board
    return game()


def search(board: parsearch.Board, depth: int, *, compile: bool, workers: int = 1) -> parsearch.Result:
    with parsearch.Engine(workers, compile=compile) as engine:  # a new one, for an empty table
        return engine.search(board, depth=depth, seed=1)


def slow_plain_search(board: parsearch.Board, seconds: float) -> tuple[int, parsearch.Result]:
    """At the first depth that takes this long, or that settles the game."""
    for depth in itertools.count(1):
        result = search(board, depth, compile=False)
        if result.seconds >= seconds or result.outcome is not None or depth == DEEPEST:
            return depth, result
    raise AssertionError


def answer(result: parsearch.Result) -> tuple[object, ...]:
    return result.score, result.outcome, result.move, type(result.move)


def measure(path: Path, options: argparse.Namespace) -> Measurement:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PARSEARCH_CACHE_DIR"] = str(Path(scratch) / "cache")
        undecorated = find_class(str(path))
        # The decorator changes its class, so it gets that of a copy of the file.
        game = parsearch.compiled(find_class(shutil.copy(path, scratch)))
        # A rule on repetition needs equality, which the decorator may be what supplies.
        is_searchable = undecorated.repetition is None or undecorated.__hash__ not in (None, object.__hash__)
        began = time.perf_counter()
        first = search(game(), 1, compile=True)
        found = Measurement(time.perf_counter() - began - first.seconds)
        for number in range(options.positions):
            board = position(game, number, options.seed)
            depth, plain = slow_plain_search(board, options.seconds)
            runs = [search(board, depth, compile=True) for _ in range(COMPILED_RUNS)]
            as_given = parsearch.search(
                position(undecorated, number, options.seed) if is_searchable else board,
                depth=depth,
                time=UNDECORATED_PATIENCE * options.seconds,
                workers=1,
                seed=1,
                compile=False,
            )
            found.undecorated_cut_short |= as_given.depth < plain.depth
            found.depths.append(depth)
            found.nodes += plain.nodes
            found.undecorated_seconds += as_given.seconds
            found.plain_seconds += plain.seconds
            found.compiled_seconds += statistics.median(run.seconds for run in runs)
            found.differences += [
                f"position {number}, depth {depth}, {run.workers} worker(s): "
                f"plain {answer(plain)}, {'compiled' if run.compiled else 'NOT compiled'} {answer(run)}"
                for run in (runs[0], search(board, depth, compile=True, workers=2))
                if answer(run) != answer(plain) or not run.compiled
            ]
        return found


def print_row(name: str, found: Measurement) -> None:
    seconds = (
        f"{found.undecorated_seconds:.2f}",
        f"{found.plain_seconds:.2f}",
        f"{found.compiled_seconds:.4f}",
    )
    work = f"{found.compile_seconds:.1f}", ",".join(map(str, found.depths)), f"{found.nodes:,}"
    print(ROW.format(name, *work, *seconds, *(f"{ratio:.1f}" for ratio in found.ratios)), flush=True)
    if found.undecorated_cut_short:
        print("  as given, it ran out of time, so its figures are too low", flush=True)
    for difference in found.differences:
        print(f"  DIFFERENT: {difference}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--positions", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1, help="the least that a plain search should take")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.positions < 1:
        parser.error("--positions must be 1 or more")

    print("as given: without the decorator; plain: with it and compile=False; ratio: plain / compiled")
    print(ROW.format(*HEADINGS), flush=True)
    measured = []
    for path in options.paths:
        # A process for each game, so that no first compile gains from an earlier one.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            try:
                measured.append(pool.submit(measure, path, options).result())
            except (parsearch.ParsearchError, BrokenProcessPool) as error:
                print(f"{path.stem:<18}FAILED: {error}", flush=True)
            else:
                print_row(path.stem, measured[-1])
    if measured:
        columns = zip(*(found.ratios for found in measured), strict=True)
        means = (f"{statistics.geometric_mean(column):.1f}" for column in columns)
        print(ROW.format("geometric mean", *[""] * 6, *means))
    return len(measured) < len(options.paths) or any(found.differences for found in measured)


if __name__ == "__main__":
    sys.exit(main())
