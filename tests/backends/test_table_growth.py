"""By default each worker has a fair table, and a solve's grows while there is memory to spare."""

import contextlib

import pytest

from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.games.kalah import Kalah
from parsearch.parallel import machine
from parsearch.parallel.pool import Pool
from parsearch.parallel.sizing import fit_to_machine
from parsearch.search.sharing.context import TableSize

MB = 1 << 20


@pytest.mark.parametrize(
    ("workers", "free_mb", "share_mb"), [(1, 24_000, 256), (64, 128_000, 256), (64, 16_384, 64)]
)
def test_each_worker_gets_its_own_share(monkeypatch, workers, free_mb, share_mb):
    monkeypatch.setattr(machine, "free_memory", lambda: free_mb * MB)
    assert fit_to_machine(workers, None)[1].bytes == share_mb * MB
    assert fit_to_machine(workers, 128) == (workers, TableSize(128 * MB // workers, may_double=None))


def test_a_table_doubles_only_if_every_workers_could_with_some_to_spare(monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda: 4000 * MB)
    may_double = fit_to_machine(4, None)[1].may_double
    assert may_double(750 * MB) and not may_double(751 * MB)
    monkeypatch.setattr(machine, "address_space", lambda: 800 * MB)
    assert may_double(100 * MB) and not may_double(101 * MB)


@pytest.mark.parametrize(
    ("board", "size", "compile"), [(Kalah(5, 4), 1 << 16, True), (Kalah(3, 4), 1 << 14, False)]
)
def test_a_full_table_grows_in_a_solve_alone_and_as_far_as_it_may(board, size, compile):
    def answer(request, most):
        asked = []
        table = TableSize(size, lambda now: asked.append(now) or now < most)
        with contextlib.closing(Dispatcher(compile=compile, pool=Pool(1, table))) as dispatcher:
            return dispatcher.start(board, request).result(), sorted(set(asked))

    (fixed, _), (grown, asked) = (answer(Request(solve=True, seed=0), most) for most in (0, 4 * size))
    assert (grown.move, grown.score) == (fixed.move, fixed.score) and grown.nodes < fixed.nodes
    assert asked == [size, 2 * size, 4 * size]
    assert answer(Request(depth=12, seed=0), 4 * size)[1] == []
