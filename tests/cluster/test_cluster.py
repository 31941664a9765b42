import concurrent.futures
import contextlib
import signal
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest
from distributed import Client

import parsearch
from parsearch import Engine, InputError, SearchError
from parsearch.cluster import cluster_pool
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.games.connect4 import Connect4
from parsearch.parallel import job
from parsearch.search.query import Method
from tests.chance.games import Race
from tests.cluster.games import Broken, Maze, four
from tests.cluster.loopback import adaptive_cluster, wait_until
from tests.engine.drift import Drift, start_narrow
from tests.players.pile import Pile

MIDDLE_GAME = "32751571231557"  # lost, with a score of -3


def facts(result):
    return result.move, result.score, result.outcome, result.plies


def local(board, **limits):
    return facts(parsearch.search(board, workers=1, seed=1, **limits))


def wait_for_all_at_work(cluster, folder):
    wait_until(lambda: all((folder / str(worker.pid)).exists() for worker in cluster.living()))


def kill_a_host(cluster):
    victim = cluster.living()[0]
    victim.kill()
    victim.wait()


def is_idle(processes):
    def spent():
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    before = spent()
    time.sleep(0.3)
    return spent() == before


# The results are those of a local engine


def test_one_position_gets_the_local_answer(cluster):
    with Engine(cluster=cluster.address, table_mb=16) as engine, Engine(1, 16) as alone:
        assert engine.workers == 2
        for board, depth in ((Maze(), 7), (four("44"), 11), (Maze(5), 6)):
            result = engine.search(board, depth=depth, seed=1)
            assert facts(result) == local(board, depth=depth)
            assert (result.depth, result.workers) == (depth, 2)
            assert result.nodes > 0 and result.seconds > 0
        solved = engine.solve(four(MIDDLE_GAME), seed=2)
        assert solved.compiled and solved.score == -3
        assert facts(solved) == facts(alone.solve(four(MIDDLE_GAME), seed=2))


def test_a_game_with_dice_gets_the_local_answer(cluster):
    with Engine(cluster=cluster.address, table_mb=16) as engine:
        assert facts(engine.search(Race(), depth=4, seed=1)) == local(Race(), depth=4)
        assert facts(engine.solve(Race(5), seed=1)) == facts(parsearch.solve(Race(5), workers=1, seed=1))


def test_many_positions_come_back_in_order(cluster):
    boards = [Maze(state) for state in range(300)]
    with Engine(2, 16, cluster=cluster.client) as engine, Engine(1) as alone:
        assert engine.workers == 4
        spread, expected = (each.search_each(boards, depth=3, seed=1) for each in (engine, alone))
        assert list(map(facts, spread)) == list(map(facts, expected))
    assert cluster.client.status == "running"


def test_limits_of_time_and_nodes_end_a_search(cluster):
    with Engine(cluster=cluster.client) as engine:
        assert 1000 <= engine.search(Maze(), nodes=2000).nodes <= 2000
        assert engine.search(Maze(), time=0.2).seconds >= 0.2
        assert engine.solve(four(""), time=0.1).bounds is not None


def test_a_games_error_reaches_the_caller_and_the_engine_lives_on(cluster):
    with Engine(cluster=cluster.client) as engine:
        with pytest.raises(KeyError, match="no such score"):
            engine.search(Broken(), depth=2)
        assert facts(engine.search(Maze(), depth=3, seed=1)) == local(Maze(), depth=3)


# Hosts come and go


def test_a_death_and_a_newcomer_change_no_result(cluster, tmp_path):
    with Engine(cluster=cluster.client) as engine:
        analysis = engine.analyse(Maze(folder=tmp_path), depth=8, seed=1)
        wait_for_all_at_work(cluster, tmp_path)
        kill_a_host(cluster)
        cluster.add_worker()
        wait_for_all_at_work(cluster, tmp_path)
        kill_a_host(cluster)
        (tmp_path / "go").touch()
        assert facts(analysis.result()) == local(Maze(), depth=8)


@pytest.mark.slow
def test_a_dead_hosts_positions_are_redone(cluster, tmp_path):
    boards = [Maze(state, tmp_path) for state in range(100)]
    with Engine(cluster=cluster.client) as engine, concurrent.futures.ThreadPoolExecutor() as threads:
        results = threads.submit(list, engine.search_each(boards, depth=4, seed=1))
        wait_for_all_at_work(cluster, tmp_path)
        kill_a_host(cluster)
        (tmp_path / "go").touch()
        assert list(map(facts, results.result())) == [local(board, depth=4) for board in boards]


