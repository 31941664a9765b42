"""Which host works on which job. The roster only reads and writes letters, so it knows nothing of Dask.

Waiting jobs are dealt out in bounded batches. A host with nothing left takes over half of the longest
queue, and if there is none it helps with a running job. So one search gets every host, while a file's
positions are spread until only the last, hard ones are left to share.
"""

from __future__ import annotations

import heapq
import itertools
import time
from dataclasses import dataclass, field
from typing import Any

from parsearch.backends.native.program import Program
from parsearch.cluster import letters
from parsearch.cluster.compiled_game import CompiledGame
from parsearch.parallel.job import Effort, Event, Job

BATCH = 32  # jobs that a host holds for each of its workers
_LAST_COUNT_SECONDS = 0.03  # to wait for the other hosts' node counts, once the answer is known
_LAST_REPORT_SECONDS = 1.0  # to wait for the best report of a job that was stopped


@dataclass(eq=False)
class _Host:
    address: str
    size: int
    own: dict[int, _Stint] = field(default_factory=dict)
    helping: _Stint | None = None
    game_key: str | None = None
    is_sharing: bool = False
    outbox: list[Any] = field(default_factory=list)

    def load(self) -> float:
        return len(self.own) / self.size

    def queued(self) -> list[_Stint]:
        """Those that it has no worker for yet, and that any other host could have."""
        return [stint for stint in list(self.own.values())[self.size :] if stint.job.query.nodes is None]


@dataclass(eq=False)
class _Stint:
    """One host's work on one job, until the host has said its last about it."""

    number: int
    job: Job
    host: _Host
    node_limit: int | None
    effort: Effort = field(default_factory=Effort)
    is_recalled: bool = False


