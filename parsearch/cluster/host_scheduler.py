"""Which host works on which job. This only takes and returns messages, so it knows nothing of Dask.

Waiting jobs are dealt out in bounded batches. A host with nothing left takes over half of the longest
queue, and if there is none it helps with a running job. So one search gets every host, while a file's
positions are spread until only the last, hard ones are left to share.

A host that makes no progress is *stalled*. It loses its work as a dead one does, and gets no more until it
is heard from. As in a local pool, the time that this takes doubles at each stall of a job.
"""

from __future__ import annotations

import heapq
import itertools
import time
from dataclasses import dataclass, field
from typing import Any

from parsearch.backends.native.program import Program
from parsearch.book.client import Question
from parsearch.cluster import host_messages
from parsearch.cluster.compiled_game import CompiledGame
from parsearch.parallel.job import Effort, Event, Job

BATCH = 32  # jobs that a host holds for each of its workers
_STALL_FACTOR = 3  # a host gets longer than a worker, so that its own pool can deal with that first
_LAST_COUNT_SECONDS = 0.03  # to wait for the other hosts' node counts, once the answer is known
_LAST_REPORT_SECONDS = 1.0  # to wait for the best report of a job that was stopped


@dataclass(eq=False)
class _Host:
    address: str
    size: int
    own: dict[int, _Assignment] = field(default_factory=dict)
    helping: _Assignment | None = None
    game_key: str | None = None
    peers: int = 0
    quiet_seconds: float = 0.0  # that it has had work without making progress
    is_stalled: bool = False
    outbox: list[Any] = field(default_factory=list)

    def load(self) -> float:
        return len(self.own) / self.size

    def jobs(self) -> set[Job]:
        return {each.job for each in (*self.own.values(), self.helping) if each is not None}

    def queued(self) -> list[_Assignment]:
        """Those that it has no worker for yet, and that any other host could have."""
        return [each for each in list(self.own.values())[self.size :] if each.node_limit is None]


@dataclass(eq=False)
class _Assignment:
    """One host's work on one job, until the host has said its last about it."""

    number: int
    job: Job
    host: _Host
    node_limit: int | None
    effort: Effort = field(default_factory=Effort)
    is_cancelled: bool = False