@pytest.mark.slow
def test_the_others_do_a_stopped_hosts_part(cluster, monkeypatch):
    monkeypatch.setattr(job, "STALL_SECONDS", 0.5)
    with Engine(cluster=cluster.client) as engine:
        engine.search(Maze(), nodes=100)
        stopped = cluster.living()[0]
        stopped.suspend()
        try:
            assert engine.search(Maze(), nodes=2000).nodes == 2000
            assert facts(engine.search(Maze(), depth=4, seed=1)) == local(Maze(), depth=4)
        finally:
            stopped.resume()


@pytest.mark.slow
def test_an_adaptive_cluster_grows_from_nothing_for_a_file_and_shrinks_after_it(tmp_path):
    boards = [Maze(state, tmp_path) for state in range(100)]
    with adaptive_cluster(most=3) as dask, Client(dask, set_as_default=False) as client:
        with Engine(1, 8, cluster=client) as engine, concurrent.futures.ThreadPoolExecutor() as threads:
            assert engine.workers == 1
            results = threads.submit(list, engine.search_each(boards, depth=4, seed=1))
            try:
                wait_until(lambda: engine.workers == 3)
            finally:
                (tmp_path / "go").touch()
            assert list(map(facts, results.result())) == [local(board, depth=4) for board in boards]
            wait_until(lambda: len(client.nthreads()) == 1)
            assert facts(engine.search(Maze(), depth=3, seed=1)) == local(Maze(), depth=3)
        wait_until(lambda: not client.nthreads())


@pytest.mark.parametrize("by_address", [False, True])
@pytest.mark.slow
def test_an_engine_waits_for_an_adaptive_cluster_that_seldom_looks(by_address, monkeypatch):
    monkeypatch.setattr(cluster_pool, "_FIRST_HOST_SECONDS", 0.0)
    with adaptive_cluster(most=1) as dask, Client(dask, set_as_default=False) as client:
        dask.adapt(interval="2s")
        result = parsearch.search(
            Maze(), depth=3, seed=1, cluster=dask.scheduler_address if by_address else client
        )
    assert facts(result) == local(Maze(), depth=3)


def test_an_engine_does_not_wait_for_a_cluster_that_has_stopped_adapting(monkeypatch):
    monkeypatch.setattr(cluster_pool, "_FIRST_HOST_SECONDS", 0.0)
    with adaptive_cluster(most=1) as dask, Client(dask, set_as_default=False) as client:
        dask.adapt().stop()
        with pytest.raises(SearchError, match="has no workers"):
            Engine(cluster=client)


# Stopping


def test_a_stopped_search_leaves_the_hosts_idle_and_closing_ends_their_pools(cluster):
    wait_until(lambda: not cluster.searchers())
    with Engine(cluster=cluster.client) as engine:
        for result in engine.analyse(Maze()):
            if result.depth == 5:
                break
        assert len(cluster.searchers()) == 2
        wait_until(lambda: is_idle(cluster.searchers()))
    wait_until(lambda: not cluster.searchers())


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_the_end_of_the_client_frees_the_hosts(cluster, tmp_path, pytestconfig, ending):
    script = (
        "import signal, sys, parsearch; from tests.cluster.games import Maze;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "parsearch.search(Maze(folder=sys.argv[1]), depth=99, cluster=sys.argv[2])"
    )
    command = [sys.executable, "-c", script, tmp_path, cluster.address]
    with psutil.Popen(command, cwd=pytestconfig.rootpath, stderr=subprocess.DEVNULL) as client:
        try:
            wait_for_all_at_work(cluster, tmp_path)
        finally:
            client.send_signal(getattr(signal, ending))
    wait_until(lambda: not cluster.searchers(), seconds=20)


def test_a_silent_client_loses_its_hosts_and_gets_them_back(cluster, tmp_path):
    def set_lease(seconds):
        from parsearch.cluster import host

        host.LEASE_SECONDS = seconds

    wait_until(lambda: not cluster.searchers())
    may_go_on = threading.Event()
    with Client(cluster.address, set_as_default=False) as client, Engine(cluster=client) as engine:
        analysis = engine.analyse(Maze(folder=tmp_path), depth=6, seed=1)
        wait_for_all_at_work(cluster, tmp_path)
        first = cluster.searchers()
        try:
            client.loop.add_callback(may_go_on.wait)
            cluster.client.run(set_lease, 0.1)
            wait_until(lambda: not any(process.is_running() for process in first))
        finally:
            cluster.client.run(set_lease, 30)
            may_go_on.set()
        (tmp_path / "go").touch()
        assert facts(analysis.result()) == local(Maze(), depth=6)


@pytest.mark.slow
def test_a_search_goes_on_with_a_wider_program(cluster, monkeypatch, tmp_path):
    start_narrow(monkeypatch, tmp_path)
    board = Drift(floats_from=4)
    result = parsearch.search(board, depth=6, seed=1, cluster=cluster.client)
    assert facts(result) == facts(parsearch.search(board, depth=6, seed=1, workers=1, compile=False))


