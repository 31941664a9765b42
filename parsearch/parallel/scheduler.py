"""Assigns workers to jobs, keeps the jobs' clocks, and replaces workers that die or hang.

An idle worker takes the oldest job that has nobody, and otherwise joins one. So one search gets every
worker, while a file's positions are spread until only the last, hard ones are left to share.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

from parsearch.errors import SearchError
from parsearch.parallel.job import Effort, Event, Job
from parsearch.parallel.links import Link
from parsearch.parallel.messages import Done, Order, Progress, Started
from parsearch.search.kernel import WorkerContext
from parsearch.search.query import Report
from parsearch.search.sharing import control

HUNG_SECONDS = 1.0  # for a worker to leave a job that was cancelled, while another job could use it
START_SECONDS = 5.0  # after which a time limit runs even though no worker has loaded the game
_HUNG_IDLE_SECONDS = 10.0  # the same, while there is no other job
_HUNG_LOADING_SECONDS = 60.0  # the same, while it is loading a game
_ALONE_SECONDS = 0.005  # a shorter search loses more by being shared than it gains
_LAST_REPORT_SECONDS = 0.25  # to wait for the best report of a job that was stopped
_WATCH_SECONDS = 0.25


class _Slot:
    """One worker of the pool. It outlasts the worker's process, which may be replaced."""

    def __init__(self, index: int, context: WorkerContext) -> None:
        self.index, self.context, self.control_block = index, context, context.control
        self.link: Link | None = None
        self.game_key: str | None = None
        self.is_loading = False
        self.job: Job | None = None
        """Until the worker says that it is done with it."""
        self.cancelled_at: float | None = None

    def is_counting_for(self, job: Job) -> bool:
        return self.job is job and self.control_block[control.COUNTED_JOB] == job.number


