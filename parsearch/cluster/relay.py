"""The scheduler's part: a plugin that passes sealed letters along the connections that Dask keeps open.

A task costs milliseconds and cannot be told anything once it runs, so letters take the place of tasks.
This module travels by value and imports nothing of parsearch, which the scheduler need not have.
"""

from __future__ import annotations

import asyncio
import contextlib
from typing import Any

from distributed import SchedulerPlugin

LETTER = "parsearch-letter"  # the operation, on the stream between the scheduler and a worker
CLIENT, PEERS = "client", "peers"  # whom a host can write to, besides an address
ARRIVED, LEFT, WROTE = "arrived", "left", "wrote"  # what a client hears of a Dask worker

_QUIET_SECONDS = 2.0  # after which a client is told that there is no news


class _Session:
    """One engine."""

    def __init__(self, client: str) -> None:
        self.client = client
        self.hosts: set[str] = set()
        self.news: list[tuple[str, str, Any]] = []
        self.has_news = asyncio.Event()

    def tell(self, what: str, address: str, detail: Any = None) -> None:
        self.news.append((what, address, detail))
        self.has_news.set()


class Relay(SchedulerPlugin):  # type: ignore[misc]
    name = "parsearch-relay"
    idempotent = True

    def start(self, scheduler: Any) -> None:
        self._scheduler = scheduler
        self._sessions: dict[str, _Session] = {}
        scheduler.stream_handlers[LETTER] = self._pass_on
        scheduler.handlers.update(
            parsearch_open=self._open,
            parsearch_post=self._post,
            parsearch_collect=self._collect,
            parsearch_close=self._close,
        )

    # What a client calls

    def _open(self, session: str, client: str) -> dict[str, int]:
        """Returns each Dask worker's number of threads."""
        self._sessions[session] = _Session(client)
        return {address: worker.nthreads for address, worker in self._scheduler.workers.items()}

    def _post(self, session: str, letters: dict[str, bytes]) -> None:
        for address in letters.keys() & self._sessions[session].hosts:
            self._deliver(address, session, CLIENT, letters[address])

    async def _collect(self, session: str) -> list[tuple[str, str, Any]]:
        state = self._sessions[session]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_QUIET_SECONDS):
                await state.has_news.wait()
        state.has_news.clear()
        news, state.news = state.news, []
        return news

    def _close(self, session: str) -> None:
        if state := self._sessions.pop(session, None):
            for address in state.hosts:
                self._deliver(address, session, CLIENT, None)

    # What hosts send

    def _pass_on(self, worker: str, session: str, to: str, body: bytes) -> None:
        state = self._sessions.get(session)
        if state is None:
            self._deliver(worker, session, CLIENT, None)
        elif to == CLIENT:
            state.hosts.add(worker)  # only now, since a letter would break a stream that has no handler
            state.tell(WROTE, worker, body)
            self._scheduler.idle_since = None  # its idle timeout counts only tasks
        else:
            for address in state.hosts - {worker} if to == PEERS else state.hosts & {to}:
                self._deliver(address, session, worker, body)

    def _deliver(self, address: str, session: str, sender: str, body: bytes | None) -> None:
        """A letter with no body ends the session."""
        if address in self._scheduler.stream_comms:
            letter = {"op": LETTER, "session": session, "sender": sender, "body": body}
            self._scheduler.worker_send(address, letter)

    # What Dask announces

    def add_worker(self, scheduler: Any, worker: str) -> None:
        for state in self._sessions.values():
            state.tell(ARRIVED, worker, scheduler.workers[worker].nthreads)

    def remove_worker(self, scheduler: Any, worker: str, **details: Any) -> None:
        for state in self._sessions.values():
            state.hosts.discard(worker)
            state.tell(LEFT, worker)

    def remove_client(self, scheduler: Any, client: str) -> None:
        for session in [name for name, state in self._sessions.items() if state.client == client]:
            self._close(session)
