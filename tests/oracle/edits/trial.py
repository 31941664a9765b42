"""A trial: some runs of one case, with edits between them, and the verdict on each."""

import random
from typing import NamedTuple

from tests.oracle.edits.author import author_of
from tests.oracle.edits.cases import STORED, Case
from tests.oracle.edits.judging import mistake_in, worth_of_moves
from tests.oracle.edits.runs import Question, Refused, Runs
from tests.oracle.edits.source import RULES, Edition
from tests.oracle.series import Tally

OPENINGS = [(1,) * plies for plies in range(4)]  # legal under all the rules


class Failure(NamedTuple):
    case: Case
    step: str
    promise: str
    facts: str

    def __str__(self):
        replay = f"python scripts/stress/oracle.py --replay-edits {self.case}"
        return f"{self.promise}, in the run {self.step!r}: {self.facts}\n    {replay}"


class Step(NamedTuple):
    name: str
    edition: Edition
    questions: list


def steps_of(case):
    chance = random.Random(case.seed)
    old, new = chance.sample(RULES[case.rule].values, 2)
    editions = {"first": Edition(old, 3), "unedited": Edition(old, 3)}
    if case.backend == "plain" or chance.random() < 0.3:  # each edition is compiled anew
        editions["evaluate edited"] = Edition(old, 2)
    weight = list(editions.values())[-1].weight if case.sharing != "resume" else 3
    editions |= {"rule edited": Edition(new, weight), "edit undone": Edition(old, weight)}
    depths = [None] if case.sharing in STORED else [None, 3]
    questions = [Question(moves, depth) for moves in OPENINGS for depth in depths]
    return [Step(name, each, chance.sample(questions, len(questions) - 1)) for name, each in editions.items()]


class Trial:
    def __init__(self, case):
        self.case, self.tally = case, Tally()
        self._stored_for, self._stored = None, set()

    def run(self, warm_engine=None, skipped=()):
        with author_of(self.case) as author, Runs(author, warm_engine) as runs:
            for step in (each for each in steps_of(self.case) if each.name not in skipped):
                author.change_to(step.edition)
                try:
                    answers = runs.answers(step.questions)
                except Refused as refusal:
                    self._judge_refusal(step, refusal)
                except Exception as error:
                    self._fail(step, f"raised {type(error).__name__}", str(error))
                else:
                    self._judge_answers(step, answers)
                if self.tally.failures:
                    break
        self.tally.counts.update([("edits sharing", self.case.sharing), ("edits by", self.case.way)])
        return self.tally

    def _what_is_stored_for(self, edition):
        """A book must outlast an edit of the heuristic. An answer file need not."""
        return (edition.value,) if self.case.sharing == "book" else edition

    def _judge_refusal(self, step, refusal):
        self.tally.counts["runs of edited games", "refused"] += 1
        if step.name == "edit undone" and self.case.way == "in_place":
            return  # the old rule is back, but maybe as other code
        if self._stored_for in (None, self._what_is_stored_for(step.edition)):
            self._fail(step, "needless refusal", str(refusal))

    def _judge_answers(self, step, answers):
        self.tally.counts["runs of edited games", "answered"] += 1
        if self._stored_for != self._what_is_stored_for(step.edition):
            self._stored_for, self._stored = self._what_is_stored_for(step.edition), set()
        for question, answer in zip(step.questions, answers, strict=True):
            if mistake := mistake_in(answer, worth_of_moves(self.case, step.edition, question)):
                return self._fail(step, "wrong after an edit", f"{question}: {mistake}")
            if self.case.sharing in STORED and question in self._stored and not answer.is_recalled:
                return self._fail(step, "stored answer lost", str(question))
        self._stored.update(step.questions)
        return None

    def _fail(self, step, promise, facts):
        self.tally.failures.append(Failure(self.case, step.name, promise, facts))