class HostScheduler:
    """Only `effort` may be called from another thread."""

    def __init__(self) -> None:
        self.hosts: dict[str, _Host] = {}
        self.jobs: dict[Job, list[_Assignment]] = {}
        self._waiting: list[tuple[int, int, Job]] = []  # a heap, so that a dead host's jobs go first
        self._unspent: dict[Job, int] = {}  # of a limit on nodes: what no host has been given
        self._assignments: dict[int, _Assignment] = {}
        self._timed: set[Job] = set()
        self._numbers = itertools.count()
        self._loaded_key: str | None = None

    @property
    def size(self) -> int:
        return sum(host.size for host in self.hosts.values())

    @property
    def is_well_supplied(self) -> bool:
        """Whether every host has jobs queued, so that the next messages need not hurry."""
        return all(host.load() > BATCH / 4 for host in self.hosts.values())

    @property
    def wanted_hosts(self) -> int:
        """For an adaptive cluster: a worker for each job, but at most double, since the jobs may be quick."""
        hosts = len(self.hosts)
        enough = -(-len(self.jobs) * hosts // max(1, self.size))
        return max(hosts, min(enough, 2 * hosts)) if self.jobs else 0

    def submit(self, job: Job) -> None:
        if not self.jobs and job.game_key == self._loaded_key and job.seconds is not None:
            self._start_clock(job, 0.0)  # it must run even if no host responds
        self.jobs[job] = []
        if job.query.nodes is not None:
            self._unspent[job] = job.query.nodes
        self._enqueue(job)

    def stop(self, job: Job | None) -> None:
        """End a job, or all of them, with its best report so far."""
        for each in list(self.jobs) if job is None else [job]:
            self._stop_job(each, _LAST_COUNT_SECONDS if each.eager else _LAST_REPORT_SECONDS)

    def effort(self, job: Job) -> Effort:
        running = [assignment.effort for assignment in self.jobs.get(job, ())]
        nodes = job.nodes + sum(effort.nodes for effort in running)
        return Effort(nodes, job.evaluations + sum(effort.evaluations for effort in running), job.elapsed())

    def finish(self, job: Job, error: Any = None) -> None:
        if job.is_over:
            return
        job.is_over = True
        for assignment in list(self.jobs[job]):
            self._cancel(assignment)
            self._end(assignment)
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

    def watch_progress(self, seconds: float) -> None:
        """Take their work from stalled hosts. `seconds` have passed since the last call."""
        busy = {host: jobs for host in self.hosts.values() if (jobs := host.jobs())}
        slow_jobs: set[Job] = set()
        for host, jobs in busy.items():
            host.quiet_seconds += seconds
            timeout = _STALL_FACTOR * max(job.stall_seconds for job in jobs)
            if host.quiet_seconds >= timeout and not host.is_stalled:
                host.is_stalled = True
                slow_jobs |= jobs
        for job in slow_jobs:
            job.stall_seconds *= 2
        usable = self._usable_hosts()
        for host in busy.keys() - usable:
            self._take_work_from(host)

    # Events from hosts

    def add_host(self, address: str, size: int) -> None:
        self.hosts[address] = _Host(address, size)

    def remove_host(self, address: str) -> None:
        if host := self.hosts.pop(address, None):
            self._take_work_from(host)

    def _take_work_from(self, host: _Host) -> None:
        for other in self.hosts.values():
            if other is not host:
                other.outbox.append(host_messages.PeerLeft(host.address))
        for assignment in [each for each in self._assignments.values() if each.host is host]:
            host.outbox.append(host_messages.Cancel(assignment.number))
            self._end(assignment)
            job, team = assignment.job, self._team(assignment.job)
            if job.is_stopping:
                self._finish_if_unassigned(job)
            elif assignment.node_limit is not None:
                self._unspent[job] += max(1, assignment.node_limit - assignment.effort.nodes)
                self._enqueue(job)
            elif not team and not assignment.is_cancelled:
                self._enqueue(job)
            elif team and all(member.host.helping is member for member in team):
                owner = team[0]
                owner.host.helping, owner.host.own[owner.number] = None, owner

    def on_update(self, address: str, update: host_messages.Update) -> None:
        host, assignment = self.hosts.get(address), self._assignments.get(update.assignment)
        if host and (update.is_last or (assignment and update.effort.nodes > assignment.effort.nodes)):
            host.quiet_seconds, host.is_stalled = 0.0, False
        if assignment is None:
            return
        job, assignment.effort = assignment.job, update.effort
        if update.effort.seconds > 0:
            self._loaded_key = job.game_key
            self._start_clock(job, update.effort.seconds)
        report, was_answered = update.report, job.best is not None and job.best.final
        if report is not None and not was_answered and job.merge(report) and job.eager and not report.final:
            job.events.put(Event(job.best, self.effort(job)))
        if update.is_last:
            self._end(assignment)
        if update.error is not None:
            self.finish(job, update.error)
        elif report is not None and report.final:
            self._stop_job(job, _LAST_COUNT_SECONDS)
        elif update.is_last and (job.is_stopping or self._unspent.get(job) == 0):
            self._finish_if_unassigned(job)

    def on_book_call(self, address: str, call: host_messages.BookCall) -> None:
        assignment, proof = self._assignments.get(call.assignment), None
        if assignment is not None and assignment.job.book_server is not None:
            try:
                proof = assignment.job.book_server(call.message)
            except Exception as error:  # it runs the game's own code
                self.finish(assignment.job, error)
        if isinstance(call.message, Question) and address in self.hosts:
            self.hosts[address].outbox.append(host_messages.BookAnswer(call.number, proof))

    # Assigning work

    def schedule(self) -> dict[str, list[Any]]:
        """Assign work to the hosts, and return what each must be told."""
        hosts = self._usable_hosts()
        known = next(self._numbers)
        self._deal(hosts)
        for host in hosts:
            if not host.own and host.helping is None:
                self._find_work(host, hosts, known)
        shared = {host.helping.job for host in hosts if host.helping} | self._unspent.keys()
        teams = [team for team in map(self._team, shared) if len(team) > 1]
        sharing = {assignment.host for team in teams for assignment in team}
        outgoing = {}
        for host in self.hosts.values():
            if host.peers != (peers := len(sharing) - 1 if host in sharing else 0):
                host.peers = peers
                host.outbox.append(host_messages.Sharing(peers))
            if host.outbox:
                outgoing[host.address], host.outbox = host.outbox, []
        return outgoing

    def _usable_hosts(self) -> list[_Host]:
        """If all are stalled, the game is probably slow."""
        return [host for host in self.hosts.values() if not host.is_stalled] or list(self.hosts.values())

    def _deal(self, hosts: list[_Host]) -> None:
        workers = sum(host.size for host in hosts)
        while self._waiting and hosts and (host := min(hosts, key=_Host.load)).load() < BATCH:
            *_, job = heapq.heappop(self._waiting)
            if job.is_stopping or job.is_over or self._unspent.get(job) == 0:
                continue
            if host.helping is not None:
                self._cancel(host.helping)
            share = None
            if job.query.nodes is not None:  # divided among the hosts, who each stop at their share
                share = min(self._unspent[job], -(-job.query.nodes * host.size // workers))
                self._unspent[job] -= share
                self._enqueue(job)
            assignment = self._assign(job, host, share)
            host.own[assignment.number] = assignment

    def _find_work(self, host: _Host, hosts: list[_Host], known: int) -> None:
        """Assignments numbered below `known` have been under way for a while."""
        queued = max((other.queued() for other in hosts), key=len)
        for taken in queued[::2]:
            self._cancel(taken)
            assignment = self._assign(taken.job, host)
            host.own[assignment.number] = assignment
        running = [each for other in hosts for each in other.own.values() if each.node_limit is None]
        running = [each for each in running if each.job.query.task is None]
        if running and not queued:
            lead = min(running, key=lambda each: (len(self._team(each.job)), each.job.number))
            host.helping = self._assign(lead.job, host)
            if lead.number < known:
                lead.host.outbox.append(host_messages.PeerJoined(host.address, lead.job.number))

    def _assign(self, job: Job, host: _Host, node_limit: int | None = None) -> _Assignment:
        assignment = _Assignment(next(self._numbers), job, host, node_limit)
        self._assignments[assignment.number] = assignment
        self.jobs[job].append(assignment)
        if host.game_key != job.game_key:
            host.game_key = job.game_key
            game = job.game
            if isinstance(game, Program):
                game = CompiledGame.of(game)
            host.outbox.append(host_messages.Game(job.game_key, game))
        query = job.query._replace(nodes=node_limit)
        host.outbox.append(
            host_messages.Assign(assignment.number, job.number, job.position, query, job.eager)
        )
        return assignment

    def _enqueue(self, job: Job) -> None:
        heapq.heappush(self._waiting, (job.number, next(self._numbers), job))

    def _team(self, job: Job) -> list[_Assignment]:
        return [assignment for assignment in self.jobs[job] if not assignment.is_cancelled]

    # Ending

    def _cancel(self, assignment: _Assignment) -> None:
        if not assignment.is_cancelled:
            assignment.is_cancelled = True
            assignment.host.outbox.append(host_messages.Cancel(assignment.number))
            _detach(assignment)

    def _end(self, assignment: _Assignment) -> None:
        _detach(assignment)
        del self._assignments[assignment.number]
        self.jobs[assignment.job].remove(assignment)
        assignment.job.add_effort(assignment.effort)

    def _stop_job(self, job: Job, timeout: float) -> None:
        """Cancel the job's assignments, and finish it when all hosts have answered or after `timeout`."""
        if job not in self.jobs:
            return
        deadline = time.perf_counter() + timeout
        job.deadline = min(deadline, job.deadline) if job.is_stopping and job.deadline else deadline
        job.is_stopping = True
        self._timed.add(job)
        for assignment in self.jobs[job]:
            self._cancel(assignment)
        self._finish_if_unassigned(job)

    def _finish_if_unassigned(self, job: Job) -> None:
        if not self.jobs[job]:
            self.finish(job)

    def _start_clock(self, job: Job, seconds_ago: float) -> None:
        job.start_clock(seconds_ago)
        if job.deadline is not None:
            self._timed.add(job)


def _detach(assignment: _Assignment) -> None:
    assignment.host.own.pop(assignment.number, None)
    if assignment.host.helping is assignment:
        assignment.host.helping = None
