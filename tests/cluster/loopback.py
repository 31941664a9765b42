"""A real Dask scheduler and workers, each a process of its own that listens on loopback only."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
from distributed import LocalCluster

_ANY_PORT = "127.0.0.1:0"
_LISTEN = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", _ANY_PORT]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def adaptive_cluster(most):
    """It starts with no workers. They are threads of this process, and each one's pool has processes."""
    cluster = LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        processes=False,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=_ANY_PORT,
        worker_dashboard_address=_ANY_PORT,
        scheduler_kwargs={"dashboard": False},
    )
    cluster.adapt(minimum=0, maximum=most, interval="200ms")
    return cluster


class Loopback:
    def __init__(self, folder):
        self.folder, self.workers = Path(folder), []
        self.folder.mkdir(exist_ok=True)
        address_file = self.folder / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", str(address_file))

        def announced():
            with contextlib.suppress(OSError, ValueError):
                return json.loads(address_file.read_text())["address"]

        try:
            self.address = wait_until(announced)
        except BaseException:
            self.close()
            raise

    def add_worker(self, *, threads=1, preload=None):
        """`preload` is Python for the worker to run first."""
        options = ["--nthreads", str(threads), "--no-nanny", "--local-directory", str(self.folder)]
        if preload:
            script = self.folder / f"preload_{len(self.workers)}.py"
            script.write_text(preload)
            options += ["--preload", str(script)]
        self.workers.append(self._start("dask_worker", self.address, *options))
        return self.workers[-1]

    def close(self):
        for process in [*self.workers, self.scheduler]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def _start(self, program, *options):
        with open(self.folder / "dask.log", "ab") as log:
            return psutil.Popen(
                [sys.executable, "-m", f"distributed.cli.{program}", *options, *_LISTEN],
                cwd=self.folder,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
