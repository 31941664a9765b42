"""A quick, seeded sample of games that are edited between runs. scripts/stress/oracle.py is the long one."""

import random

import pytest

from parsearch import Engine
from parsearch.identity import behaviour, shared_state
from tests.oracle.edits.author import author_of
from tests.oracle.edits.cases import WAYS, Case, random_case
from tests.oracle.edits.holders import HOLDERS
from tests.oracle.edits.judging import minimax, mistake_in, worth_of_moves
from tests.oracle.edits.runs import Answer, Question
from tests.oracle.edits.source import RULES, Edition
from tests.oracle.edits.trial import OPENINGS, Trial, steps_of
from tests.sampling import quick_one_in

HEURISTIC = ["evaluate edited"]  # only a book's answer to this step hangs on the holder
QUICK = {"backend": "plain", "workers": "one"}


@pytest.fixture(autouse=True)
def fewest_random_plies(monkeypatch):
    """As on a busy machine. That is the hardest case, and the same in every run."""
    monkeypatch.setattr(behaviour, "_SAMPLE_SECONDS", 0)
    monkeypatch.setattr(shared_state, "_FIRST_SECONDS", 0)


@pytest.fixture(scope="module")
def worker_processes():
    with Engine(2, table_mb=2) as engine:
        yield engine


def case_with(**fixed):
    return random_case(random.Random(str(fixed)), **fixed)


def assert_right(engine=None, skipped=(), **fixed):
    failures = Trial(case_with(**fixed)).run(engine, skipped).failures
    assert not failures, str(failures[0])


def hardest_reach(holder):
    """Random games do not show a deep rule, so its code must."""
    return "shallow" if HOLDERS[holder].is_hidden else "deep"


def ways_for(holder):
    return (
        ["reload"] + ["in_place"] * bool(HOLDERS[holder].in_place) + ["argument"] * HOLDERS[holder].is_option
    )


HOLDERS_AND_WAYS = [(holder, way) for holder in HOLDERS for way in ways_for(holder)]


@pytest.mark.parametrize(("holder", "way"), quick_one_in(2, HOLDERS_AND_WAYS))
def test_a_warm_engine(holder, way):
    assert_right(skipped=HEURISTIC, sharing="engine", holder=holder, way=way, equality="equality", **QUICK)


@pytest.mark.parametrize(
    ("sharing", "way"), [*(("engine", way) for way in WAYS["engine"]), ("resume", "reimport")]
)
def test_an_edit_of_the_heuristic(sharing, way):
    assert_right(sharing=sharing, holder="attribute", way=way, equality="equality", **QUICK)


@pytest.mark.parametrize("holder", quick_one_in(2, HOLDERS))
def test_a_book(holder):
    """What outlasts an edit of the heuristic outlasts a run without one."""
    way, reach = random.Random(holder).choice(ways_for(holder)), hardest_reach(holder)
    assert_right(skipped=["unedited"], sharing="book", holder=holder, way=way, reach=reach, **QUICK)


@pytest.mark.parametrize("holder", quick_one_in(3, HOLDERS))
def test_an_answer_file(holder):
    reach = hardest_reach(holder)
    assert_right(skipped=HEURISTIC, sharing="resume", holder=holder, way="reimport", reach=reach, **QUICK)


@pytest.mark.parametrize(
    ("holder", "way"),
    [
        ("import_in_function", "reload"),
        ("computed_import", "in_place"),
        ("file_in_cached_function", "cell"),
        ("player_in_list", "argument"),
    ],
)
def test_warm_worker_processes(worker_processes, holder, way):
    assert_right(
        worker_processes, sharing="engine", holder=holder, way=way, backend="plain", workers="processes"
    )


@pytest.mark.parametrize(("sharing", "holder"), [("book", "lambda_on_board"), ("resume", "imported_module")])
@pytest.mark.slow
def test_a_new_process(sharing, holder):
    """Each run costs a process, so it has only those that must recall and those that must not."""
    idle = ["unedited" if sharing == "book" else "evaluate edited", "edit undone"]
    assert_right(skipped=idle, sharing=sharing, holder=holder, way="restart", **QUICK)


@pytest.mark.usefixtures("unoptimised")
@pytest.mark.parametrize(
    ("sharing", "holder", "way"),
    [("cache", "helper_table_named_as_log", "in_place"), ("engine", "player_in_list", "argument")],
)
def test_a_compiled_game(sharing, holder, way):
    assert_right(
        sharing=sharing, holder=holder, way=way, equality="equality", backend="compiled", workers="one"
    )


# The oracle itself


@pytest.mark.parametrize(("holder", "way"), HOLDERS_AND_WAYS)
def test_each_edit_gives_the_game_that_the_judge_plays(holder, way):
    case, question = case_with(holder=holder, way=way, reach="shallow"), Question((1, 1, 1), 5)
    with author_of(case) as author:
        for step in steps_of(case):
            author.change_to(step.edition)
            assert minimax(author.new_board, *question) == max(
                worth_of_moves(case, step.edition, question).values()
            )


@pytest.mark.parametrize("reach", ["shallow", "deep"])
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_changes_the_values_of_two_openings(rule, reach):
    """A run leaves one question out."""
    case, changed = case_with(rule=rule, reach=reach), 0
    for question in (Question(moves, None) for moves in OPENINGS):
        old, new = (worth_of_moves(case, Edition(value, 3), question) for value in RULES[rule].values)
        changed += max(old.values()) != max(new.values())
    assert changed >= 2


def test_the_judge_refuses_an_altered_answer():
    worths = worth_of_moves(case_with(rule="limit", reach="shallow"), Edition(2, 3), Question((), None))
    right = Answer("win", 1, plies=7, move=1, is_recalled=False)
    assert mistake_in(right, worths) is None
    assert all(
        mistake_in(right._replace(**change), worths) for change in [{"plies": 5}, {"move": 2}, {"score": -1}]
    )


def test_a_case_comes_back_from_its_text():
    case = case_with()
    assert Case.parse(str(case)) == case
