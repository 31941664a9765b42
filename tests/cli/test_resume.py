"""After `--resume`, the answer file says what the present input says, and has lost no answer."""

import json
import os
import random
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.positions import games

HEAP = f"{games.__file__}:Heap"
OUTPUT = Path("out.jsonl")
FROM_INPUT = ("position", "line", "id", "expected", "correct")
COMMANDS = {"solve": ("--seed", 0), "search": ("--depth", 6, "--seed", 0), "perft": ("--depth", 2)}


def saved(path=OUTPUT):
    return [json.loads(line) for line in path.read_text().splitlines()]


def column(name, path=OUTPUT):
    return [record.get(name) for record in saved(path)]


def from_input(records):
    return [{name: record[name] for name in FROM_INPUT if name in record} for record in records]


def tally(ran):
    return re.findall(r"\d+ (?:position|of \d+ right|wrong|bad line)", ran.err.splitlines()[-1])


@pytest.fixture
def resume(cli):
    def resume(lines, *options, command="solve"):
        return cli(command, HEAP, "--output", OUTPUT, "--resume", *options, lines=lines)

    return resume


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow
def test_random_edits_end_as_a_fresh_run_would(cli, resume, command):
    chance, options = random.Random(1), COMMANDS[command]
    endings = ["", "\t1", "\t-1", ' bm 1; id "a";', ' am 1; id "b";', " bm #2;"]
    if command == "perft":
        endings = ["", "\t9", "\t8", " ;D1 3", " ;D1 3 ;D2 9", " ;D1 4 ;D2 9", " ;D2 8"]
    lines = [f"{size}{ending}" for size in range(5, 9) for ending in endings] + ["", "# a note", "5 x"]
    seconds = set()
    for _ in range(25):
        text = "\n".join([*chance.choices(lines, k=chance.randrange(6)), "9"])
        fresh = cli(command, HEAP, "--json", *options, lines=text)
        ran = resume(text, "--json", *options, command=command)
        present, left = saved()[: len(fresh.records)], saved()[len(fresh.records) :]
        assert (ran.status, from_input(present)) == (fresh.status, from_input(fresh.records))
        assert all(list(filter(record.get, FROM_INPUT)) == ["position"] for record in left)
        assert tally(ran) == tally(fresh)
        if command != "perft":  # which may replace a shallow count by a deeper one
            assert seconds <= (seconds := set(column("seconds")))


def test_a_wrong_earlier_answer_is_named_by_its_present_line(resume):
    resume("5,win\n8,loss\n")
    lines = "# a note\n5,win\n8,win\n"
    ran = resume(lines)
    assert (ran.status, ran.out.splitlines()) == (
        1,
        [
            f"   3  8  move {column('move')[1]}, loss in 4 plies  WRONG, expected win",
            "2 positions, 1 of 2 right, 1 wrong, 2 from the earlier run",
        ],
    )
    ran = resume(lines, "--json")
    assert (ran.status, ran.out) == (1, "") and ran.err.startswith("   3  8  ") and "WRONG" in ran.err


def test_an_answer_outlasts_its_line_and_comes_back(resume):
    resume('5 bm 2; id "five";\n8,loss\n')
    before = OUTPUT.read_bytes()
    ran = resume("8,loss\n")
    assert (ran.status, ran.out) == (0, "1 position, 1 of 1 right, 1 from the earlier run\n")
    assert from_input(saved())[1] == {"position": "5", "line": None, "expected": None, "correct": None}
    assert "2 from the earlier run" in resume('5 bm 2; id "five";\n8,loss\n').out
    assert OUTPUT.read_bytes() == before


@pytest.mark.parametrize("lines", ["5\n8\n5\n5,win\n", "# no positions\n"])
def test_an_unchanged_or_empty_input_leaves_the_file_alone(resume, lines):
    resume("5\n8\n5\n5,win\n")
    before = OUTPUT.read_bytes(), OUTPUT.stat().st_ino
    resume(lines)
    assert (OUTPUT.read_bytes(), OUTPUT.stat().st_ino) == before