class Scheduler:
    """Belongs to one thread. Others may only ask for a job's `effort`."""

    def __init__(self, contexts: list[WorkerContext], new_link: Callable[[int, WorkerContext], Link]) -> None:
        self._size, self._new_link = len(contexts), new_link
        self._slots = [_Slot(index, context) for index, context in enumerate(contexts)]
        self._jobs: list[Job] = []
        self._loaded_key: str | None = None
        self._is_sharing = False

    def spawn_all(self) -> None:
        for slot in self._slots:
            self._spawn(slot)

    def submit(self, job: Job) -> None:
        if not self._jobs and job.game_key == self._loaded_key:
            job.start_clock()  # it must run even if no worker responds
        self._jobs.append(job)

    def stop(self, job: Job | None) -> None:
        for each in list(self._jobs) if job is None else [job]:
            team = self._team(each)
            if each.is_stopping or each not in self._jobs:
                continue
            if each.eager or all(slot.is_loading for slot in team):
                self._finish(each)
            else:  # its workers have kept their reports so far
                each.is_stopping, each.deadline = True, time.perf_counter() + _LAST_REPORT_SECONDS
                for slot in team:
                    self._cancel(slot)

    def share_with_peers(self, is_on: bool) -> None:
        self._is_sharing = is_on
        for slot in self._slots:
            slot.control_block[control.TEAM] |= is_on

    def effort(self, job: Job) -> Effort:
        nodes, evaluations = job.nodes, job.evaluations
        for slot in self._slots:
            if slot.is_counting_for(job):
                nodes += slot.control_block[control.NODES]
                evaluations += slot.control_block[control.EVALUATIONS]
        return Effort(nodes, evaluations, job.elapsed())

    def close(self, error: Exception) -> None:
        for job in list(self._jobs):
            self._finish(job, error)
        links = [slot.link for slot in self._slots if slot.link]
        for slot in self._slots:
            self._kill(slot)
        self._slots = []
        for link in links:
            link.wait_until_ended()

    def advance(self) -> float | None:
        """Do what is due, and return the seconds until more may be, if anything is pending."""
        now = time.perf_counter()
        first_in_line = self._jobs[0] if self._jobs else None
        if first_in_line is not None and first_in_line.seconds is not None:
            first_in_line.first_since = first_in_line.first_since or now
            if now > first_in_line.first_since + START_SECONDS:
                first_in_line.start_clock()
        for job in [job for job in self._jobs if job.deadline is not None and job.deadline <= now]:
            self._finish(job)
        for slot in self._slots:
            if slot.cancelled_at is not None and now > slot.cancelled_at + self._grace_seconds(slot):
                self._kill(slot, is_hung=True)
        next_join = self._assign_idle_workers(now)
        if not self._jobs and all(slot.job is None for slot in self._slots):
            return None
        deadline = min((job.deadline for job in self._jobs if job.deadline is not None), default=math.inf)
        return max(0.0, min(_WATCH_SECONDS, min(deadline, next_join) - time.perf_counter()))

    def _grace_seconds(self, slot: _Slot) -> float:
        """How long a worker may take to leave a cancelled job before it counts as hung."""
        if slot.is_loading:
            return _HUNG_LOADING_SECONDS
        return HUNG_SECONDS if self._jobs else _HUNG_IDLE_SECONDS

    # Assigning workers

    def _team(self, job: Job) -> list[_Slot]:
        return [slot for slot in self._slots if slot.job is job and slot.cancelled_at is None]

    def _wants_worker(self, job: Job) -> bool:
        return not job.is_stopping and (job.query.nodes is None or job.shares_taken < self._shares(job))

    def _shares(self, job: Job) -> int:
        """A limit on nodes is divided among the workers, who each stop at their share."""
        return min(self._size, job.query.nodes or self._size)

    def _joins_at(self, slot: _Slot, job: Job) -> float:
        """When `slot` may join a job that has a worker."""
        is_always_split = job.query.nodes is not None or job.query.method.split_nodes is not None
        if is_always_split or job.started is None or slot.game_key != job.game_key:
            return -math.inf
        return job.started + _ALONE_SECONDS

    def _assign_idle_workers(self, now: float) -> float:
        """Returns when a worker that was left idle may join in."""
        next_join = math.inf
        teams = {job: self._team(job) for job in self._jobs[: self._size] if self._wants_worker(job)}
        for slot in self._slots:
            if slot.job is None and teams:
                job = min(teams, key=lambda job: len(teams[job]))
                if teams[job] and now < self._joins_at(slot, job):
                    next_join = min(next_join, self._joins_at(slot, job))
                    continue
                teams[job].append(slot)
                self._assign(slot, job, teams[job])
                if not self._wants_worker(job) or job.is_over:
                    del teams[job]
        waiting = sum(not team for team in teams.values())
        waiting -= sum(slot.cancelled_at is not None for slot in self._slots)
        for job, team in teams.items():
            while waiting > 0 and len(team) > 1 and job.query.nodes is None:
                self._cancel(team.pop())
                waiting -= 1
        return next_join

    def _assign(self, slot: _Slot, job: Job, team: list[_Slot]) -> None:
        try:
            link = slot.link or self._spawn(slot)
        except SearchError as error:
            self._finish(job, error)
            return
        query = job.query
        if query.nodes is not None:
            query = query._replace(nodes=query.nodes // self._shares(job))
            job.shares_taken += 1
        slot.job, slot.control_block[control.JOB] = job, job.number
        for member in team:
            member.control_block[control.TEAM] = len(team) > 1 or self._is_sharing
        slot.is_loading, slot.game_key = slot.game_key != job.game_key, job.game_key
        if not slot.is_loading:
            job.start_clock()
        link.send(Order(job.number, job.game if slot.is_loading else None, job.position, query, job.eager))

    def _cancel(self, slot: _Slot) -> None:
        slot.control_block[control.JOB], slot.cancelled_at = 0, time.perf_counter()

    def _spawn(self, slot: _Slot) -> Link:
        try:
            slot.link = self._new_link(slot.index, slot.context)
        except (OSError, RuntimeError) as error:
            raise SearchError(f"a worker could not be started ({error}); use fewer workers") from None
        return slot.link

    def _kill(self, slot: _Slot, *, is_hung: bool = False) -> None:
        slot.control_block[control.JOB] = 0
        if slot.link is not None:
            slot.link.end(is_hung=is_hung)
        slot.link = slot.game_key = slot.job = slot.cancelled_at = None

    # Messages from workers

    def on_message(self, link: Link, message: Started | Progress | Done | int) -> None:
        slot = next((slot for slot in self._slots if slot.link is link), None)
        if slot is None:
            return
        job = slot.job
        if isinstance(message, int):
            self._kill(slot)
            if job is not None and not job.is_over:
                self._on_death(job, message)
        elif job is None:
            return
        elif isinstance(message, Started):
            self._loaded_key, slot.is_loading = job.game_key, False
            if slot.cancelled_at is not None:
                self._cancel(slot)  # only now can it notice
            job.start_clock()
        elif isinstance(message, Progress):
            self._on_report(job, message.report)
        else:
            self._on_done(slot, job, message)

    def _on_report(self, job: Job, report: Report) -> None:
        if not job.is_over and job.merge(report) and job.eager and not report.final:
            job.events.put(Event(job.best, self.effort(job)))

    def _on_done(self, slot: _Slot, job: Job, done: Done) -> None:
        slot.job = slot.cancelled_at = None
        job.nodes += done.nodes
        job.evaluations += done.evaluations
        job.busy_seconds += done.busy_seconds
        if done.error is not None:
            slot.game_key = None  # whatever it left half done goes with the kernel
            self._finish(job, done.error)
            return
        if done.report is not None:
            self._on_report(job, done.report)
        has_no_worker = not self._wants_worker(job) and all(other.job is not job for other in self._slots)
        if has_no_worker or (done.report is not None and done.report.final):
            self._finish(job)

    def _on_death(self, job: Job, status: int) -> None:
        """The rest of its team does a dead worker's part, since a claim never blocks anyone."""
        job.shares_taken -= job.query.nodes is not None
        job.deaths.add(status)
        if job.deaths.are_too_many(self._size):
            self._finish(job, job.deaths.as_error())

    def _finish(self, job: Job, error: Any = None) -> None:
        if job.is_over:
            return
        job.is_over = True
        self._jobs.remove(job)
        for slot in self._team(job):
            self._cancel(slot)
        job.end(Event(job.best, self.effort(job), is_last=True, error=error))
