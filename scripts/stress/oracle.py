"""Puts random questions about random games to the engine, and judges each by unpruned minimax.

Exits with 1 if an answer is wrong. The games, the questions and the judge are in tests/oracle/.
"""

from __future__ import annotations

import argparse
import itertools
import math
import multiprocessing
import random
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.oracle.engines import MODES, Engines
from tests.oracle.features import BUILDS, mixture
from tests.oracle.series import QUESTIONS, Recipe, Series, Tally

MODE_WEIGHTS = (35, 40, 5, 20)
SERIES_A_BATCH = 100


def random_recipe(chance: random.Random) -> Recipe:
    build = chance.choice((None, chance.randrange(len(BUILDS))))
    features = mixture(chance, None if build is None else BUILDS[build])
    (mode,) = chance.choices(MODES, MODE_WEIGHTS)
    return Recipe(build, mode, features, chance.getrandbits(32))


def run_batch(recipes: list[Recipe]) -> Tally:
    tally = Tally()
    with Engines() as engines:
        for recipe in recipes:
            tally.add(Series(recipe).run(engines))
    return tally


def run(recipes: list[Recipe], jobs: int) -> Tally:
    batches = [recipes[start : start + SERIES_A_BATCH] for start in range(0, len(recipes), SERIES_A_BATCH)]
    total, done, began = Tally(), 0, time.perf_counter()
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        for batch, tally in zip(batches, pool.map(run_batch, batches), strict=True):
            total.add(tally)
            done += len(batch) * QUESTIONS
            for failure in tally.failures:
                print(failure)
            seconds = time.perf_counter() - began
            print(f"{done:,} questions, {len(total.failures):,} wrong, {seconds:.0f} s", flush=True)
    return total


def print_counts(tally: Tally) -> None:
    counts = tally.counts + Counter(("wrong", failure.promise) for failure in tally.failures)
    for heading, rows in itertools.groupby(sorted(counts.items()), key=lambda row: row[0][0]):
        print(f"\n{heading}")
        for (_, name), count in rows:
            print(f"  {name:<32}{count:>12,}")


def replay(recipe: Recipe, number: int | None) -> Tally:
    """With a question's number, find the fewest questions before it that still make its answer wrong."""
    series = Series(recipe)
    numbers = list(range(QUESTIONS if number is None else number + 1))
    with Engines() as engines:
        tally = series.run(engines, numbers)
        if number is not None and any(failure.number == number for failure in tally.failures):
            for dropped in range(number):
                fewer = [each for each in numbers if each != dropped]
                trial = series.run(engines, fewer)
                if any(failure.number == number for failure in trial.failures):
                    numbers, tally = fewer, trial
    for edition in sorted({series.questions[each].edition for each in numbers}):
        print(f"edition {edition}, on the scale {series.editions[edition].scale}")
        for index, node in enumerate(series.editions[edition].graph.nodes):
            print(f"  {index}: {node}")
    print(series.setup)
    for each in numbers:
        print(each, series.questions[each])
    for failure in tally.failures:
        print(failure)
    print(f"{len(tally.failures)} wrong")
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="processes that ask and judge")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="features, a backend or a mode")
    parser.add_argument("--without", nargs="+", default=[], metavar="NAME", help="the same, to leave out")
    parser.add_argument("--replay", type=Recipe.parse, metavar="RECIPE", help="as a wrong answer prints it")
    parser.add_argument("--question", type=int, choices=range(QUESTIONS), metavar="N", help="with --replay")
    options = parser.parse_args()
    if options.replay:
        return bool(replay(options.replay, options.question).failures)

    chance, recipes, misses = random.Random(options.seed), [], 0
    while len(recipes) < math.ceil(options.questions / QUESTIONS):
        recipe = random_recipe(chance)
        names = {*recipe.features, recipe.backend, recipe.mode}
        if names.issuperset(options.only) and names.isdisjoint(options.without):
            recipes.append(recipe)
        elif not recipes and (misses := misses + 1) > 10_000:
            parser.error("no game fits --only and --without; tests/oracle/features.py has the names")
    tally = run(recipes, options.jobs)
    print_counts(tally)
    return bool(tally.failures)


if __name__ == "__main__":
    sys.exit(main())
