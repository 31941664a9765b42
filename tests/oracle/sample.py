"""The quick, seeded sample that the tests run. scripts/stress/oracle.py is the long one."""

import random
import zlib

from tests.oracle.engines import Engines
from tests.oracle.features import QUICK_BUILDS, completed, in_build, mixture
from tests.oracle.series import QUESTIONS, Recipe, Series, Tally

# Features that can go wrong only, or mostly, with each other.
COMPANIONS = (
    "colour_swap extra_turns",
    "colour_swap extra_turns scored",
    "colour_swap rotations twofold extra_turns",
    "threefold cycle_2 reversible_plies",
    "threefold cycle_2 noisy_moves is_forcing",
    "threefold cycle_2 injective",
    "injective rotations worth_storing",
    "noisy_moves is_forcing twofold",
    "is_forcing threefold cycle_4 far_ply_limit",
    "noisy_moves is_forcing long_lines",
    "solving_moves score_bounds rotations extra_turns",
    "scored score_bounds limit_scores",
    "scored score_bounds float_scores",
    "scored score_bounds huge_floats",
    "scored score_bounds extreme_floats",
    "scored score_bounds huge_ints",
    "injective changing_rules changing_table changing_scale",
    "injective rotations held_twins",
    "duplicate_moves extra_turns",
    "null_move injective turnless_key long_lines",
)


def features_in(names):
    return completed(names.split())


def quick_build_for(names):
    """The place of the first compiled class that can have these features, or None."""
    features = frozenset(names.split())
    fitting = (place for place, build in enumerate(QUICK_BUILDS) if in_build(features, build) is not None)
    return next(fitting, None)


def recipes(features, modes, build=None):
    """One for each of `modes`, with seeds that stay the same when other tests come and go."""
    if build is not None:
        features = in_build(features, QUICK_BUILDS[build])
    name = " ".join(sorted(features))
    return [
        Recipe(build, mode, features, zlib.crc32(f"{name} {place}".encode()))
        for place, mode in enumerate(modes)
    ]


def mixed_recipes(mode, count, build=None):
    chance = random.Random(f"{mode} {build}")
    hooks = None if build is None else QUICK_BUILDS[build]
    return [Recipe(build, mode, mixture(chance, hooks), chance.getrandbits(32)) for _ in range(count)]


def assert_all_right(recipes):
    """Returns the counts. A failure lists each wrong answer with the command that replays it."""
    tally = Tally()
    with Engines() as engines:
        for recipe in recipes:
            count = QUESTIONS // 2 if recipe.mode == "lockstep" else QUESTIONS  # taking turns is slow
            tally.add(Series(recipe).run(engines, range(count)))
    assert not tally.failures, "\n".join(["wrong answers:", *map(str, tally.failures)])
    return tally.counts
