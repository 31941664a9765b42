"""A new root algorithm takes one declaration, and runs from that source plain and compiled."""

import contextlib
import inspect
import shutil
from pathlib import Path

import pytest

from parsearch.backends.native import build, cache, prepare
from parsearch.backends.native.kernel import NativeKernel
from parsearch.backends.native.program import Widths
from parsearch.compiler.translate import versions
from parsearch.engine.analysis import product_of
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.games.mnk import TicTacToe
from parsearch.search.sharing.context import lone_context
from parsearch.training.self_play import SelfPlay
from tests.network.games import Ring
from tests.search.line_count import LineCount

pytestmark = pytest.mark.usefixtures("unoptimised")

PACKAGE = Path(cache.__file__).parents[2]


def count(board, depth):
    if depth == 0 or board.outcome() is not None:
        return (1, 0) if depth == 0 else (0, 1)
    counts = []
    for move in board.legal_moves():
        child = board.clone()
        child.play(move)
        counts.append(count(child, depth - 1))
    return tuple(map(sum, zip(*counts, strict=True)))


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(("compile", "kernel"), [(False, "PlainKernel"), (True, "NativeKernel")])
def test_a_toy_algorithm_runs_between_searches(workers, compile, kernel):
    board = TicTacToe()
    for _ in range(3):
        board.play(min(board.legal_moves()))
    with contextlib.closing(Dispatcher(workers, 1, compile=compile)) as dispatcher:
        for depth in (5, 4):
            assert dispatcher.start(TicTacToe(), Request(solve=True)).result().outcome == "draw"
            lines, endings = count(board, depth)
            assert lines > endings > 0
            counted = product_of(dispatcher.start(board, Request(depth=depth, algorithm=LineCount)))
            assert counted == (lines, endings, kernel)


def test_an_entry_point_that_was_not_compiled_is_refused():
    kernel = NativeKernel(prepare.prepare(Ring(), ()).program, lone_context())
    with pytest.raises(LookupError, match=r"LineCount\.count_from_root is not compiled"):
        kernel.run(kernel.instance_of(LineCount).count_from_root, 1)


def test_an_edit_of_any_file_that_is_compiled_in_changes_the_key(monkeypatch, tmp_path):
    files, translate = set(), versions.translate

    def noting_the_file(unit, version):
        files.add(Path(inspect.getfile(getattr(version.body, "code", version.body))))
        translate(unit, version)

    monkeypatch.setattr(versions, "translate", noting_the_file)
    build._Build([Ring()], Widths(inputs="turn"), SelfPlay)
    ours = {path.relative_to(PACKAGE) for path in files if path.is_relative_to(PACKAGE)}
    assert {Path("search/alphabeta.py"), Path("training/self_play.py"), Path("network/weights.py")} < ours

    copy = shutil.copytree(PACKAGE, tmp_path / "parsearch", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(cache, "_PACKAGE", copy)
    monkeypatch.setattr(cache, "_source_digest", cache._source_digest.__wrapped__)
    monkeypatch.setattr("parsearch.training.self_play.__file__", str(copy / "training" / "self_play.py"))
    keys = set()
    for path in ours:
        (copy / path).write_bytes((copy / path).read_bytes() + b"\n")
        keys.add((cache.engine_digest.__wrapped__(), cache.name_of(SelfPlay)))
    assert len(keys) == len(ours)
