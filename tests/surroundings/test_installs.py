"""Libraries that are missing or broken, and annotations that only a type checker can read."""

import sys

import pytest

from parsearch import InputError
from parsearch.extras import import_extra
from tests.parallel.processes import run, start

FALLBACK = """
    import sys
    {spoil}
    import parsearch
    from parsearch.games.mnk import TicTacToe

    players = parsearch.ParallelPlayer(1), parsearch.RandomPlayer()
    result = parsearch.search(TicTacToe(), depth=2, workers=2)
    games = parsearch.match(TicTacToe(), *players, pairs=2, jobs=2).games
    print(result.compiled, parsearch.perft(TicTacToe(), 2), games)
"""


@pytest.mark.parametrize(
    ("package", "cause"),
    [
        ("raise ModuleNotFoundError(name='llvmlite')", "is not installed"),
        ("raise OSError('bad libllvmlite')", "cannot be loaded (OSError: bad libllvmlite)"),
    ],
)
@pytest.mark.slow
def test_without_llvm_a_compiled_game_runs_plain_with_one_warning(tmp_path, package, cause):
    (tmp_path / "llvmlite.py").write_text(package)
    with start(FALLBACK.format(spoil=f"sys.path.insert(0, {str(tmp_path)!r})")) as program:
        out, err = program.communicate()
    assert (out.split(), len(err.splitlines())) == (["False", "72", "4"], 1)
    assert err.startswith("warning: compiled games run as plain Python") and cause in err


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "is not installed"),
        ("import peer.missing_half", "cannot be imported .ModuleNotFoundError"),
        ("import what_it_needs", "cannot be imported .*what_it_needs"),
        ("raise AttributeError('too new')", "cannot be imported .AttributeError: too new"),
    ],
)
def test_an_extra_is_missing_or_broken(tmp_path, monkeypatch, source, words):
    monkeypatch.syspath_prepend(tmp_path)
    if source is not None:
        (tmp_path / "peer").mkdir()
        (tmp_path / "peer" / "__init__.py").write_text(source)
    with pytest.raises(InputError, match=words):
        import_extra("peer", library="peer", extra="peer")


ANNOTATED = """
    {future}
    import dataclasses, sys, typing
    import parsearch
    from parsearch.check.checker import check
    from parsearch.positions.loading import load_board

    if typing.TYPE_CHECKING:
        import elsewhere
        from elsewhere import Count

    class Take(typing.NamedTuple):
        count: Count
        note: elsewhere.Note = 0

    @dataclasses.dataclass
    class Heap:
        left: Count

    def size(move: Take) -> Count:
        return move.count

    class Plain(parsearch.Board):
        heap: Heap
        most: typing.Final[Count]

        def __init__(self, stones: int = 10, most: Count = 3) -> None:
            self.heap, self.most, self.turn = Heap(stones), most, 0

        def legal_moves(self) -> elsewhere.Moves:
            return sorted([Take(n) for n in range(1, min(self.most, self.heap.left) + 1)], key=size)

        def play(self, move: Take) -> None:
            self.heap, self.turn = Heap(self.heap.left - size(move)), 1 - self.turn

        def outcome(self) -> Count | None:
            return -1 if self.heap.left == 0 else None

    @parsearch.compiled
    class Fast(Plain):
        pass

    for name in "Plain", "Fast":
        board = load_board(f"__main__:{{name}}", ["stones=11", "most=2"])
        print(parsearch.solve(board, workers=2, book=name).move.count)
    print("parsearch.compiler.compilation" in sys.modules)
    assert not check(board.clone, games=2, seconds=1, seed=0, compile=False).faults
"""


@pytest.mark.slow
def test_annotations_may_name_what_is_not_imported_and_a_second_run_finds_the_cache(tmp_path):
    code = ANNOTATED.format(future="from __future__ import annotations" * (sys.version_info < (3, 14)))
    for compiles in ("True", "False"):
        variables = {"PARSEARCH_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DISABLE_JIT": "1"}
        assert run(code, folder=tmp_path, **variables) == ["2", "2", compiles]
        for name in ("Plain", "Fast"):
            (tmp_path / name).unlink()
