"""The Dask scheduler's part: a plugin that forwards messages, unread, over Dask's open connections.

A task costs milliseconds and cannot be told anything once it runs, so messages take the place of tasks.
This module travels by value and imports nothing of parsearch, which the scheduler need not have.
"""

from __future__ import annotations

import asyncio
import contextlib
from typing import Any

from distributed import SchedulerPlugin

MESSAGE = "parsearch-message"  # the operation, on the stream between the scheduler and a worker
CLIENT, PEERS = "client", "peers"  # whom a host can send to, besides an address
ARRIVED, LEFT, SENT = "arrived", "left", "sent"  # what a client hears of a Dask worker
GROWING = "growing"  # and that an adaptive cluster, which has none, has been asked for one

_QUIET_SECONDS = 2.0  # after which a client is told that nothing has happened


class _Session:
    """One engine."""

    def __init__(self, client: str) -> None:
        self.client = client
        self.hosts: set[str] = set()
        self.wanted_hosts = 0
        self.events: list[tuple[str, str, Any]] = []
        self.has_events = asyncio.Event()

    def add_event(self, what: str, address: str, detail: Any = None) -> None:
        self.events.append((what, address, detail))
        self.has_events.set()


class Relay(SchedulerPlugin):  # type: ignore[misc]
    name = "parsearch-relay-3"  # a scheduler keeps the first plugin of a name, so new operations need another
    idempotent = True

    def start(self, scheduler: Any) -> None:
        self._scheduler = scheduler
        self._sessions: dict[str, _Session] = {}
        scheduler.stream_handlers[MESSAGE] = self._forward
        scheduler.handlers.update(
            adaptive_target=self._adaptive_target,
            parsearch_open_session=self._open,
            parsearch_send=self._send,
            parsearch_receive=self._receive,
            parsearch_close_session=self._close,
        )

    # What a client calls

    def _open(self, session: str, client: str) -> dict[str, int]:
        """Returns each Dask worker's number of threads."""
        self._sessions[session] = _Session(client)
        return {address: worker.nthreads for address, worker in self._scheduler.workers.items()}

    def _send(self, session: str, messages: dict[str, bytes], wanted_hosts: int) -> None:
        self._sessions[session].wanted_hosts = wanted_hosts
        for address in messages.keys() & self._sessions[session].hosts:
            self._deliver(address, session, CLIENT, messages[address])

    async def _receive(self, session: str) -> list[tuple[str, str, Any]]:
        state = self._sessions[session]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_QUIET_SECONDS):
                await state.has_events.wait()
        state.has_events.clear()
        events, state.events = state.events, []
        return events

    def _close(self, session: str) -> None:
        if state := self._sessions.pop(session, None):
            for address in state.hosts:
                self._deliver(address, session, CLIENT, None)

    # What an adaptive cluster calls

    def _adaptive_target(self, target_duration: Any = None) -> int:
        """The workers that Dask's own tasks need, or the searches. An open engine keeps at least one."""
        states = self._sessions.values()
        if not self._scheduler.workers:
            for state in states:
                state.add_event(GROWING, "")
        for_searches = max(1, sum(state.wanted_hosts for state in states)) if states else 0
        return max(int(self._scheduler.adaptive_target(target_duration)), for_searches)

    # What hosts send

    def _forward(self, worker: str, session: str, to: str, body: bytes) -> None:
        state = self._sessions.get(session)
        if state is None:
            self._deliver(worker, session, CLIENT, None)
        elif to == CLIENT:
            state.hosts.add(worker)  # only now, since a message would break a stream that has no handler
            state.add_event(SENT, worker, body)
            self._scheduler.idle_since = None  # its idle timeout counts only tasks
        else:
            for address in state.hosts - {worker} if to == PEERS else state.hosts & {to}:
                self._deliver(address, session, worker, body)

    def _deliver(self, address: str, session: str, sender: str, body: bytes | None) -> None:
        """A message with no body ends the session."""
        if address in self._scheduler.stream_comms:
            message = {"op": MESSAGE, "session": session, "sender": sender, "body": body}
            self._scheduler.worker_send(address, message)

    # What Dask announces

    def add_worker(self, scheduler: Any, worker: str) -> None:
        for state in self._sessions.values():
            state.add_event(ARRIVED, worker, scheduler.workers[worker].nthreads)

    def remove_worker(self, scheduler: Any, worker: str, **details: Any) -> None:
        for state in self._sessions.values():
            state.hosts.discard(worker)
            state.add_event(LEFT, worker)

    def remove_client(self, scheduler: Any, client: str) -> None:
        for session in [name for name, state in self._sessions.items() if state.client == client]:
            self._close(session)
