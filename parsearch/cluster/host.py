"""A host: one engine's pool on one Dask worker. All but the slow steps run on that worker's event loop."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import pickle
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from distributed import WorkerPlugin

from parsearch.book.client import Question
from parsearch.cluster import host_messages
from parsearch.cluster.compiled_game import CompiledGame
from parsearch.cluster.host_messages import Assign, BookCall, Update
from parsearch.cluster.mirror import Mirror
from parsearch.cluster.relay import CLIENT, MESSAGE, PEERS
from parsearch.cluster.remote_book import RemoteBook
from parsearch.parallel.job import Effort, Event, Job
from parsearch.parallel.messages import Failure
from parsearch.parallel.pool import Pool
from parsearch.parallel.sizing import fit_to_machine

LEASE_SECONDS = 30.0  # for which a host outlasts a silent client
_UPDATE_SECONDS = 0.5
# Between exchanges with peers: a part of the job's age, so that a long search pays little for them.
_EXCHANGE_PART, _LEAST_EXCHANGE_SECONDS, _MOST_EXCHANGE_SECONDS = 0.02, 0.005, 0.04
_STREAM_WORDS = 1 << 13  # in an exchange of two hosts. More send fewer, since all of it crosses the scheduler

_log = logging.getLogger("parsearch.cluster")


async def open_host(session: str, numbers: range, table_mb: float | None, dask_worker: Any) -> None:
    """Start a pool whose workers have these numbers. The client has Dask call this on each worker."""
    if _Hosts.name not in dask_worker.plugins:
        await dask_worker.plugin_add(plugin=_Hosts(), name=_Hosts.name, catch_errors=False)
    hosts = dask_worker.plugins[_Hosts.name].by_session
    pool = await asyncio.to_thread(Pool, *fit_to_machine(len(numbers), table_mb), first_worker=numbers.start)

    def send(to: str, messages: list[Any]) -> None:
        body = pickle.dumps(messages)
        dask_worker.batched_send({"op": MESSAGE, "session": session, "to": to, "body": body})

    if session in hosts:
        hosts[session].close()
    hosts[session] = Host(pool, send, on_close=lambda: hosts.pop(session))


class _Hosts(WorkerPlugin):  # type: ignore[misc]
    """The hosts on one Dask worker: one for each engine that uses the cluster."""

    name = "parsearch-hosts"

    def setup(self, worker: Any) -> None:
        self.by_session: dict[str, Host] = {}
        worker.stream_handlers[MESSAGE] = self._receive

    def teardown(self, worker: Any) -> None:
        for host in list(self.by_session.values()):
            host.close()

    def _receive(self, session: str, sender: str, body: bytes | None) -> None:
        host = self.by_session.get(session)
        if host is None:
            return
        if body is None:
            host.close()
            return
        try:
            host.on_messages(sender, pickle.loads(body))
        except Exception:  # it would cut the Dask worker off from its scheduler
            _log.exception("A message from %s could not be read", sender)
            host.expire()


class _HostedJob(Job):
    """A client's job, under the client's number. It stands in for its own queue, to pass events on."""

    def __init__(self, order: Assign, key: str, on_update: Callable[[Update], None]) -> None:
        super().__init__(key, None, order.position, order.query, seconds=None, eager=order.eager)
        self.number, self.assignment, self._on_update = order.job, order.assignment, on_update
        self.events = self  # type: ignore[assignment]

    def put(self, event: Event) -> None:
        self._on_update(Update(self.assignment, *event))

    def start_clock(self, seconds_ago: float = 0.0) -> None:
        is_new = self.started is None
        super().start_clock(seconds_ago)
        if is_new and self.eager:  # the client keeps any limit of time
            self.put(Event(None, Effort(seconds=self.elapsed() or 1e-9)))


class Host:
    def __init__(
        self, pool: Pool, send: Callable[[str, list[Any]], None], on_close: Callable[[], Any]
    ) -> None:
        self._pool, self._send, self._on_close = pool, send, on_close
        self._mirror = Mirror(pool.contexts[0])
        self._loop = asyncio.get_running_loop()
        self._game_key = ""
        self._game: asyncio.Future[Any] = self._loop.create_future()
        self._jobs: dict[int, _HostedJob] = {}
        self._updates: list[Update] = []
        self._book_calls: list[BookCall] = []
        self._book = RemoteBook(partial(self._from_pool, self._on_book_call))
        self._renewed = self._assigned = time.monotonic()
        self._is_closed, self._peers = False, 0
        self._exchange: asyncio.Task[None] | None = None
        self._watch = asyncio.create_task(self._report_and_keep_lease())
        send(CLIENT, [host_messages.Ready(pool.size)])

    def on_messages(self, sender: str, messages: list[Any]) -> None:
        if sender == CLIENT:
            self._renewed = time.monotonic()
        for message in messages:
            match message:
                case host_messages.SharedChanges():
                    self._mirror.absorb(sender, message)
                case host_messages.Game(key, game):
                    self._game_key, self._game = key, asyncio.ensure_future(_runnable(game))
                case Assign():
                    job = _HostedJob(message, self._game_key, partial(self._from_pool, self._on_update))
                    job.book_server = partial(self._book.send, job.assignment)
                    self._jobs[job.assignment] = job
                    self._game.add_done_callback(partial(self._submit, job))
                    self._assigned = self._renewed
                case host_messages.Cancel(assignment):
                    self._cancel(assignment)
                case host_messages.BookAnswer():
                    self._book.on_answer(message)
                case host_messages.Sharing(peers):
                    self._share(peers)
                case host_messages.PeerJoined(address, number):
                    self._send(address, [self._mirror.recap(number)])
                case host_messages.PeerLeft(address):
                    self._mirror.forget(address)

    def expire(self) -> None:
        """Close, and tell the client, which may open another host here."""
        self._send(CLIENT, [host_messages.LeaseExpired()])
        self.close()

    def close(self) -> None:
        self._is_closed = True
        self._on_close()
        self._share(0)
        self._watch.cancel()
        self._jobs.clear()
        del self._mirror  # its views would keep the shared memory mapped
        self._loop.run_in_executor(None, self._pool.close)

    # Jobs

    def _submit(self, job: _HostedJob, game: asyncio.Future[Any]) -> None:
        if job.assignment in self._jobs:
            try:
                job.game = game.result()
                self._pool.submit(job)
            except Exception as error:
                self._on_update(Update(job.assignment, None, Effort(), is_last=True, error=Failure.of(error)))

    def _cancel(self, assignment: int) -> None:
        job = self._jobs.get(assignment)
        if job is not None and job.game is None:  # the pool has not seen it
            self._on_update(Update(assignment, None, Effort(), is_last=True))
        elif job is not None:
            self._pool.stop(job)

    # Updates for the client

    def _from_pool(self, handler: Callable[[Any], object], message: Update | BookCall) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(lambda: self._is_closed or handler(message))

    def _on_update(self, update: Update) -> None:
        """While jobs are queued, answers wait for each other: until half of the batch is done."""
        self._updates.append(update)
        if update.is_last:
            self._jobs.pop(update.assignment, None)
        if not update.is_last or len(self._jobs) <= max(self._pool.size, len(self._updates)):
            self._flush_updates()

    def _flush_updates(self) -> None:
        if self._updates or self._book_calls:
            self._send(CLIENT, [*self._book_calls, *self._updates])
            self._updates, self._book_calls = [], []

    def _on_book_call(self, call: BookCall) -> None:
        """News waits for the next update."""
        self._book_calls.append(call)
        if isinstance(call.message, Question):
            self._flush_updates()

    async def _report_and_keep_lease(self) -> None:
        while time.monotonic() < self._renewed + LEASE_SECONDS:
            for job in self._jobs.values():
                if job.started is not None:
                    self._updates.append(Update(job.assignment, None, self._pool.effort(job)))
            self._flush_updates()
            await asyncio.sleep(_UPDATE_SECONDS)
        self.expire()

    # Changes for the peers

    def _share(self, peers: int) -> None:
        self._peers, is_on = peers, peers > 0
        self._pool.share_with_peers(is_on)
        if is_on and self._exchange is None:
            self._exchange = asyncio.create_task(self._exchange_words())
        elif not is_on and self._exchange is not None:
            self._exchange.cancel()
            self._exchange = None
            self._send(PEERS, [host_messages.SharedChanges({})])

    async def _exchange_words(self) -> None:
        claims: dict[int, int] = {}
        while True:
            words = self._mirror.changes(_STREAM_WORDS // self._peers**2)
            if words.bounds or words.entries or words.claims != claims:
                claims = words.claims
                self._send(PEERS, [words])
            pause = (time.monotonic() - self._assigned) * _EXCHANGE_PART
            await asyncio.sleep(min(max(pause, _LEAST_EXCHANGE_SECONDS), _MOST_EXCHANGE_SECONDS))


async def _runnable(game: Any) -> Any:
    return await asyncio.to_thread(game.program_here) if isinstance(game, CompiledGame) else game
