"""The pool: some workers, their shared memory, and the one thread that manages them.

Everyone else only queues a command for that thread. So there is no lock to hold, and nothing to leave
half done, when Ctrl-C, a signal handler or a finalizer cuts in.
"""

from __future__ import annotations

import contextlib
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from parsearch.book.client import BookMessage
from parsearch.book.proof import Proof
from parsearch.errors import SearchError
from parsearch.parallel import shortages
from parsearch.parallel.block import Block, SharedBlock, usual_bytes
from parsearch.parallel.job import Effort, Event, Job
from parsearch.parallel.links import Link, ProcessLink, ThreadLink
from parsearch.parallel.scheduler import Scheduler
from parsearch.parallel.threads import start_thread
from parsearch.search.sharing.context import TableSize, WorkerContext

_CLOSE_SECONDS, _CLOSE_POLL_SECONDS = 10.0, 0.0002


class Pool:
    """One worker is a thread, unless `first_worker` is given: then the pool is one host of several.

    The hosts' workers are numbered from there.
    """

    def __init__(self, size: int, table: TableSize, *, first_worker: int | None = None) -> None:
        self.size = size
        self._memory: SharedBlock | None = None
        self._scheduler = Scheduler([], self._new_link)  # until the pool's thread has made the real one
        self._commands: queue.SimpleQueue[Job | Callable[[], None] | None] = queue.SimpleQueue()
        self._closing: SearchError | None = None
        set_up = partial(self._set_up, table, first_worker)
        spawned: queue.SimpleQueue[SearchError | None] = queue.SimpleQueue()
        self._thread_name = f"parsearch pool {id(self):x}"
        try:
            start_thread(partial(self._manage, set_up, spawned), self._thread_name)
            if error := spawned.get():  # a fork in the meantime would inherit half-made pipes
                raise error
        except BaseException:
            self.close()
            raise

    @property
    def uses_processes(self) -> bool:
        return self._memory is not None

    def submit(self, job: Job) -> None:
        self._commands.put(job)
        if self._closing is not None:
            raise SearchError("this engine is closed; make a new one")

    def stop(self, job: Job | None = None) -> None:
        """End a job, or all of them, with its best report so far."""
        if self._closing is None and (job is None or not job.is_over):
            self._commands.put(partial(self._scheduler.stop, job))

    def share_with_peers(self, is_on: bool) -> None:
        """While other hosts have a job of this pool's, even a lone worker claims and publishes."""
        self._commands.put(partial(self._scheduler.share_with_peers, is_on))

    def effort(self, job: Job) -> Effort:
        return self._scheduler.effort(job)

    def close(self) -> None:
        self._commands.put(None)
        if threading.current_thread().name.startswith("parsearch "):
            return  # a finalizer may run on any thread, even one that the pool's is about to wait for
        deadline = time.monotonic() + _CLOSE_SECONDS
        while any(thread.name == self._thread_name for thread in threading.enumerate()):
            if time.monotonic() > deadline:
                return
            time.sleep(_CLOSE_POLL_SECONDS)

    # The pool's thread

    def _set_up(self, table: TableSize, first_worker: int | None) -> None:
        size, has_peers = self.size, first_worker is not None
        self._memory = SharedBlock(size, usual_bytes(size, has_peers)) if size > 1 or has_peers else None
        block = Block.attach(self._memory.handle) if self._memory else Block.private(size)
        self.contexts = [block.context(index, table, first_worker) for index in range(size)]
        self._scheduler = Scheduler(self.contexts, self._new_link)
        self._scheduler.spawn_all()  # now, so that they start while the game compiles

    def _new_link(self, context: WorkerContext) -> Link:
        if self._memory is None:
            return ThreadLink(context, self._on_message)
        return ProcessLink(self._memory.handle, context, self._on_message)

    def _on_message(self, link: Link, message: Any) -> Proof | None:
        """On the link's own thread. So is the book's work, which would hold up the clocks."""
        if not isinstance(message, BookMessage):
            if self._closing is None:
                self._commands.put(partial(self._scheduler.on_message, link, message))
        elif (job := self._scheduler.job_of(link)) is not None and job.book_server is not None:
            try:
                return job.book_server(message)
            except Exception as error:  # it runs the game's own code
                self._commands.put(partial(self._scheduler.finish, job, error))
        return None

    def _manage(self, set_up: Callable[[], None], spawned: queue.SimpleQueue[SearchError | None]) -> None:
        if sys.platform != "win32":
            # Workers inherit this, so Ctrl-C spares them even while their interpreters start.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGPIPE})
        try:
            set_up()
            spawned.put(None)
            while self._run_commands(self._scheduler.advance()):
                pass
            self._closing = SearchError("the engine was closed during the search")
        except Exception as error:
            failure = error if isinstance(error, SearchError) else shortages.as_shortage(error)
            failure = failure or SearchError(f"the engine failed: {error!r}")
            failure.__cause__ = None if failure is error else error
            self._closing = failure
            spawned.put(failure)
        finally:
            self._shut_down()

    def _run_commands(self, timeout: float | None) -> bool:
        """Run the commands that have come, or wait for one. False after the one that says to close."""
        for _ in range(max(1, self._commands.qsize())):
            try:
                command = self._commands.get(timeout=timeout)
            except queue.Empty:
                break
            if command is None:
                return False
            if isinstance(command, Job):
                self._scheduler.submit(command)
            else:
                command()
        return True

    def _shut_down(self) -> None:
        assert self._closing is not None
        self._scheduler.close(self._closing)
        with contextlib.suppress(queue.Empty):
            while True:
                if isinstance(command := self._commands.get_nowait(), Job):
                    command.end(Event(None, Effort(), is_last=True, error=self._closing))
        vars(self).pop("contexts", None)  # its views would keep the memory mapped
        if self._memory:
            self._memory.close()
