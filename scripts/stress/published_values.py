"""Solves the starting positions in a table of published values, smallest first. Exits with 1 if one is wrong.

The CSV's header chooses the game:

    Kalah          holes,seeds,margin
    m,n,k-games    m,n,k,outcome,winner_moves
    Connect Four   width,height,tromp_outcome,steininger_outcome,steininger_last_move

An outcome is first, second or draw. A board that the game cannot hold is reported as too large.
"""

import argparse
import csv
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from parsearch import Board, Engine, InputError, Result
from parsearch.games.connect4 import Connect4
from parsearch.games.kalah import Kalah
from parsearch.games.mnk import MNK

Row = dict[str, str]
OUTCOMES = {"first": "win", "second": "loss", "draw": "draw"}


@dataclass(frozen=True)
class Case:
    game: Callable[..., Board]
    options: tuple[int, ...]
    expected: dict[str, object]
    """Fields of the result."""

    @property
    def size(self) -> tuple[int, ...]:
        return self.options[0] * self.options[1], *self.options


def kalah_case(row: Row) -> Case:
    return Case(Kalah, (int(row["holes"]), int(row["seeds"])), {"score": int(row["margin"])})


def mnk_case(row: Row) -> Case:
    outcome, moves = OUTCOMES[row["outcome"]], row["winner_moves"]
    plies = {"plies": 2 * int(moves) - (outcome == "win")} if moves else {}
    return Case(MNK, (int(row["m"]), int(row["n"]), int(row["k"])), {"outcome": outcome, **plies})


def connect4_case(row: Row) -> Case:
    outcome, last = OUTCOMES[row["steininger_outcome"] or row["tromp_outcome"]], row["steininger_last_move"]
    plies = {"plies": int(last)} if last and outcome != "draw" else {}
    return Case(Connect4, (int(row["width"]), int(row["height"])), {"outcome": outcome, **plies})


READERS = {"holes": kalah_case, "m": mnk_case, "width": connect4_case}


def read_cases(path: Path) -> list[Case]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="")
        readers = [READERS[name] for name in rows.fieldnames or () if name in READERS]
        if not readers:
            raise ValueError("its header names no known table")
        return sorted(map(readers[0], rows), key=lambda case: case.size)


def solve_case(engine: Engine, case: Case, seconds: float) -> tuple[str, Result | None]:
    try:
        board = case.game(*case.options)
    except InputError:
        return "too large", None
    result = engine.solve(board, time=seconds, seed=0)
    if result.bounds is not None:
        return "unfinished", result
    is_right = all(getattr(result, field) == value for field, value in case.expected.items())
    return "right" if is_right else "wrong", result


def describe(case: Case, verdict: str, result: Result | None) -> str:
    expected = ", ".join(f"{field} {value}" for field, value in case.expected.items())
    cells = [", ".join(map(str, case.options)), expected, "", verdict, "", ""]
    if result is not None:
        found = ", ".join(f"{field} {getattr(result, field)}" for field in case.expected)
        cells[2] = found if result.bounds is None else f"bounds {result.bounds}"
        cells[4:] = f"{result.nodes:,}", f"{result.seconds:.2f}"
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--seconds", type=float, default=60, help="for the whole table, compiling included")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--table-mb", type=float)
    options = parser.parse_args()
    try:
        cases = read_cases(options.table)
    except (OSError, ValueError, KeyError, csv.Error) as error:
        parser.error(f"{options.table} cannot be read ({error!r}); --help shows the formats")
    try:
        engine = Engine(options.workers, options.table_mb)
    except InputError as error:
        parser.error(str(error))

    verdicts = Counter[str]()
    deadline = time.monotonic() + options.seconds
    print("| Size | Published | Found | Verdict | Nodes | Seconds |\n| --- | --- | --- | --- | --- | --- |")
    with engine:
        for case in cases:
            left = deadline - time.monotonic()
            if left <= 0:
                verdicts["not reached"] += 1
                continue
            verdict, result = solve_case(engine, case, left)
            verdicts[verdict] += 1
            print(describe(case, verdict, result), flush=True)
    print("\n" + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    return int(verdicts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
