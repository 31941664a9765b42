"""In a real Jupyter kernel."""

import sys

import psutil
import pytest

from tests.parallel.processes import is_alive, wait_until

NIM = """
{decorator}
class Nim(parsearch.Board):
    stones: int
    turn: int

    def __init__(self, stones):
        self.stones, self.turn = stones, 0

    def legal_moves(self):
        for take in range(1, min(MOST, self.stones) + 1):
            yield take

    def play(self, move):
        self.stones -= move
        self.turn ^= 1

    def outcome(self):
        return verdict() if self.stones == 0 else None
"""


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    from jupyter_client.manager import KernelManager

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    manager = KernelManager(connection_file=str(tmp_path / "kernel.json"), ip="127.0.0.1")
    manager.kernel_spec.argv[:] = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager.start_kernel(cwd=str(tmp_path))
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(timeout=120)

    def run(cell, error=None):
        """What the cell shows, by media type. It can ask to be interrupted."""
        shown = {}

        def take(message):
            shown.update(message["content"].get("data", {}))
            if message["content"].get("text", "").startswith("interrupt me"):
                manager.interrupt_kernel()

        reply = client.execute_interactive(cell, output_hook=take, timeout=240, stop_on_error=False)[
            "content"
        ]
        assert reply.get("ename") == error, "\n".join(reply.get("traceback", []))
        return shown

    yield run, manager
    client.stop_channels()
    if manager.has_kernel:
        manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("decorator", ["", "@parsearch.compiled"], ids=["plain", "compiled"])
@pytest.mark.slow
def test_a_notebook(kernel, decorator):
    run, manager = kernel

    def best_move():
        return run("engine.solve(Nim(11)).move")["text/plain"]

    run("import parsearch\nengine = parsearch.Engine(2)\nMOST = 3\ndef verdict(): return -1")
    run(NIM.format(decorator=decorator))
    assert best_move() == "3"  # leaves a multiple of four
    run("MOST = 2")
    if not decorator:  # each step costs a compile, and the next one shows this change too
        assert best_move() == "2"  # of three
    run("def verdict(): return 1")
    assert best_move() == "1"  # one more than a multiple of three, now that the last stone loses
    run(NIM.format(decorator=decorator).replace("min(MOST,", "min(MOST + 1,"))
    assert best_move() == "2"  # one more than a multiple of four

    assert "stones=11" in run("Nim(11)")["text/html"]
    drawing = run("engine.solve(Nim(11))")["text/html"]
    assert "stones=11" in drawing and "win in" in drawing

    endless = "with engine.analyse(Nim(10**9)) as analysis:\n print('interrupt me')\n analysis.result()"
    run(endless, error="KeyboardInterrupt")
    assert best_move() == "2"

    workers = psutil.Process(manager.provisioner.pid).children()
    manager.shutdown_kernel()
    assert len(workers) == 2
    wait_until(lambda: not any(map(is_alive, workers)))
