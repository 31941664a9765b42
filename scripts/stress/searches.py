"""Many searches on one engine, changing games as it goes: memory and open files must stay flat."""

from __future__ import annotations

import argparse
import copy
import random
import sys

import psutil

from parsearch import Board, Engine
from parsearch.bench.scaling import call_the_roll
from parsearch.games.connect4 import Connect4

ALLOWED_GROWTH_MB = 16
DEPTH = 3


def new_game(step: int) -> type[Board]:
    """A class whose boards equal those of its siblings, but are worth something else."""

    class Race(Board):
        def __init__(self, salt: int) -> None:
            self.place, self.turn, self.salt = 0, 0, salt

        def legal_moves(self) -> range:
            return range(1, 4)

        def play(self, move: int) -> None:
            self.place += move
            self.turn ^= 1

        def outcome(self) -> None:
            return None

        def evaluate(self) -> int:
            return (self.place * step + self.salt) ** 2 % 101 - 50

        def clone(self) -> Race:
            return copy.copy(self)

        def __eq__(self, other: object) -> bool:
            return (self.place, self.turn) == (vars(other)["place"], vars(other)["turn"])

        def __hash__(self) -> int:
            return self.place

    return Race


def minimax(board: Board, depth: int) -> float:
    """For games that cannot end this early."""
    if depth == 0:
        return board.evaluate()
    scores = []
    for move in board.legal_moves():
        child = board.clone()
        child.play(move)
        scores.append(-minimax(child, depth - 1))
    return max(scores)


def usage() -> tuple[int, int, int]:
    """Megabytes, open files and threads, of this process and its workers together."""
    family = [psutil.Process(), *psutil.Process().children()]
    files = sum(p.num_handles() if sys.platform == "win32" else p.num_fds() for p in family)
    # Without the shared block, which has a fixed size but only counts as it is touched.
    memory = sum((info := p.memory_info()).rss - getattr(info, "shared", 0) for p in family)
    return memory >> 20, files, sum(p.num_threads() for p in family)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--searches", type=int, default=10_000)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    chance, wrong, readings = random.Random(0), 0, []
    openings = [Connect4() for _ in range(7)]
    for column, board in enumerate(openings):
        board.play(column)
    expected = [minimax(board, DEPTH) for board in openings]
    game = new_game(1)
    print(
        "| Searches | Memory (MB) | Open files | Threads | Wrong answers |\n| --- | --- | --- | --- | --- |"
    )
    with Engine(options.workers, table_mb=8) as engine:
        for count in range(1, options.searches + 1):
            if chance.random() < 0.1:
                game = new_game(chance.randrange(1, 100))
            if count % 10 < 3:
                column = chance.randrange(7)
                wrong += engine.search(openings[column], depth=DEPTH).score != expected[column]
            else:
                race = game(chance.randrange(3))  # type: ignore[call-arg]
                wrong += engine.search(race, depth=DEPTH).score != minimax(race, DEPTH)
            if count % max(1, options.searches // 5) == 0:
                # A search waits for no worker, so one may still be starting, or hold another game.
                call_the_roll(engine._dispatcher, openings[0])
                readings.append(usage())
                print(f"| {count:,} | {' | '.join(map(str, readings[-1]))} | {wrong} |", flush=True)
    memory, files, threads = (last - first for first, last in zip(readings[0], readings[-1], strict=True))
    return 1 if wrong or memory > ALLOWED_GROWTH_MB or files > 0 or threads > 0 else 0


if __name__ == "__main__":
    sys.exit(main())
