"""Measures each step of docs/tutorial.md, with the classes taken from the page itself."""

from __future__ import annotations

import argparse
import contextlib
import io
import random
import re
import statistics
import time
from pathlib import Path
from typing import Any

from parsearch import Board, Engine, Result

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"
STEPS = {
    "Evaluated": "2. `evaluate`",
    "Compiled": "3. `@compiled`",
    "Ordered": "4. `move_value`",
    "Mirrored": "5. Symmetry",
    "Annotated": "7. `Final`",
    "Plain": "Without the decorator: `undo` and the table",
}


def run_page() -> dict[str, Any]:
    blocks = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    with contextlib.redirect_stdout(io.StringIO()):
        exec("\n".join(blocks), globals())
    return globals()


def timed_search(board: Board, depth: int, seed: int, workers: int = 1) -> tuple[Result, float]:
    """The result on a new, started engine, and the processor time that this process spent on it."""
    with Engine(workers=workers, table_mb=64) as engine:
        engine.search(board, depth=1)
        began = time.process_time()
        result = engine.search(board, depth=depth, seed=seed)
        return result, time.process_time() - began


def wins(challenger: type[Board], holder: type[Board], games: int) -> int:
    """At depth 2, with the sides alternating, after one random move each."""
    won, chance = 0, random.Random(0)
    with Engine(workers=1) as engine:
        for game in range(games):
            boards = [challenger(), holder()] if game % 2 else [holder(), challenger()]
            plies = 0
            while boards[0].outcome() is None:
                board = boards[boards[0].turn]
                move = chance.choice(list(board.legal_moves()))
                if plies >= 2:
                    move = engine.search(board, depth=2, seed=game).move
                for each in boards:
                    each.play(move)
                plies += 1
            won += type(boards[1 - boards[0].turn]) is challenger
    return won


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=7)
    parser.add_argument("--seeds", type=int, default=3, help="each figure is the median over this many")
    parser.add_argument("--games", type=int, default=40, help="of the match that measures `evaluate`")
    parser.add_argument("--workers", type=int, default=2, help="for step 6; 1 leaves it out")
    options = parser.parse_args()
    page, seeds = run_page(), range(options.seeds)

    won = wins(page["Evaluated"], page["Rules"], options.games)
    print(f"With `evaluate`, the game beats step 1 in {won} of {options.games} games at depth 2.\n")
    print(f"| Step | Evaluations at depth {options.depth} | CPU seconds | Gain over step 2 |")
    print("| --- | ---: | ---: | ---: |")
    scores, times = set(), []
    for name, step in STEPS.items():
        runs = [timed_search(page[name](), options.depth, seed) for seed in seeds]
        scores |= {result.score for result, _ in runs}
        evaluations = statistics.median_low(result.evaluations for result, _ in runs)
        times.append(max(1e-6, statistics.median(seconds for _, seconds in runs)))
        print(f"| {step} | {evaluations:,} | {times[-1]:.3f} | {times[0] / times[-1]:,.1f}x |", flush=True)
    if len(scores) > 1:
        raise SystemExit(f"the steps disagree on the score: {sorted(scores)}")

    if options.workers > 1:
        depth = options.depth + 3  # long enough for the workers to share
        alone, together = (
            statistics.median(
                timed_search(page["Mirrored"](), depth, seed, count)[0].seconds for seed in seeds
            )
            for count in (1, options.workers)
        )
        print(f"\nStep 6: {options.workers} workers are {alone / together:.2f}x as fast at depth {depth}.")


if __name__ == "__main__":
    main()
