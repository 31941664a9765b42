"""Kills workers at random moments, and compares every answer with that of an undisturbed single worker."""

from __future__ import annotations

import argparse
import contextlib
import faulthandler
import random
import sys
import threading
import time
from collections.abc import Callable

import psutil

from parsearch import Engine, Result
from parsearch.games.connect4 import Connect4

HANG_SECONDS = 240


class PlainConnect4(Connect4):
    """Without the decorator, so that it is interpreted."""


def random_question(chance: random.Random) -> Callable[[Engine], Result]:
    is_plain, solves = chance.random() < 0.3, chance.random() < 0.5
    plies = (26 if is_plain else 14) if solves else 4
    while True:
        board = PlainConnect4() if is_plain else Connect4()
        for _ in range(plies):
            if board.outcome() is None:
                board.play(chance.choice(list(board.solving_moves())))
        if board.outcome() is None:
            break
    if solves:
        return lambda engine: engine.solve(board, seed=1)
    return lambda engine: engine.search(board, depth=6 if is_plain else 13, seed=1)


class Killer(threading.Thread):
    """Strikes only while a question is open. Half of its pauses are too short for a worker to start."""

    def __init__(self, wanted: int, seed: int) -> None:
        super().__init__(daemon=True)
        self.wanted, self.chance = wanted, random.Random(seed)
        self.kills = 0
        self.is_open = threading.Event()
        self.kills_left = 0

    def run(self) -> None:
        while self.kills < self.wanted:
            self.is_open.wait()
            time.sleep(self.chance.uniform(0, self.chance.choice((0.02, 0.5))))
            with contextlib.suppress(psutil.NoSuchProcess):
                workers = [p for p in psutil.Process().children() if p.status() != psutil.STATUS_ZOMBIE]
                if workers and self.is_open.is_set() and self.kills_left > 0:
                    self.chance.choice(workers).kill()
                    self.kills += 1
                    self.kills_left -= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    chance, killer = random.Random(options.seed), Killer(options.kills, options.seed)
    questions = wrong = 0
    with Engine(1) as calm, Engine(options.workers) as troubled:
        killer.start()
        while killer.is_alive():
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            question = random_question(chance)
            expected = question(calm)
            killer.kills_left = 10  # many more, and the engine rightly gives up
            killer.is_open.set()
            found = question(troubled)
            killer.is_open.clear()
            questions += 1
            if any(getattr(found, name) != getattr(expected, name) for name in ("move", "score", "outcome")):
                wrong += 1
                print(f"expected {expected}\nfound {found}", file=sys.stderr)
    faulthandler.cancel_dump_traceback_later()
    left = len(psutil.Process().children())
    print("| Kills | Searches and solves | Wrong answers | Processes left |\n| --- | --- | --- | --- |")
    print(f"| {killer.kills} | {questions} | {wrong} | {left} |")
    return 1 if wrong or left else 0


if __name__ == "__main__":
    sys.exit(main())
