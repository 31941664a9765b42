"""Scripts, pools, containers and other places that a search is started from."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest

from parsearch import Engine, InputError
from parsearch.parallel import machine
from tests.parallel.processes import linux_only, output_of, posix_only, run, start, watched_engine
from tests.parallel.walks import Walk, WideWalk, assert_right

NIM = """
    import sys
    import parsearch

    print("started")

    {decorator}
    class Nim(parsearch.Board):
        stones: int
        turn: int

        def __init__(self, stones):
            self.stones, self.turn = stones, 0

        def legal_moves(self):
            for take in range(1, min(3, self.stones) + 1):
                yield take

        def play(self, move):
            self.stones -= move
            self.turn ^= 1

        def outcome(self):
            return -1 if self.stones == 0 else None

    result = parsearch.solve(Nim(10), workers=2)
    print(result.move, result.outcome, result.compiled, "parsearch.compiler.compilation" in sys.modules)
"""
ANSWER = ["started", "2", "win"]

SEARCH = """
    from parsearch import search
    from tests.parallel.walks import Walk, assert_right
    assert_right(search(Walk(), depth=6, workers=2), Walk(), 6)
"""


@pytest.mark.parametrize("from_file", [False, True])
def test_a_plain_game_needs_no_main_guard_and_no_compiler(tmp_path, from_file):
    words = run(NIM.format(decorator=""), folder=tmp_path if from_file else None)
    assert words == [*ANSWER, "False", "False"]


@linux_only
def test_a_plain_games_workers_load_no_compiler():
    with watched_engine(2) as (engine, workers):
        engine.search(Walk(), nodes=100)
        libraries = " ".join(area.path for worker in workers() for area in worker.memory_maps())
    assert "python" in libraries and not any(name in libraries for name in ("llvmlite", "numpy"))


def test_a_worker_starts_without_what_only_some_games_need():
    modules = run("import sys, parsearch.parallel.worker_process; print(*sys.modules)")
    assert not {"psutil", "numpy", "llvmlite", "cloudpickle", "parsearch.backends.plain.node"} & set(modules)


@pytest.mark.slow
def test_two_first_runs_of_a_compiled_game_share_a_cache(tmp_path):
    code, cache = NIM.format(decorator="@parsearch.compiled"), tmp_path / "cache"
    place = {"PARSEARCH_CACHE_DIR": str(cache)}
    for program in [start(code, **place), start(code, folder=tmp_path, **place)]:
        assert output_of(program)[:4] == [*ANSWER, "True"]
    assert len(list(cache.iterdir())) == 1
    assert run(code, **place) == [*ANSWER, "True", "False"]


@pytest.mark.slow
def test_inside_the_workers_of_a_multiprocessing_pool(tmp_path):
    code = """
        import multiprocessing
        from parsearch import search
        from tests.parallel.walks import Walk, minimax

        def score(salt):
            return search(Walk(salt), depth=4, workers=2).score

        if __name__ == "__main__":
            for method in {"fork", "spawn"} & set(multiprocessing.get_all_start_methods()):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    assert pool.map(score, [7]) == [minimax(Walk(7), 4)]
    """
    run(code, folder=tmp_path)


@posix_only
def test_a_fork_neither_uses_nor_closes_its_parents_engine():
    code = """
        import os, sys, warnings
        from parsearch import Engine, SearchError
        from tests.parallel.walks import Walk, assert_right

        warnings.simplefilter("ignore", DeprecationWarning)
        engine = Engine(2)
        if os.fork() == 0:
            try:
                engine.search(Walk(), depth=2)
            except SearchError:
                print("refused")
            sys.exit()
        os.wait()
        assert_right(engine.search(Walk(), depth=4), Walk(), 4)
    """
    assert run(code) == ["refused"]


@posix_only
def test_with_the_standard_streams_closed():
    run("\n    import os; os.closerange(0, 3)" + SEARCH)


def test_what_a_game_or_a_start_up_file_prints_stays_out_of_the_pipes(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('good morning', end='', flush=True)")
    code = f"""
        import os
        from parsearch import search
        from tests.parallel.walks import Trap, Walk, assert_right

        os.environ["PYTHONPATH"] = {str(tmp_path)!r}
        assert_right(search(Trap(lambda: print("thinking")), depth=3, workers=2), Walk(), 3)
    """
    with start(code) as program:
        _, errors = program.communicate()
    assert program.returncode == 0 and "thinking" in errors


def private_mount(options, folder):
    """The start of a command that gets a file system of its own there."""
    script = f'mount -t tmpfs -o {options} tmpfs {folder} && exec "$@"'
    wrapper = ["unshare", "--mount", "--propagation", "private", "sh", "-c", script, "sh"]
    if not shutil.which("unshare") or subprocess.run([*wrapper, "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a mount namespace")
    return wrapper


@linux_only
@pytest.mark.slow
def test_a_small_shared_memory_mount_serves_several_engines():
    code = """
        from parsearch import Engine
        from tests.parallel.walks import WideWalk, assert_right

        engines = [Engine(2, table_mb=256) for _ in range(5)]  # the last ones get smaller blocks
        for engine in engines[0], engines[-1]:
            assert_right(engine.search(WideWalk(), depth=6), WideWalk(), 6)
    """
    run(code, wrapper=private_mount("size=12m", "/dev/shm"))


@linux_only
def test_a_full_shared_memory_mount_is_an_error_rather_than_a_bus_error():
    code = """
        import parsearch
        try:
            parsearch.Engine(2)
        except parsearch.SearchError as error:
            print(error)
    """
    assert run(code, wrapper=private_mount("size=64k", "/dev/shm"))[:3] == ["no", "shared", "memory"]


@linux_only
def test_an_affinity_mask_limits_the_default_workers():
    code = f"import os, parsearch; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])"
    assert run(f"{code}; print(parsearch.Engine().workers)") == ["1"]


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("3:cpu,cpuacct:/docker/x", {"cpu,cpuacct/cpu.cfs_quota_us": "400000"}, 4),
        ("3:cpuacct,cpu:/", {"cpu,cpuacct/cpu.cfs_quota_us": "200000"}, 2),
        ("3:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1"}, 16),
        ("", {}, 16),
    ],
)
def test_a_cgroup_quota_limits_the_default_workers(tmp_path, monkeypatch, membership, files, cores):
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: list(range(16)), raising=False)
    monkeypatch.delenv("SLURM_CPUS_PER_TASK", raising=False)
    for name, text in {**files, "cpu,cpuacct/cpu.cfs_period_us": "100000", "member": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert machine.usable_cores(tmp_path, tmp_path / "member") == cores
    for granted, most in ("3", 3), ("99", 99), ("0", 16), ("2(x3)", 16):
        monkeypatch.setenv("SLURM_CPUS_PER_TASK", granted)
        assert machine.usable_cores(tmp_path, tmp_path / "member") == min(cores, most)


@pytest.mark.parametrize(
    ("membership", "limit", "used", "prefix"),
    [
        ("0::/", "memory.max", "memory.current", ""),
        ("4:memory:/", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    ],
)
def test_the_rest_of_a_cgroup_takes_memory_but_its_file_caches_do_not(
    tmp_path, membership, limit, used, prefix
):
    (tmp_path / "member").write_text(membership)
    (folder := tmp_path / membership.split(":")[1]).mkdir(exist_ok=True)
    (folder / limit).write_text(str(4096 << 20))
    (folder / used).write_text(str(4000 << 20))
    (folder / "memory.stat").write_text(f"{prefix}active_file {40 << 20}\n{prefix}inactive_file {60 << 20}\n")
    assert machine.free_memory(tmp_path, tmp_path / "member") == 196 << 20


@linux_only
@pytest.mark.parametrize(
    ("limit", "words", "cure"),
    [
        ("-n 9", "--workers 4", "ulimit -n"),
        ("-v 900000", "--workers 1 --table-mb 1000", "ulimit -v"),
        ("-v 90000", "--plain", "ulimit -v"),
    ],
)
@pytest.mark.slow
def test_running_out_of_descriptors_or_address_space_gets_one_line(limit, words, cure):
    command = f'ulimit {limit}; exec "$0" -m parsearch search connect4 --depth 3 {words}'
    done = subprocess.run(["bash", "-c", command, sys.executable], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and cure in done.stderr


def test_a_cgroups_memory_limit_counts_as_the_free_memory(tmp_path, monkeypatch):
    limit = psutil.Process().memory_info().rss + (100 << 20)
    (tmp_path / "member").write_text("0::/")
    (tmp_path / "memory.max").write_text(str(limit))
    free = machine.free_memory(tmp_path, tmp_path / "member")
    assert 50 << 20 < free < 150 << 20
    monkeypatch.setattr(machine, "free_memory", lambda: free)
    with pytest.raises(InputError, match="free memory; lower table_mb"):
        Engine(1, table_mb=200)
    with pytest.raises(InputError, match="free memory; use fewer"):
        Engine(20)


@pytest.mark.skipif(psutil.virtual_memory().available < 3 << 30, reason="needs 3 GB of free memory")
@pytest.mark.slow
def test_far_more_workers_than_cores():
    with Engine(16) as engine:
        engine.search(WideWalk(), nodes=3200)  # every worker takes a share, so all have started
        for salt in range(2):
            assert_right(engine.search(WideWalk(salt), depth=7), WideWalk(salt), 7)
