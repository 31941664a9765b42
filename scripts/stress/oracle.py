"""Puts random questions about random games to the engine, and judges each by unpruned minimax.

It also edits games between runs that share an engine, a book, the cache or an answer file.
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
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.oracle.edits.cases import Case, random_case
from tests.oracle.edits.source import files_of
from tests.oracle.edits.trial import Trial, steps_of
from tests.oracle.engines import MODES, Engines
from tests.oracle.features import BUILDS, mixture
from tests.oracle.series import QUESTIONS, Recipe, Series, Tally

MODE_WEIGHTS = (35, 40, 5, 20)
GAMES_A_BATCH = 100
QUESTIONS_AN_EDITED_GAME = 100


def random_recipe(chance: random.Random) -> Recipe:
    build = chance.choice((None, chance.randrange(len(BUILDS))))
    features = mixture(chance, None if build is None else BUILDS[build])
    (mode,) = chance.choices(MODES, MODE_WEIGHTS)
    return Recipe(build, mode, features, chance.getrandbits(32))


def chosen(draw: Callable[[], Recipe | Case], count: int, only: list[str], without: list[str]) -> list:
    """Empty if no game of this kind has the names."""
    games, misses = [], 0
    while len(games) < count and (games or misses < 10_000):
        game = draw()
        names = set(game) if isinstance(game, Case) else {*game.features, game.backend, game.mode}
        if names.issuperset(only) and names.isdisjoint(without):
            games.append(game)
        else:
            misses += 1
    return games


def run_batch(games: list[Recipe | Case]) -> Tally:
    tally = Tally()
    with Engines() as engines:
        for game in games:
            tally.add(Trial(game).run() if isinstance(game, Case) else Series(game).run(engines))
    return tally


def run(games: list[Recipe | Case], jobs: int) -> Tally:
    batches = [games[start : start + GAMES_A_BATCH] for start in range(0, len(games), GAMES_A_BATCH)]
    total, done, began = Tally(), Counter(), time.perf_counter()
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        for batch, tally in zip(batches, pool.map(run_batch, batches), strict=True):
            total.add(tally)
            done.update(map(type, batch))
            for failure in tally.failures:
                print(failure)
            progress = f"{done[Recipe] * QUESTIONS:,} questions, {done[Case]:,} edited games"
            print(
                f"{progress}, {len(total.failures):,} wrong, {time.perf_counter() - began:.0f} s", flush=True
            )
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


def replay_edits(case: Case) -> Tally:
    steps = steps_of(case)
    for name, text in files_of(case, steps[0].edition, Path()).items():
        print(f"# {name}\n{text}")
    for step in steps:
        print(f"{step.name}: {step.edition}")
    tally = Trial(case).run()
    for failure in tally.failures:
        print(failure)
    print(f"{len(tally.failures)} wrong")
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=100_000)
    parser.add_argument("--edits", type=int, help="edited games; by default one for every 100 questions")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="processes that ask and judge")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="as in a recipe or a case")
    parser.add_argument("--without", nargs="+", default=[], metavar="NAME", help="the same, to leave out")
    parser.add_argument("--replay", type=Recipe.parse, metavar="RECIPE", help="as a wrong answer prints it")
    parser.add_argument("--question", type=int, choices=range(QUESTIONS), metavar="N", help="with --replay")
    parser.add_argument("--replay-edits", type=Case.parse, metavar="CASE", help="as a wrong answer prints it")
    options = parser.parse_args()
    if options.replay_edits:
        return bool(replay_edits(options.replay_edits).failures)
    if options.replay:
        return bool(replay(options.replay, options.question).failures)

    chance, names = random.Random(options.seed), (options.only, options.without)
    edits = options.questions // QUESTIONS_AN_EDITED_GAME if options.edits is None else options.edits
    games = chosen(lambda: random_recipe(chance), math.ceil(options.questions / QUESTIONS), *names)
    games += chosen(lambda: random_case(chance), edits, *names)
    if not games:
        parser.error("no game fits; features.py and edits/cases.py in tests/oracle have the names")
    tally = run(games, options.jobs)
    print_counts(tally)
    return bool(tally.failures)


if __name__ == "__main__":
    sys.exit(main())