@pytest.mark.parametrize(
    ("command", "field"),
    [("solve", name) for name in ("position", "line", "outcome", "lines", "bounds")] + [("perft", "counts")],
)
@pytest.mark.parametrize("damage", [None, 1.5], ids=["missing", "of another type"])
def test_a_damaged_answer_is_refused_and_kept(resume, command, field, damage):
    resume("5,1\n", *COMMANDS[command], command=command)
    record = {name: value for name, value in saved()[0].items() if name != field}
    OUTPUT.write_text(before := json.dumps(record | ({field: damage} if damage else {})) + "\n")
    ran = resume("5,1\n", *COMMANDS[command], command=command)
    assert (ran.status, ran.err.count("\n"), OUTPUT.read_text()) == (2, 1, before)


def test_perft_counts_again_when_a_line_asks_for_more(resume):
    resume("20 ;D1 3\n", command="perft")
    ran = resume("20 ;D1 3 ;D2 10\n", command="perft")
    assert ran.status == 1 and column("counts") == [{"1": 3, "2": 9}]
    assert "1 of 1 right, 1 from the earlier run" in resume("20 ;D2 9\n", command="perft").out
    assert resume("20\n", command="perft").status == 2  # as without --resume, it needs --depth
    assert resume("20 ;D3 27\n", command="perft").status == 0
    assert column("counts") == [{"3": 27}, {"1": 3, "2": 9}]


def test_perft_skips_a_line_that_has_outgrown_max_nodes(resume):
    resume("20 ;D2 9\n", "--max-nodes", 10, command="perft")
    ran = resume("20 ;D2 11\n", "--max-nodes", 10, command="perft")
    assert (ran.status, ran.out, column("line")) == (0, "1 position, 1 skipped\n", [None])


def test_a_run_that_fails_updates_what_it_reached_and_keeps_the_rest(cli):
    words = "solve", f"{games.__file__}:Faulty", "--output", OUTPUT, "--resume", "--time", 60
    cli(*words, lines="3\n2\n")
    assert cli(*words, lines="\n3,loss\n7\n2\n").status == 1
    assert list(zip(column("position"), column("correct"), strict=True)) == [("3", False), ("2", None)]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
@pytest.mark.parametrize("action", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])
def test_a_rewrite_that_is_cut_short_loses_nothing(resume, action):
    resume("5\n6\n7\n8\n")
    before, lines = OUTPUT.read_bytes(), "8\n7\n6\n5\n"
    Path("in.txt").write_text(lines)
    script = (
        "import resource, signal; from parsearch.cli import main;"
        f"signal.signal(signal.SIGXFSZ, signal.{action}); resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before) // 2},) * 2); main()"
    )
    words = ["solve", HEAP, "--workers", "1", "--file", "in.txt", "--output", OUTPUT, "--resume"]
    done = subprocess.run([sys.executable, "-B", "-c", script, *words], capture_output=True, text=True)
    if action == "SIG_DFL":
        assert done.returncode == -signal.SIGXFSZ
    else:
        assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "then --resume" in done.stderr
    assert OUTPUT.read_bytes() == before
    assert "4 from the earlier run" in resume(lines).out
    assert (column("position"), sorted(os.listdir())) == (lines.split(), ["in.txt", "out.jsonl"])


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_a_disk_that_fills_within_an_answer_is_reported_though_lines_have_moved(resume):
    resume("5\n")
    lines = "\n5\n6\n"
    Path("in.txt").write_text(lines)
    script = (
        "import resource; from parsearch.cli import main;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({OUTPUT.stat().st_size + 20},) * 2); main()"
    )
    words = ["solve", HEAP, "--workers", "1", "--file", "in.txt", "--output", OUTPUT, "--resume"]
    done = subprocess.run([sys.executable, "-B", "-c", script, *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "then --resume" in done.stderr
    assert column("line") == [2]
    assert "1 from the earlier run" in resume(lines).out
