"""The pool's end of a worker: a thread of this process, or a process of its own."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from parsearch.book.client import Question
from parsearch.errors import SearchError
from parsearch.parallel import messages
from parsearch.parallel.block import Handle
from parsearch.parallel.messages import Order
from parsearch.parallel.worker import Worker, start_deep_thread
from parsearch.search.sharing.context import WorkerContext

_NEVER_BLOCKS_BYTES = 3500  # what any system's pipe takes on top of the start-up message
_F_SETNOSIGPIPE = 73  # in macOS's fcntl.h, but not in every Python's fcntl
_START = "import sys; sys.path[:] = sys.argv[1:]; import parsearch.parallel.worker_process as w; w.main()"

Listener = Callable[["Link", Any], Any]
"""Gets each message of a link, and its exit status, an int, when it has died. It answers a `Question`."""


class Link(Protocol):
    def send(self, order: Order) -> None:
        """Never blocks, even if the worker is stopped."""

    def is_stopped(self) -> bool:
        """Whether the system has suspended the worker, as SIGSTOP does."""

    def end(self, *, is_hung: bool = False) -> None: ...

    def wait_until_ended(self) -> None: ...


class ThreadLink:
    def __init__(self, context: WorkerContext, listener: Listener) -> None:
        self._orders: queue.SimpleQueue[Order | None] = queue.SimpleQueue()
        self._has_ended = threading.Event()

        def work() -> None:
            with contextlib.suppress(SystemExit):
                send = functools.partial(listener, self)
                worker = Worker(context, send, send)
                while (order := self._orders.get()) is not None:
                    worker.carry_out(order)
            self._has_ended.set()

        self._thread = start_deep_thread(work, "parsearch worker")

    def send(self, order: Order) -> None:
        self._orders.put(order)

    def is_stopped(self) -> bool:
        return False

    def end(self, *, is_hung: bool = False) -> None:
        self._orders.put(None)
        if is_hung and not self._has_ended.is_set():  # a loop in the game's code would take a core for ever
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread), ctypes.py_object(SystemExit)
            )

    def wait_until_ended(self) -> None:
        self._has_ended.wait(timeout=0.5)
        self.end(is_hung=True)


class ProcessLink:
    def __init__(self, handle: Handle, context: WorkerContext, listener: Listener) -> None:
        # Equal seeds give every worker the same order for a set of moves, which helps them work together.
        environment = {**os.environ, "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            _worker_command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            pass_fds=() if sys.platform == "win32" else (handle.descriptor,),
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # out of Ctrl-C's reach
        )
        _refuse_sigpipe(self._process.stdin)
        self._write(
            messages.framed((os.getpid(), handle, context.place, context.table, context.first_worker))
        )
        self._reader = threading.Thread(
            target=self._read, args=(listener,), name="parsearch link", daemon=True
        )
        try:
            self._reader.start()
        except RuntimeError:
            with self._process:
                self._process.kill()
            raise

    def send(self, order: Order) -> None:
        frame = messages.framed(order)
        if len(frame) <= _NEVER_BLOCKS_BYTES:
            self._write(frame)
        else:
            threading.Thread(target=self._write, args=(frame,), name="parsearch order", daemon=True).start()

    def is_stopped(self) -> bool:
        import psutil

        try:
            return psutil.Process(self._process.pid).status() == psutil.STATUS_STOPPED
        except psutil.Error:
            return False

    def end(self, *, is_hung: bool = False) -> None:
        self._process.kill()  # a worker holds nothing that needs tidying

    def wait_until_ended(self) -> None:
        self._process.wait()
        self._reader.join(timeout=1)

    def _write(self, frame: bytes) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError, ValueError):  # the reader reports the death
            self._process.stdin.write(frame)
            self._process.stdin.flush()

    def _read(self, listener: Listener) -> None:
        assert self._process.stdout is not None and self._process.stdin is not None
        with self._process.stdout as pipe:
            for line in pipe:  # an interpreter's start-up files may print
                if line.endswith(messages.GREETING):
                    break
            while (message := messages.read(pipe)) is not None:
                answer = listener(self, message)
                if isinstance(message, Question):
                    self._write(messages.framed(answer))
        status = self._process.wait()
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        listener(self, status)


def _refuse_sigpipe(pipe: Any) -> None:
    """For a write to a dead worker, macOS signals the whole process, whatever the thread has blocked."""
    if sys.platform == "darwin":
        import fcntl

        fcntl.fcntl(pipe, _F_SETNOSIGPIPE, 1)


def _worker_command() -> list[str]:
    if not getattr(sys, "frozen", False):
        paths = [*(str(Path(entry).absolute()) for entry in sys.path), str(Path(__file__).parents[2])]
        return [sys.executable, "-c", _START, *paths]
    # There is no interpreter but the application, which must be ready to turn into a worker.
    if (flag := getattr(sys, "parsearch_worker_flag", None)) is None:
        raise SearchError(
            "this frozen application cannot start workers; build it with PyInstaller, in an environment "
            "where parsearch is installed, or use workers=1"
        )
    return [sys.executable, flag]
