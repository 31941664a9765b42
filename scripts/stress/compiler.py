"""Compares random programs, compiled and interpreted: their results, and the boards that they leave.

Exits with 1 if one differs in silence, or crashes the compiler. `--show N` prints one with its verdict.
"""

from __future__ import annotations

import argparse
import collections
import gc
import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.compiler.programs.loading import program
from tests.compiler.programs.trial import FAULTS, Verdict, verdicts_on

BATCH, REPORT_EVERY = 100, 1000


def try_batch(options: argparse.Namespace, numbers: range) -> list[Verdict]:
    gc.set_threshold(200_000)  # or collecting takes a seventh of the time
    is_optimised = numbers.start // BATCH % options.optimise_every == 0
    return verdicts_on([program(options.seed, number) for number in numbers], level=3 if is_optimised else 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=20_000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--optimise-every",
        type=int,
        default=1,
        metavar="N",
        help="spare the other batches LLVM's optimiser, which takes most of the time",
    )
    parser.add_argument("--show", type=int, metavar="N")
    parser.add_argument(
        "--verbose", action="store_true", help="also name each program that stops or is refused"
    )
    options = parser.parse_args()
    if options.show is not None:
        text = program(options.seed, options.show)
        print(text, *verdicts_on([text])[0], sep="\n")
        return 0

    numbers = range(options.first, options.first + options.programs)
    batches = [numbers[start : start + BATCH] for start in range(0, len(numbers), BATCH)]
    kinds, reasons, began = collections.Counter[str](), collections.Counter[Verdict](), time.perf_counter()
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        for batch, verdicts in zip(
            batches, pool.map(try_batch, [options] * len(batches), batches), strict=True
        ):
            for number, verdict in zip(batch, verdicts, strict=True):
                kinds[verdict.kind] += 1
                reasons[verdict] += verdict.kind in ("stops", "refused")
                if verdict.kind in FAULTS or (options.verbose and verdict.detail):
                    print(f"program {number}: {verdict.kind}: {verdict.detail:.700}", flush=True)
                if kinds.total() % REPORT_EVERY == 0 or number == numbers[-1]:
                    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
                    print(
                        f"{kinds.total():,} programs in {time.perf_counter() - began:.0f} s: {counts}",
                        flush=True,
                    )
    for (kind, detail), count in (+reasons).most_common():
        print(f"{count:6} {kind}: {detail}")
    return any(kinds[kind] for kind in FAULTS)


if __name__ == "__main__":
    sys.exit(main())