class Roster:
    """Only `effort` may be called from another thread."""

    def __init__(self) -> None:
        self.hosts: dict[str, _Host] = {}
        self.jobs: dict[Job, list[_Stint]] = {}
        self._waiting: list[tuple[int, int, Job]] = []  # a heap, so that a dead host's jobs go first
        self._unspent: dict[Job, int] = {}  # of a limit on nodes: what no host has been given
        self._stints: dict[int, _Stint] = {}
        self._timed: set[Job] = set()
        self._numbers = itertools.count()
        self._loaded_key: str | None = None

    @property
    def size(self) -> int:
        return sum(host.size for host in self.hosts.values())

    @property
    def is_well_supplied(self) -> bool:
        """Whether every host has jobs queued, so that the next letter need not hurry."""
        return all(host.load() > BATCH / 4 for host in self.hosts.values())

    def submit(self, job: Job) -> None:
        if not self.jobs and job.game_key == self._loaded_key and job.seconds is not None:
            self._start_clock(job, 0.0)  # it must run even if no host responds
        self.jobs[job] = []
        if job.query.nodes is not None:
            self._unspent[job] = job.query.nodes
        self._wait(job)

    def stop(self, job: Job | None) -> None:
        """End a job, or all of them, with its best report so far."""
        for each in list(self.jobs) if job is None else [job]:
            self._wind_up(each, _LAST_COUNT_SECONDS if each.eager else _LAST_REPORT_SECONDS)

    def effort(self, job: Job) -> Effort:
        running = [stint.effort for stint in self.jobs.get(job, ())]
        nodes = job.nodes + sum(effort.nodes for effort in running)
        return Effort(nodes, job.evaluations + sum(effort.evaluations for effort in running), job.elapsed())

    def finish(self, job: Job, error: Any = None) -> None:
        if job.is_over:
            return
        job.is_over = True
        for stint in list(self.jobs[job]):
            self._recall(stint)
            self._end(stint)
        del self.jobs[job]
        self._unspent.pop(job, None)
        self._timed.discard(job)
        job.end(Event(job.best, self.effort(job), is_last=True, error=error))

    def keep_time(self) -> float | None:
        """End the jobs that are due, and return the seconds until the next one is."""
        for job in list(self._timed):
            if job.deadline is not None and job.deadline <= time.perf_counter():
                (self.finish if job.is_stopping else self.stop)(job)
        now = time.perf_counter()
        return min((job.deadline - now for job in self._timed if job.deadline is not None), default=None)

    # What hosts say and do

    def add_host(self, address: str, size: int) -> None:
        self.hosts[address] = _Host(address, size)

    def remove_host(self, address: str) -> None:
        host = self.hosts.pop(address, None)
        if host is None:
            return
        for other in self.hosts.values():
            other.outbox.append(letters.Departure(address))
        for stint in [stint for stint in self._stints.values() if stint.host is host]:
            self._end(stint)
            job, team = stint.job, self._team(stint.job)
            if job.is_stopping:
                self._finish_if_deserted(job)
            elif stint.node_limit is not None:
                self._unspent[job] += max(1, stint.node_limit - stint.effort.nodes)
                self._wait(job)
            elif not team and not stint.is_recalled:
                self._wait(job)
            elif team and all(member.host.helping is member for member in team):
                heir = team[0]
                heir.host.helping, heir.host.own[heir.number] = None, heir

    def hear(self, news: letters.News) -> None:
        stint = self._stints.get(news.stint)
        if stint is None:
            return
        job, stint.effort = stint.job, news.effort
        if news.effort.seconds > 0:
            self._loaded_key = job.game_key
            self._start_clock(job, news.effort.seconds)
        report, was_answered = news.report, job.best is not None and job.best.final
        if report is not None and not was_answered and job.take(report) and job.eager and not report.final:
            job.events.put(Event(job.best, self.effort(job)))
        if news.is_last:
            self._end(stint)
        if news.error is not None:
            self.finish(job, news.error)
        elif report is not None and report.final:
            self._wind_up(job, _LAST_COUNT_SECONDS)
        elif news.is_last and (job.is_stopping or self._unspent.get(job) == 0):
            self._finish_if_deserted(job)

    # Seating

    def letters(self) -> dict[str, list[Any]]:
        """Seat the hosts, and return what each must be told."""
        hosts = list(self.hosts.values())
        known = next(self._numbers)
        self._deal(hosts)
        for host in hosts:
            if not host.own and host.helping is None:
                self._find_work(host, hosts, known)
        shared = {host.helping.job for host in hosts if host.helping} | self._unspent.keys()
        teams = [team for team in map(self._team, shared) if len(team) > 1]
        sharing = {stint.host for team in teams for stint in team}
        post = {}
        for host in hosts:
            if host.is_sharing != (host in sharing):
                host.is_sharing = not host.is_sharing
                host.outbox.append(letters.Sharing(host.is_sharing))
            if host.outbox:
                post[host.address], host.outbox = host.outbox, []
        return post

    def _deal(self, hosts: list[_Host]) -> None:
        while self._waiting and hosts and (host := min(hosts, key=_Host.load)).load() < BATCH:
            *_, job = heapq.heappop(self._waiting)
            if job.is_stopping or job.is_over or self._unspent.get(job) == 0:
                continue
            if host.helping is not None:
                self._recall(host.helping)
            share = None
            if job.query.nodes is not None:  # divided among the hosts, who each stop at their share
                share = min(self._unspent[job], -(-job.query.nodes * host.size // self.size))
                self._unspent[job] -= share
                self._wait(job)
            stint = self._assign(job, host, share)
            host.own[stint.number] = stint

    def _find_work(self, host: _Host, hosts: list[_Host], known: int) -> None:
        """Stints numbered below `known` have been under way for a while."""
        queued = max((other.queued() for other in hosts), key=len)
        for taken in queued[::2]:
            self._recall(taken)
            stint = self._assign(taken.job, host)
            host.own[stint.number] = stint
        running = [stint for other in hosts for stint in other.own.values() if stint.node_limit is None]
        if running and not queued:
            lead = min(running, key=lambda stint: (len(self._team(stint.job)), stint.job.number))
            host.helping = self._assign(lead.job, host)
            if lead.number < known:
                lead.host.outbox.append(letters.Newcomer(host.address, lead.job.number))

    def _assign(self, job: Job, host: _Host, node_limit: int | None = None) -> _Stint:
        stint = _Stint(next(self._numbers), job, host, node_limit)
        self._stints[stint.number] = stint
        self.jobs[job].append(stint)
        if host.game_key != job.game_key:
            host.game_key = job.game_key
            game = job.game
            if isinstance(game, Program):
                game = CompiledGame.of(game, job.board)
            host.outbox.append(letters.Game(job.game_key, game))
        query = job.query._replace(nodes=node_limit)
        host.outbox.append(letters.Assignment(stint.number, job.number, job.position, query, job.eager))
        return stint

    def _wait(self, job: Job) -> None:
        heapq.heappush(self._waiting, (job.number, next(self._numbers), job))

    def _team(self, job: Job) -> list[_Stint]:
        return [stint for stint in self.jobs[job] if not stint.is_recalled]

    # Ending

    def _recall(self, stint: _Stint) -> None:
        if not stint.is_recalled:
            stint.is_recalled = True
            stint.host.outbox.append(letters.Recall(stint.number))
            _unseat(stint)

    def _end(self, stint: _Stint) -> None:
        _unseat(stint)
        del self._stints[stint.number]
        self.jobs[stint.job].remove(stint)
        stint.job.nodes += stint.effort.nodes
        stint.job.evaluations += stint.effort.evaluations

    def _wind_up(self, job: Job, patience: float) -> None:
        """Recall the job's hosts, and finish it when all have answered or the patience is spent."""
        if job not in self.jobs:
            return
        deadline = time.perf_counter() + patience
        job.deadline = min(deadline, job.deadline) if job.is_stopping and job.deadline else deadline
        job.is_stopping = True
        self._timed.add(job)
        for stint in self.jobs[job]:
            self._recall(stint)
        self._finish_if_deserted(job)

    def _finish_if_deserted(self, job: Job) -> None:
        if not self.jobs[job]:
            self.finish(job)

    def _start_clock(self, job: Job, seconds_ago: float) -> None:
        if job.started is None:
            job.started = time.perf_counter() - seconds_ago
            if job.seconds is not None and not job.is_stopping:
                job.deadline = job.started + job.seconds
                self._timed.add(job)


def _unseat(stint: _Stint) -> None:
    stint.host.own.pop(stint.number, None)
    if stint.host.helping is stint:
        stint.host.helping = None
