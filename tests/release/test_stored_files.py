"""What users stored for their own games with a release opens whole, and never outlives the rules."""

import importlib
import json
import os
import shutil
import sys
import time
import types
from pathlib import Path

import pytest

from parsearch.cli.app import run
from tests.peers import can_run
from tests.release.own_games import ALONE, SAMPLES, evaluating, solving

STORED = Path(__file__).parent / "1.0.0" / "own"
FORMAT_2 = Path(__file__).parent / "format-2"
REFUSED = 2

NAMES = [name for name in SAMPLES if can_run(name)]
EDITED = [name for name in NAMES if SAMPLES[name].edit]
TRAINED = [name for name in NAMES if SAMPLES[name].is_trained]
WITH_HEURISTIC = [name for name in EDITED if "WEIGHT" in (STORED / SAMPLES[name].edit[0]).read_text()]

known_by_bytecode = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="a book of format 1 knows rules by the bytecode of Python 3.11"
)


def each_book(names):
    marked = [pytest.param(name, marks=() if name == "named" else known_by_bytecode) for name in names]
    return pytest.mark.parametrize("name", marked)


@pytest.fixture(autouse=True)
def command(tmp_path, monkeypatch, capsys):
    """Runs in a copy of the stored folder, and reads the games' files anew each time."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def command(*words):
        earlier = set(sys.modules)
        status = run([*words, "--json"])
        for name in sys.modules.keys() - earlier:
            if Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "").parent == tmp_path:
                del sys.modules[name]
        importlib.invalidate_caches()
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err

    return command


def records(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def values(answers):
    return [(answer["outcome"], answer["score"], answer["plies"]) for answer in answers]


def edit(file, old, new):
    text = Path(file).read_text()
    assert text.count(old) == 1
    Path(file).write_text(text.replace(old, new))


AFTER_THE_EDIT = {}  # by name, since several tests need them


def values_after_the_edit(name, command):
    edit(*SAMPLES[name].edit)
    if name not in AFTER_THE_EDIT:
        status, answers, err = command(*solving(name), "--plain")
        assert status == 0, err
        assert values(answers) != values(records(STORED / f"{name}.jsonl"))
        AFTER_THE_EDIT[name] = values(answers)
    return AFTER_THE_EDIT[name]


def assert_book_is_whole(name, command):
    status, answers, err = command(*solving(name), "--book", f"{name}.book")
    assert status == 0, err
    assert values(answers) == values(records(f"{name}.jsonl"))
    assert [answer["nodes"] for answer in answers] == [0] * len(answers)


def assert_book_gives_no_answer_after_the_edit(name, command):
    right, before = values_after_the_edit(name, command), Path(f"{name}.book").read_bytes()
    status, answers, _ = command(*solving(name), "--plain", "--book", f"{name}.book")
    if status == REFUSED:
        assert (answers, Path(f"{name}.book").read_bytes()) == ([], before)
    else:
        assert values(answers) == right


# Books


@each_book(NAMES)
def test_a_book_answers_at_once_and_again_until_the_rules_change(name, command):
    assert_book_is_whole(name, command)
    assert_book_is_whole(name, command)
    if name in EDITED:
        assert_book_gives_no_answer_after_the_edit(name, command)


@each_book(NAMES)
def test_a_book_that_is_first_opened_at_a_later_position_stays_whole(name, command):
    last = records(f"{name}.jsonl")[-1]
    words = ["solve", *SAMPLES[name].game.split(), last["position"], *ALONE]
    status, answers, err = command(*words, "--book", f"{name}.book")
    assert status == 0, err
    assert (values(answers), answers[0]["nodes"]) == (values([last]), 0)
    assert_book_is_whole(name, command)


@each_book(WITH_HEURISTIC)
def test_a_book_outlasts_an_edit_of_the_heuristic(name, command):
    edit(SAMPLES[name].edit[0], "WEIGHT = 3", "WEIGHT = 5")
    assert_book_is_whole(name, command)


def test_a_book_outlasts_tidying_under_a_rules_id(command):
    edit("named.py", "self.turn = 1 - self.turn", "self.turn ^= 1")
    assert_book_is_whole("named", command)


@each_book(EDITED)
def test_a_book_that_is_first_opened_after_an_edit_gives_no_answer_of_the_old_rules(name, command):
    if name == "named":  # format 1 holds nothing of such rules but their name
        edit("named.py", "take-two", "take-three")
    assert_book_gives_no_answer_after_the_edit(name, command)


# Evaluations


@pytest.mark.parametrize("name", TRAINED)
def test_an_evaluation_gives_the_scores_that_it_gave(name, command):
    status, answers, err = command(*evaluating(name))
    assert status == 0, err
    assert values(answers) == values(records(f"{name}-evaluated.jsonl"))


@pytest.mark.parametrize("name", TRAINED)
def test_an_evaluation_opens_at_a_later_position(name, command):
    last = records(f"{name}-evaluated.jsonl")[-1]
    Path(f"{name}.txt").write_text(f"moves\n{last['position']}\n")
    status, answers, err = command(*evaluating(name))
    assert (status, values(answers)) == (0, values([last])), err


@pytest.mark.parametrize("name", [name for name in TRAINED if name in EDITED and "easyai" not in name])
def test_an_evaluation_is_refused_for_other_rules(name, command):
    """Of a class that needs arguments, format 1 has one sample, from a position that it does not name."""
    edit(*SAMPLES[name].edit)
    status, answers, _ = command(*evaluating(name))
    assert (status, answers) == (REFUSED, [])


# Answer files


def assert_resumes_with_nothing_to_do(words, output, command):
    status, answers, summary = command(*words, "--output", output, "--resume")
    assert (status, answers) == (0, []), summary
    assert summary.endswith(f", {len(records(output))} from the earlier run\n")
    for old, new in zip(records(STORED / output), records(output), strict=True):
        assert all(new[field] == old[field] for field in old.keys() - {"format", "question"})


@pytest.mark.parametrize("name", NAMES)
def test_a_resumed_solve_works_nothing_out_again(name, command):
    assert_resumes_with_nothing_to_do(solving(name), f"{name}.jsonl", command)
    assert_resumes_with_nothing_to_do(solving(name), f"{name}.jsonl", command)


@pytest.mark.parametrize("name", TRAINED)
def test_a_resumed_search_knows_its_evaluation(name, command):
    assert_resumes_with_nothing_to_do(evaluating(name), f"{name}-evaluated.jsonl", command)


@pytest.mark.parametrize("name", NAMES)
def test_a_file_that_was_cut_short_is_finished(name, command):
    output, words = Path(f"{name}.jsonl"), [*solving(name), "--plain"]
    output.write_text("".join(output.read_text().splitlines(keepends=True)[:-1]))
    status, answers, err = command(*words, "--output", output.name, "--resume")
    assert (status, len(answers)) == (0, 1), err
    assert values(records(output)) == values(records(STORED / output))
    assert command(*words, "--output", output.name, "--resume")[:2] == (0, [])


@pytest.mark.parametrize("name", EDITED)
def test_a_resume_keeps_no_answer_of_the_old_rules(name, command):
    right, output = values_after_the_edit(name, command), Path(f"{name}.jsonl")
    os.utime(output, (0, time.time() - 60))  # its records know nothing of some of the game's files
    status, _, _ = command(*solving(name), "--plain", "--output", output.name, "--resume")
    if status == REFUSED:
        assert output.read_bytes() == (STORED / output).read_bytes()
    else:
        assert values(records(output)) == right


# Format 2


@pytest.mark.parametrize("name", NAMES)
def test_files_of_format_2_open_whole(name, command, tmp_path):
    shutil.copytree(FORMAT_2, tmp_path, dirs_exist_ok=True)
    assert_book_is_whole(name, command)
    status, answers, err = command(*solving(name), "--output", f"{name}.jsonl", "--resume")
    assert (status, answers, records(f"{name}.jsonl")) == (0, [], records(FORMAT_2 / f"{name}.jsonl")), err
    if name in TRAINED:
        status, answers, err = command(*evaluating(name))
        assert (status, values(answers)) == (0, values(records(f"{name}-evaluated.jsonl"))), err


def test_a_resume_does_not_hang_on_what_else_was_imported(command, tmp_path, monkeypatch):
    """The game imports from `parsearch.games`, which is not this module."""
    shutil.copytree(FORMAT_2, tmp_path, dirs_exist_ok=True)
    namesake = types.ModuleType("unrelated.games")
    namesake.__file__ = str(tmp_path / "games.py")
    Path(namesake.__file__).write_text("import random\n")
    monkeypatch.setitem(sys.modules, namesake.__name__, namesake)
    assert command(*solving("variant"), "--output", "variant.jsonl", "--resume")[:2] == (0, [])
