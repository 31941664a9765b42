"""The oracle itself: its games keep the contract, its two minimaxes agree, and its judge can say no."""

import dataclasses
import subprocess
import sys

import pytest

from tests.oracle import board_minimax
from tests.oracle.engines import ask_fresh_engine
from tests.oracle.judging import Wrong
from tests.oracle.notations import score_of
from tests.oracle.sample import features_in, mixed_recipes, recipes
from tests.oracle.series import Recipe, Series
from tests.parallel.processes import PROJECT


def test_boards_play_the_graph_that_the_oracle_searches():
    for series in map(Series, mixed_recipes("one", 30)):
        for question in series.questions[:5]:
            judge = series.judge_for(question)
            kind, size = judge.minimax.worth(judge.root, 2)
            if kind == 0 or judge.minimax.scored:
                size = score_of(size, judge.scale)
            assert board_minimax.minimax(judge.board, 2) == (kind, size)


@pytest.mark.parametrize("change", [{"score": 7}, {"outcome": "win", "score": 1, "plies": 0}, {"pv": ()}])
def test_the_judge_refuses_an_altered_answer(change):
    series = Series(*recipes(features_in("clone equality"), ["one"]))
    question = next(question for question in series.questions if question.kind == "depth")
    judge = series.judge_for(question)
    answer = ask_fresh_engine(judge.board, question)
    judge.check(answer, lambda: answer)
    altered = answer._replace(lines=(dataclasses.replace(answer.lines[0], **change), *answer.lines[1:]))
    with pytest.raises(Wrong):
        judge.check(altered, lambda: answer)


def test_a_recipe_comes_back_from_its_text():
    for recipe in mixed_recipes("one", 3) + mixed_recipes("lockstep", 3, 1) + recipes(frozenset(), ["one"]):
        assert Recipe.parse(str(recipe)) == recipe


@pytest.mark.parametrize(
    ("options", "last_words"),
    [
        ("--questions 40 --only plain lockstep", "subtrees cut"),
        ("--replay plain:lockstep:clone+equality:1 --question 3", "0 wrong"),
        ("--questions 0 --edits 3 --only plain one engine constant", "3 edited games, 0 wrong"),
        ("--replay-edits book:reload:constant:limit:deep:default:plain:one:1", "0 wrong"),
    ],
)
@pytest.mark.slow
def test_the_script(options, last_words):
    command = [sys.executable, PROJECT / "scripts" / "stress/oracle.py", *options.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stderr, done.returncode) == ("", 0), done.stdout
    assert last_words in done.stdout
