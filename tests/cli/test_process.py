"""Pipes, signals and terminals, with the program as a process of its own."""

import contextlib
import json
import os
import signal
import sys
import time

import psutil
import pytest

from tests.parallel.processes import posix_only
from tests.positions import games
from tests.sampling import quick_one_in

HEAP = f"{games.__file__}:Heap"
ENDLESS = f"{games.__file__}:Endless", "--set", "sign=sign"


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


@posix_only
def test_a_slow_input_is_answered_line_by_line_until_ctrl_c(launch):
    process = launch("solve", HEAP, "--file", "-", "--json", "--workers", 1)
    for stones, outcome in ((4, "loss"), (5, "win")):
        print(stones, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["outcome"] == outcome
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert process.stderr.read().startswith("interrupted after 2 positions")


@posix_only
@pytest.mark.parametrize("descriptor", range(3))
@pytest.mark.slow
def test_a_stream_may_be_closed_from_the_start(launch, descriptor):
    process = launch("play", HEAP, "--side", "second", "--depth", 1, preexec_fn=lambda: os.close(descriptor))
    assert (process.communicate("")[1], process.returncode) == ("", 0)


def test_uci_compiles_while_it_waits_for_the_next_line(launch, tmp_path):
    """Libraries then load on one thread while another reads, which Windows does not like."""
    cold = {"PARSEARCH_CACHE_DIR": str(tmp_path)} if sys.platform == "win32" else {}
    process = launch("uci", env=os.environ | cold)
    print("position startpos\ngo depth 1", file=process.stdin, flush=True)
    next(line for line in process.stdout if line.startswith("bestmove"))
    process.stdout.close()
    print("go depth 1", file=process.stdin, flush=True)
    process.stdin.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_closed_pipe_ends_quietly(launch):
    process = launch("solve", HEAP, "--file", "-", "--json", "--workers", 2)
    print(4, file=process.stdin, flush=True)
    process.stdout.readline()
    process.stdout.close()
    print(5, file=process.stdin, flush=True)
    assert (process.wait(), process.stderr.read()) == (0, "")


@pytest.mark.parametrize(
    ("words", "number", "status"),
    [(("search", "--depth", 50), signal.SIGINT, 130), (("solve",), signal.SIGTERM, 143)],
)
@posix_only
@pytest.mark.slow
def test_a_signal_prints_what_is_known_and_leaves_no_worker(launch, tmp_path, words, number, status):
    process = launch(*words, *ENDLESS, "--json", "--workers", 2, start_new_session=True)
    wait_for((tmp_path / "sign").exists, process)
    workers = psutil.Process(process.pid).children()
    os.killpg(process.pid, number)
    out, err = process.communicate()
    record = json.loads(out)
    assert (process.returncode, err, record["interrupted"]) == (status, "interrupted\n", True)
    assert record["depth"] >= 1 if words[0] == "search" else record["bounds"] == [-3, 3]
    assert len(workers) == 2 and not any(worker.is_running() for worker in workers)


@pytest.mark.parametrize("module", ["parsearch.start_up", "parsearch.engine.root", "typer"])
@posix_only
def test_ctrl_c_while_importing(launch, module):
    process = launch("solve", *ENDLESS, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    next(line for line in process.stderr if line.split()[-1] == module)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.stderr.read() and process.wait() == 130


@posix_only
def test_ctrl_c_while_compiling(launch, tmp_path):
    environment = os.environ | {"PARSEARCH_CACHE_DIR": str(tmp_path), "PYTHONPROFILEIMPORTTIME": "1"}
    process = launch("solve", "connect4", "--workers", 1, env=environment)
    next(line for line in process.stderr if "parsearch.backends.native.build" in line)
    process.send_signal(signal.SIGINT)
    err = process.stderr.read()
    assert process.wait() == 130 and "interrupted before" in err and "Traceback" not in err


@pytest.mark.parametrize("number", quick_one_in(2, [signal.SIGINT, getattr(signal, "SIGKILL", None)]))
@posix_only
def test_answers_behind_a_slow_position_survive_an_interruption(launch, cli, tmp_path, number):
    output = tmp_path / "out.jsonl"
    (tmp_path / "in.txt").write_text("9\n2\n3\n")
    words = "solve", f"{games.__file__}:Gated", "--set", "gate=gate", "--file", "in.txt", "--output", output
    process = launch(*words, "--workers", 2)
    wait_for(lambda: output.exists() and output.read_text().count("\n") == 2, process)
    assert "another run is writing" in cli(*words, "--resume").err
    process.send_signal(number)
    assert process.communicate()[0] == ""
    (tmp_path / "gate").touch()
    assert [record["position"] for record in cli(*words, "--resume", "--json").records] == ["9"]
    records = map(json.loads, output.read_text().splitlines())
    assert [(record["position"], record["move"]) for record in records] == [
        ("9", "1"),
        ("2", "2"),
        ("3", "3"),
    ]


@posix_only
def test_a_terminal_gets_the_board_and_progress(launch, tmp_path):
    ours, theirs = os.openpty()
    variables = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    terminal = {"stdout": theirs, "stderr": theirs, "env": variables}
    process = launch("search", "connect4", "44", "--plain", "--depth", 40, "--workers", 1, **terminal)
    os.close(theirs)
    screen = b""
    while b"depth  2" not in screen or b" nodes in " not in screen:
        screen += os.read(ours, 4096)
    process.send_signal(signal.SIGINT)
    with contextlib.suppress(OSError):
        while more := os.read(ours, 4096):
            screen += more
    os.close(ours)
    assert process.wait() == 130
    assert b"31mX" in screen and b"1 2 3 4 5 6 7" in screen and b"\nmove   " in screen


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line(launch):
    with open("/dev/full", "w") as full:
        process = launch("solve", HEAP, "--workers", 1, stdout=full)
    assert (process.wait(), process.stderr.read().count("\n")) == (1, 1)
