"""The client's end: takes the place of a local pool, and carries the `HostScheduler`'s messages.

That scheduler is changed only on the Dask client's event loop. Other threads queue commands, as they do
for a local pool, so that Ctrl-C can leave nothing half done.
"""

from __future__ import annotations

import asyncio
import collections
import concurrent.futures
import contextlib
import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from parsearch.cluster import admission, host_messages, relay
from parsearch.cluster.host_scheduler import HostScheduler
from parsearch.errors import InputError, ParsearchError, SearchError
from parsearch.parallel.job import Effort, Job
from parsearch.parallel.sizing import MAX_WORKERS

NO_HOSTS_SECONDS = 10.0  # that a search waits for a host, when the last has died
_FIRST_HOST_SECONDS = 3.0
_ANSWER_SECONDS = 30.0  # after which a scheduler or a new host counts as gone
_STRAGGLER_SECONDS = 5.0  # that the start waits for the other hosts, once one is ready
_RENEW_SECONDS = 1.0
_GATHER_SECONDS = 0.02  # for more jobs to fill a batch
_CLOSE_SECONDS = 2.0
_WORKER_NUMBERS = 1 << 12  # what a claim has room for

_log = logging.getLogger("parsearch.cluster")


class ClusterPool:
    uses_processes = True

    def __init__(self, cluster: Any, workers: int | None, table_mb: float | None) -> None:
        self._workers, self._table_mb = workers, table_mb
        self._client = admission.client_for(cluster)
        self._owns_client = self._client is not cluster
        self._dask_scheduler, self._loop = self._client.scheduler, self._client.loop.asyncio_loop
        self._address, self._session = self._dask_scheduler.address, uuid.uuid4().hex
        self._scheduler = HostScheduler()
        self._commands: collections.deque[Callable[[], None]] = collections.deque()
        self._numbers: dict[str, range] = {}  # of each host's workers, from when it is first asked
        self._refusals: dict[str, ParsearchError] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._has_work = asyncio.Event()
        self._is_started = False
        self._is_managed = False  # by a Dask `Cluster`, which may be adaptive
        self._expected_until = 0.0  # while an adaptive cluster is getting its first worker
        self._end_reason: str | None = None  # why no more jobs can be taken
        self.size = 0
        try:
            self._wait_for(self._start())
        except BaseException:
            self.close()
            raise

    def submit(self, job: Job) -> None:
        if self._client.status != "running":
            self._end_reason = (
                self._end_reason or "the Dask client is closed or has lost its scheduler; make a new engine"
            )
        self._queue_command(partial(self._scheduler.submit, job))
        if self._end_reason is not None:
            raise SearchError(self._end_reason)

    def stop(self, job: Job | None = None) -> None:
        if job is None or not job.is_over:
            self._queue_command(partial(self._scheduler.stop, job))

    def effort(self, job: Job) -> Effort:
        return self._scheduler.effort(job)

    def close(self) -> None:
        if self._client.status == "closed":
            return
        closed = asyncio.run_coroutine_threadsafe(self._close_session(), self._loop)
        if self._client.asynchronous:  # the garbage collector has called this on the loop's own thread
            if self._owns_client:
                threading.Thread(target=self._close_client, args=(closed,), daemon=True).start()
        else:
            self._close_client(closed)

    # Starting and ending

    def _wait_for(self, work: Coroutine[Any, Any, None]) -> None:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            while not future.done():
                concurrent.futures.wait([future], timeout=0.2)  # Windows delivers Ctrl-C only between waits
            future.result()
        except OSError as error:
            raise SearchError(self._lost(error)) from None
        finally:
            future.cancel()

    async def _start(self) -> None:
        async with asyncio.timeout(_ANSWER_SECONDS):
            await admission.install_relay(self._client)
            threads = await self._dask_scheduler.parsearch_open_session(
                session=self._session, client=self._client.id
            )
            self._is_managed = await admission.is_managed(self._client)
        for address, count in threads.items():
            self._add_host(address, count)
        self._start_task(self._receive())
        self._start_task(self._schedule())
        began = none_ready = time.monotonic()
        while not (self._scheduler.hosts and len(self._scheduler.hosts) == len(self._numbers)):
            now = time.monotonic()
            if self._refusals or self._end_reason or now > none_ready + _STRAGGLER_SECONDS:
                break
            if not self._numbers and self._has_waited_in_vain(began, _FIRST_HOST_SECONDS):
                raise SearchError(self._no_hosts())
            none_ready = none_ready if self._scheduler.hosts else now
            await asyncio.sleep(0.01)
        if self._refusals or self._end_reason:
            raise next(iter(self._refusals.values()), SearchError(self._end_reason))
        self._is_started = True

    async def _close_session(self) -> None:
        self._end_reason = "this engine is closed; make a new one"
        self._fail_jobs("the engine was closed during the search")
        for task in self._tasks:
            task.cancel()
        with contextlib.suppress(Exception):  # then the hosts' lease ends the session
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self._dask_scheduler.parsearch_close_session(session=self._session)

    def _close_client(self, closed: concurrent.futures.Future[None]) -> None:
        concurrent.futures.wait([closed], timeout=_CLOSE_SECONDS)
        if self._owns_client:
            with contextlib.suppress(OSError):
                self._client.close(timeout=_CLOSE_SECONDS)

    def _start_task(self, work: Coroutine[Any, Any, None]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if task.cancelled():
                self._give_up("the Dask client was closed during the search")
            elif error := task.exception():
                self._give_up(self._lost(error))

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(ended)

    def _give_up(self, reason: str) -> None:
        self._end_reason = self._end_reason or reason
        self._fail_jobs(reason)

    def _fail_jobs(self, reason: str) -> None:
        self._run_commands()
        for job in list(self._scheduler.jobs):
            self._scheduler.finish(job, SearchError(reason))

    def _lost(self, error: BaseException) -> str:
        return (
            f"the connection to the Dask scheduler at {self._address} was lost "
            f"({admission.one_line(error)}); check that it runs, and make a new engine"
        )

    def _has_waited_in_vain(self, since: float, seconds: float) -> bool:
        """For a host. An adaptive cluster shows itself to its scheduler only once an interval."""
        if self._client.cluster is None:
            seconds = max(seconds, _ANSWER_SECONDS * self._is_managed)
        elif admission.is_adaptive(self._client.cluster):
            return False
        return time.monotonic() > max(since + seconds, self._expected_until)

    def _no_hosts(self) -> str:
        if self._refusals:
            return f"the cluster has no usable workers: {next(iter(self._refusals.values()))}"
        return f"the cluster has no workers; start one with `dask worker {self._address}`"

    # Hosts

    def _add_host(self, address: str, threads: int) -> None:
        size, first = int(self._workers or min(threads, MAX_WORKERS)), 1
        for taken in sorted(self._numbers.values(), key=lambda numbers: numbers.start):
            if first + size > taken.start:
                first = taken.stop
        if first + size > _WORKER_NUMBERS:
            _log.warning("The host %s is left out: a search can use %d workers", address, _WORKER_NUMBERS - 1)
            return
        self._numbers[address] = range(first, first + size)
        self._start_task(self._start_host(address, self._numbers[address]))

    async def _start_host(self, address: str, numbers: range) -> None:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                await admission.start_host(self._client, address, self._session, numbers, self._table_mb)
            return
        except (InputError, SearchError) as error:
            self._refusals[address] = error
            if self._is_started:
                _log.warning("A host is left out: %s", error)
        except Exception as error:
            if address in self._numbers:  # else it has simply died
                _log.warning("The host %s is left out: %s", address, admission.one_line(error))
        if self._numbers.get(address) is numbers and address not in self._scheduler.hosts:
            del self._numbers[address]

    def _remove_host(self, address: str) -> range | None:
        self._scheduler.remove_host(address)
        self._refusals.pop(address, None)
        return self._numbers.pop(address, None)

    # Commands and messages

    def _queue_command(self, command: Callable[[], None]) -> None:
        self._commands.append(command)
        if not self._has_work.is_set():
            with contextlib.suppress(RuntimeError):  # the loop has ended
                self._loop.call_soon_threadsafe(self._has_work.set)

    def _run_commands(self) -> None:
        while self._commands:
            self._commands.popleft()()

    async def _receive(self) -> None:
        while True:
            async with asyncio.timeout(_ANSWER_SECONDS):
                events = await self._dask_scheduler.parsearch_receive(session=self._session)
            for what, address, detail in events:
                if what == relay.ARRIVED and address not in self._numbers:
                    self._add_host(address, detail)
                elif what == relay.LEFT:
                    self._remove_host(address)
                elif what == relay.GROWING:
                    self._expected_until = time.monotonic() + _ANSWER_SECONDS
                elif what == relay.SENT:
                    self._on_messages(address, pickle.loads(detail))
            self.size = self._scheduler.size or self.size
            self._has_work.set()

    def _on_messages(self, address: str, messages: list[Any]) -> None:
        for message in messages:
            if isinstance(message, host_messages.Update):
                self._scheduler.on_update(address, message)
            elif isinstance(message, host_messages.BookCall):
                self._scheduler.on_book_call(address, message)
            elif isinstance(message, host_messages.Ready) and address in self._numbers:
                self._scheduler.add_host(address, message.size)
            elif isinstance(message, host_messages.LeaseExpired) and (numbers := self._remove_host(address)):
                self._add_host(address, len(numbers))

    async def _schedule(self) -> None:
        renewed = had_hosts = time.monotonic()
        sending: asyncio.Queue[dict[str, bytes]] = asyncio.Queue()
        self._start_task(self._send(sending))  # apart, so that a slow connection does not hold up the clock
        while self._end_reason is None:
            self._has_work.clear()
            self._run_commands()
            now = time.monotonic()
            if self._numbers or not self._scheduler.jobs:
                had_hosts = now
            elif self._has_waited_in_vain(had_hosts, NO_HOSTS_SECONDS):
                self._fail_jobs(self._no_hosts())
            due = self._scheduler.keep_time()
            is_renewal_due = now > renewed + _RENEW_SECONDS
            if is_renewal_due:
                renewed = now
                self._scheduler.watch_progress(_RENEW_SECONDS)
            outgoing = self._scheduler.schedule()
            if is_renewal_due:
                outgoing = {address: outgoing.get(address, []) for address in self._scheduler.hosts}
            has_time = due is None and self._scheduler.is_well_supplied
            if outgoing:
                sending.put_nowait({address: pickle.dumps(batch) for address, batch in outgoing.items()})
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_RENEW_SECONDS if due is None else min(due, _RENEW_SECONDS)):
                    await self._has_work.wait()
            if has_time:
                await asyncio.sleep(_GATHER_SECONDS)

    async def _send(self, sending: asyncio.Queue[dict[str, bytes]]) -> None:
        while True:
            messages = await sending.get()
            await self._dask_scheduler.parsearch_send(
                session=self._session, messages=messages, wanted_hosts=self._scheduler.wanted_hosts
            )
