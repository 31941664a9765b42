"""All that a release's user docs showed is still there. Each release wrote its folder with `record.py`."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from parsearch.cli.app import run
from tests.peers import can_run
from tests.release import interface

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/python.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def recorded(release, part):
    return {
        name: entry
        for name, entry in json.loads((release / f"{part}.json").read_text()).items()
        if can_run(name)
    }


def test_the_first_release_is_recorded():
    assert HERE / "1.0.0" in RELEASES and list(HERE.glob("1.0.0/answers/*.jsonl"))


@each_release
def test_python_names_and_arguments(release):
    released = recorded(release, "python")
    assert interface.breaks(released, interface.python_interface(released)) == []


@each_release
def test_commands_and_options(release):
    assert interface.breaks(recorded(release, "commands"), interface.command_interface()) == []


@each_release
def test_uci_options(release, tmp_path):
    assert interface.breaks(recorded(release, "uci"), interface.uci_interface(tmp_path)) == []


@pytest.mark.parametrize(
    "sample", sorted({name.partition(": ")[0] for each in RELEASES for name in recorded(each, "fields")})
)
def test_json_fields(sample, tmp_path):
    present = {
        f"{sample}: {name}": entry for name, entry in interface.json_interface(sample, tmp_path).items()
    }
    for release in RELEASES:
        fields = recorded(release, "fields").items()
        released = {name: entry for name, entry in fields if name.startswith(f"{sample}: ")}
        assert interface.breaks(released, present) == []


@pytest.mark.parametrize(
    "answers",
    sorted(path for path in HERE.glob("*/answers/*.jsonl") if can_run(path.stem)),
    ids=lambda path: f"{path.parts[-3]}-{path.stem}",
)
def test_answer_files_resume_and_are_still_written_so(answers, tmp_path, monkeypatch, capsys):
    shutil.copytree(answers.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    positions = answers.with_suffix(".txt")
    words = shlex.split(positions.read_text().splitlines()[0].removeprefix("# parsearch "))
    words += ["--file", positions.name, "--json"]

    assert run([*words, "--output", answers.name, "--resume"]) == 0
    out, summary = capsys.readouterr()
    assert out == "" and summary.endswith(f", {len(answers.read_text().splitlines())} from the earlier run\n")
    assert Path(answers.name).read_bytes() == answers.read_bytes()

    assert run([*words, "--output", "new.jsonl"]) == 0
    old, new = (json.loads(path.read_text().splitlines()[0]) for path in (answers, Path("new.jsonl")))
    assert old.keys() <= new.keys() and old["question"].items() <= new["question"].items()


@pytest.mark.parametrize(
    ("present", "is_kept"),
    [
        ("a b=1 * c=2", True),
        ("a b=1 e=0 * d=0 c=2", True),
        ("x b=1 * c=2", False),
        ("a e=0 b=1 * c=2", False),
        ("a b=0 * c=2", False),
        ("a * b=1 c=2", False),
        ("/a b=1 * c=2", False),
        ("a b=1", False),
        ("a b=1 * c=2 d", False),
    ],
)
def test_only_optional_arguments_may_be_added(present, is_kept):
    released = {"f": {"takes": ["a", "b=1", "*", "c=2"]}}
    assert (interface.breaks(released, {"f": {"takes": present.split()}}) == []) == is_kept


def test_an_argument_whose_name_was_never_shown_keeps_only_its_place():
    released = {"f": {"takes": ["a", interface.UNNAMED]}}
    assert interface.breaks(released, {"f": {"takes": ["a", "x"]}}) == []
    assert interface.breaks(released, {"f": {"takes": ["a"]}}) != []