# Hosts that differ


@pytest.mark.slow
def test_a_host_with_another_processor_compiles_for_itself(empty_cluster, tmp_path):
    preload = (
        f"import os; os.environ['PARSEARCH_CACHE_DIR'] = {str(tmp_path / 'cache')!r}\n"
        "from parsearch.backends.native import cache; cache.engine_digest = lambda: b'another processor'"
    )
    empty_cluster.add_worker(preload=preload)
    empty_cluster.settle()
    result = parsearch.search(four("44"), depth=6, seed=1, cluster=empty_cluster.client)
    assert result.compiled and facts(result) == local(four("44"), depth=6)
    assert len(list((tmp_path / "cache").glob("*.bin"))) == 1


@pytest.mark.parametrize(
    ("preload", "complaint"),
    [
        (
            "from parsearch import version; version.__version__ = '1.0.0'",
            "has parsearch 1.0.0 and this machine has",
        ),
        ("import sys; sys.modules['parsearch'] = None", "has no parsearch"),
        (
            "from distributed import versions; versions.get_system_info = lambda: {'python': '3.2.1'}",
            "runs Python 3.2 and this machine runs 3.1",
        ),
    ],
    ids=["other version", "not installed", "other Python"],
)
@pytest.mark.slow
def test_a_host_that_does_not_match_is_named(cluster, preload, complaint):
    cluster.add_worker(preload=preload)
    cluster.settle()
    with pytest.raises(SearchError, match=f"the host tcp://127.0.0.1:.* {complaint}"):
        Engine(cluster=cluster.client)
    wait_until(lambda: not cluster.searchers())


def test_a_table_too_large_for_a_host_is_refused(cluster):
    with pytest.raises(InputError, match=r"on the host .* lower table_mb"):
        Engine(table_mb=1 << 40, cluster=cluster.client)


# No cluster to speak of


@pytest.mark.slow
def test_a_cluster_without_workers_and_then_without_a_scheduler(empty_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_pool, "NO_HOSTS_SECONDS", 0.1)
    with pytest.raises(SearchError, match="has no workers; start one with"):
        Engine(cluster=empty_cluster.client)
    empty_cluster.add_worker()
    empty_cluster.settle()
    with Engine(cluster=empty_cluster.address) as engine:
        analysis = engine.analyse(Maze(folder=tmp_path))
        wait_for_all_at_work(empty_cluster, tmp_path)
        kill_a_host(empty_cluster)
        with pytest.raises(SearchError, match="has no workers"):
            analysis.result()
        monkeypatch.undo()
        analysis = engine.analyse(Maze())
        empty_cluster.scheduler.kill()
        with pytest.raises(SearchError, match="was lost"):
            analysis.result()


@pytest.mark.slow
def test_an_unreachable_scheduler():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(SearchError, match=f"no Dask scheduler answers at {address}"):
            Engine(cluster=address)


@pytest.mark.parametrize("address", ["", 8786, "pigeon://127.0.0.1:1"])
def test_what_is_no_address(address):
    with pytest.raises(InputError, match="tcp://HOST"):
        Engine(cluster=address)


def test_the_test_cluster_listens_on_loopback_only(cluster):
    sockets_of = getattr(psutil.Process, "net_connections", None) or psutil.Process.connections  # before 6.0
    sockets = [each for process in (cluster.scheduler, *cluster.living()) for each in sockets_of(process)]
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.slow
def test_a_cluster_trains_and_searches_with_what_it_learned(cluster):
    evaluation = parsearch.train(Pile(30), time=0.5, cluster=cluster.client, workers=1, progress=False)
    assert evaluation.games > 0
    with Engine(1, cluster=cluster.client, evaluation=evaluation) as engine:
        assert facts(engine.search(Pile(30), depth=5, seed=1)) == local(
            Pile(30), depth=5, evaluation=evaluation
        )


@pytest.mark.slow
def test_hosts_write_and_read_the_clients_book(cluster, tmp_path):
    board, book = Connect4(), tmp_path / "book"
    board.read_position("2416615552")
    whole = parsearch.solve(board, workers=1, seed=0)
    request = Request(solve=True, seed=0, nodes=whole.nodes, method=Method(cheap_nodes=whole.nodes // 5000))
    for _ in range(20):  # each run has new tables, and each host half of the nodes
        with contextlib.closing(Dispatcher(table_mb=8, book=book, cluster=cluster.client)) as dispatcher:
            if (result := dispatcher.start(board, request).result()).bounds is None:
                break
    assert (result.score, result.move, result.bounds) == (whole.score, whole.move, None)
    assert parsearch.solve(board, workers=1, seed=0, book=book).nodes == 0
