"""A series: one random game, and questions about it that one engine answers in a row."""

import functools
import random
import threading
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.oracle.boards import Boards
from tests.oracle.engines import ask_fresh_engine, random_setup
from tests.oracle.features import ALL, BUILDS, SCALES, draw_at
from tests.oracle.games import random_editions
from tests.oracle.judging import Judge, Wrong
from tests.oracle.questions import random_questions

QUESTIONS = 20
_PATIENCE_SECONDS = 60  # then a search that hangs is stopped, and its answer is judged as it stands


class Recipe(NamedTuple):
    """All that a series is made from. As text, it is what `--replay` takes."""

    build: int | None  # the compiled class, by its place in `BUILDS`
    mode: str
    features: frozenset
    seed: int

    @property
    def backend(self):
        return "plain" if self.build is None else "compiled"

    def __str__(self):
        backend = "plain" if self.build is None else f"compiled{self.build}"
        return f"{backend}:{self.mode}:{'+'.join(name for name in ALL if name in self.features)}:{self.seed}"

    @classmethod
    def parse(cls, text):
        backend, mode, names, seed = text.split(":")
        build = None if backend == "plain" else int(backend.removeprefix("compiled"))
        return cls(build, mode, frozenset(names.split("+")) - {""}, int(seed))


class Failure(NamedTuple):
    recipe: Recipe
    number: int  # of the question
    promise: str
    facts: str

    def __str__(self):
        replay = f"python scripts/stress/oracle.py --replay {self.recipe} --question {self.number}"
        return f"{self.promise}: {self.facts}\n    {replay}"


@dataclass
class Tally:
    """Counts by (heading, name), and the wrong answers."""

    counts: Counter = field(default_factory=Counter)
    failures: list = field(default_factory=list)

    def add(self, other):
        self.counts.update(other.counts)
        self.failures += other.failures


class Series:
    def __init__(self, recipe):
        self.recipe = recipe
        chance = random.Random(recipe.seed)
        self.setup = random_setup(recipe.mode, chance)
        scale = next((name for name in SCALES if name in recipe.features), "small")
        self.editions = random_editions(recipe.features, scale, chance)
        build = None if recipe.build is None else BUILDS[recipe.build]
        self._boards = [Boards(edition, build) for edition in self.editions]
        self.questions = list(random_questions(self.editions, QUESTIONS, self._most_nodes(), chance))

    def _most_nodes(self):
        """The size of an unpruned tree. Where the table works, the engine sees only a small part of it."""
        features = self.recipe.features
        has_key = (
            self.recipe.build is not None or "injective" in features or {"clone", "equality"} <= features
        )
        has_room = self.setup.table_mb > 0.1 and self.setup.table_plies is None
        if has_key and has_room and not draw_at(features) and "poor_hash" not in features:
            return 100_000
        return 1500 if self.recipe.build is not None or not features.isdisjoint({"clone", "undo"}) else 400

    def judge_for(self, question):
        edition = question.edition
        return Judge(self.editions[edition], self._boards[edition], question, self.recipe.mode == "book")

    def run(self, engines, numbers=range(QUESTIONS)):
        tally = Tally()
        with engines.engine_for(self.setup) as engine:
            watchdog = threading.Timer(_PATIENCE_SECONDS, engine.stop)
            watchdog.start()
            try:
                for number in numbers:
                    self._ask(engine, number, tally)
            finally:
                watchdog.cancel()
        return tally

    def _ask(self, engine, number, tally):
        recipe, question = self.recipe, self.questions[number]
        judge = self.judge_for(question)
        counts = tally.counts
        counts.update(("feature", name) for name in recipe.features)
        counts.update([("backend", recipe.backend), ("mode", recipe.mode), ("kind", question.kind)])
        try:
            answer = engine.ask(judge.board, question)
        except Exception as error:
            tally.failures.append(Failure(recipe, number, f"raised {type(error).__name__}", str(error)))
            return
        counts["outcome", answer.lines[0].outcome or "unproven"] += 1
        counts["nodes", recipe.backend] += answer.nodes
        if recipe.mode == "book" and answer.nodes == 0 and answer.lines[0].move is not None:
            counts["answers from a book", recipe.backend] += 1
        if recipe.mode == "lockstep":
            counts["bounds adopted", recipe.backend] += answer.adopted
            counts["subtrees cut", recipe.backend] += answer.cuts
            counts["questions that shared", recipe.backend] += answer.adopted > 0
        try:
            judge.check(answer, functools.partial(ask_fresh_engine, judge.board, question))
        except Wrong as wrong:
            tally.failures.append(Failure(recipe, number, *wrong.args))
