"""Assigns workers to jobs, keeps the jobs' clocks, and replaces workers that die or hang.

An idle worker takes the oldest job that has nobody, and otherwise joins one. So one search gets every
worker, while a file's positions are spread until only the last, hard ones are left to share.

A worker whose node count stands still is *stalled*: it may be stopped or hung, or the game may be slow.
Others then take over its work. The time that this takes doubles at each stall of a job, so a slow game
soon gets as long as it needs.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

from parsearch.errors import SearchError
from parsearch.parallel import shortages
from parsearch.parallel.job import Effort, Event, Job
from parsearch.parallel.links import Link
from parsearch.parallel.messages import Done, Order, Progress, Started
from parsearch.parallel.slot import Slot
from parsearch.search.query import Report
from parsearch.search.sharing import control
from parsearch.search.sharing.context import WorkerContext

HUNG_SECONDS = 1.0  # for a worker to leave a job that was cancelled, while another job could use it
_HUNG_IDLE_SECONDS = 10.0  # the same, while there is no other job
_HUNG_LOADING_SECONDS = 60.0  # the same, while it is loading a game
START_SECONDS = 5.0  # to load a game; then a time limit runs anyway, and the worker counts as stalled
STOPPED_SECONDS = 5.0  # after which a worker that the system has stopped is replaced
WATCH_SECONDS = 0.25  # between looks at the workers' progress
_ALONE_SECONDS = 0.002  # a shorter search loses more by being shared than it gains
_LAST_REPORT_SECONDS = 0.25  # to wait for the best report of a job that was stopped


class Scheduler:
    """Belongs to one thread. Others may only ask for `effort` and `job_of`."""

    def __init__(self, contexts: list[WorkerContext], new_link: Callable[[WorkerContext], Link]) -> None:
        self._size, self._new_link = len(contexts), new_link
        self._slots = list(map(Slot, contexts))
        self._jobs: list[Job] = []
        self._loaded_key: str | None = None
        self._is_sharing = False
        self._next_watch = 0.0

    def spawn_all(self) -> None:
        for slot in self._slots:
            self._spawn(slot)

    def submit(self, job: Job) -> None:
        if not self._jobs and job.game_key == self._loaded_key:
            job.start_clock()  # it must run even if no worker responds
        if job.query.nodes is not None:
            workers = min(self._size, job.query.nodes)
            job.node_shares = [job.query.nodes // workers] * workers
        self._jobs.append(job)

    def stop(self, job: Job | None) -> None:
        for each in list(self._jobs) if job is None else [job]:
            team = self._team(each)
            if each.is_stopping or each not in self._jobs:
                continue
            each.is_stopping, each.deadline = True, time.perf_counter() + _LAST_REPORT_SECONDS
            for slot in team:
                self._cancel(slot)
            if all(slot.is_loading for slot in team) or self._has_run_out(each):
                self.finish(each)

    def share_with_peers(self, is_on: bool) -> None:
        self._is_sharing = is_on
        for slot in self._slots:
            slot.control_block[control.TEAM] |= is_on

    def effort(self, job: Job) -> Effort:
        nodes, evaluations = job.nodes, job.evaluations
        for slot in self._slots:
            running = slot.effort(job)
            nodes, evaluations = nodes + running.nodes, evaluations + running.evaluations
        return Effort(nodes, evaluations, job.elapsed())

    def job_of(self, link: Link) -> Job | None:
        return next((slot.job for slot in self._slots if slot.link is link), None)

    def close(self, error: Exception) -> None:
        for job in list(self._jobs):
            self.finish(job, error)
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
            (self.finish if job.is_stopping else self.stop)(job)
        for slot in self._slots:
            if slot.cancelled_at is not None and now > slot.cancelled_at + self._grace_seconds(slot):
                self._kill(slot, is_hung=True)
        if now >= self._next_watch:
            self._next_watch = now + WATCH_SECONDS
            self._watch_progress()
        next_join = self._assign_idle_workers(now)
        if not self._jobs and all(slot.job is None for slot in self._slots):
            return None
        deadline = min((job.deadline for job in self._jobs if job.deadline is not None), default=math.inf)
        return max(0.0, min(deadline, next_join, self._next_watch) - time.perf_counter())

    def _grace_seconds(self, slot: Slot) -> float:
        """How long a worker may take to leave a cancelled job before it counts as hung."""
        if slot.is_loading:
            return _HUNG_LOADING_SECONDS
        return HUNG_SECONDS if self._jobs else _HUNG_IDLE_SECONDS

    # Stalled workers

    def _watch_progress(self) -> None:
        """Counts looks rather than time, so that a program that was suspended as a whole blames no worker."""
        slow_jobs = set()
        for slot in self._slots:
            job = slot.job
            if job is None or slot.link is None or not self._jobs:
                continue
            slot.watch(job, WATCH_SECONDS)
            timeout = max(job.stall_seconds, START_SECONDS if slot.is_loading else 0)
            if slot.quiet_seconds >= timeout and not slot.is_stalled:
                slot.is_stalled = True
                slow_jobs.add(job)
            if slot.is_stalled:
                self._hand_over_nodes(slot, job)
            if slot.quiet_seconds >= STOPPED_SECONDS and slot.link.is_stopped():
                slot.link.end()  # there may be nobody else to do its part; the link reports the death
        for job in slow_jobs:
            job.stall_seconds *= 2

    def _hand_over_nodes(self, slot: Slot, job: Job) -> None:
        """Leave the rest of a share to a worker outside the team. Other work needs no handing over."""
        team = self._team(job)
        if slot.node_limit is not None and slot in team and len(team) < self._size:
            self._cancel(slot)  # or it would overspend on waking up
            job.node_shares.append(max(1, slot.node_limit - slot.effort(job).nodes))
            slot.node_limit = None

    # Assigning workers

    def _team(self, job: Job) -> list[Slot]:
        return [slot for slot in self._slots if slot.job is job and slot.cancelled_at is None]

    def _wants_worker(self, job: Job) -> bool:
        if job.query.task is not None and self._team(job):
            return False
        return not job.is_stopping and (job.query.nodes is None or bool(job.node_shares))

    def _joins_at(self, slot: Slot, job: Job) -> float:
        """When `slot` may join a job that has a worker."""
        is_always_split = job.query.nodes is not None or job.query.method.split_nodes is not None
        takes_its_time = job.query.selective and job.query.depth is None
        if is_always_split or takes_its_time or job.started is None or slot.game_key != job.game_key:
            return -math.inf
        return job.started + _ALONE_SECONDS

    def _assign_idle_workers(self, now: float) -> float:
        """Returns when a worker that was left idle may join in."""
        next_join = math.inf
        teams = {job: self._team(job) for job in self._jobs[: self._size] if self._wants_worker(job)}
        for slot in self._slots:
            if slot.job is None and teams:
                job = min(teams, key=lambda job: sum(not member.is_stalled for member in teams[job]))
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
            team.sort(key=lambda member: member.is_stalled)  # so that a job keeps a worker that runs
            while waiting > 0 and len(team) > 1 and job.query.nodes is None:
                self._cancel(team.pop())
                waiting -= 1
        return next_join

    def _assign(self, slot: Slot, job: Job, team: list[Slot]) -> None:
        try:
            link = slot.link or self._spawn(slot)
        except SearchError as error:
            self.finish(job, error)
            return
        slot.assign(job, job.node_shares.pop() if job.node_shares else None)
        for member in team:
            member.control_block[control.TEAM] = len(team) > 1 or self._is_sharing
        if not slot.is_loading:
            job.start_clock()
        query = job.query._replace(nodes=slot.node_limit)
        link.send(Order(job.number, job.game if slot.is_loading else None, job.position, query, job.eager))

    def _cancel(self, slot: Slot) -> None:
        slot.control_block[control.JOB], slot.cancelled_at = 0, time.perf_counter()

    def _spawn(self, slot: Slot) -> Link:
        try:
            slot.link = self._new_link(slot.context)
        except SearchError:
            raise
        except (OSError, RuntimeError, MemoryError) as error:
            unexplained = SearchError(f"a worker could not be started ({error}); use fewer workers")
            raise shortages.as_shortage(error) or unexplained from None
        return slot.link

    def _kill(self, slot: Slot, *, is_hung: bool = False) -> None:
        slot.control_block[control.JOB] = 0
        if slot.link is not None:
            slot.link.end(is_hung=is_hung)
        if slot.job is not None and slot.cancelled_at is not None:  # nobody will do this work again
            slot.job.add_effort(slot.effort(slot.job))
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
                self._on_death(slot, job, message)
        elif job is None:
            return
        elif isinstance(message, Started):
            self._loaded_key, slot.is_loading = job.game_key, False
            if slot.cancelled_at is not None:
                self._cancel(slot)  # only now can it notice
            job.start_clock()
        elif isinstance(message, Progress):
            slot.reports_read += 1
            self._on_report(job, message.report)
            if job.is_stopping and self._has_run_out(job):
                self.finish(job)
        else:
            self._on_done(slot, job, message)

    def _on_report(self, job: Job, report: Report) -> None:
        if not job.is_over and job.merge(report) and job.eager and not report.final:
            job.events.put(Event(job.best, self.effort(job)))

    def _on_done(self, slot: Slot, job: Job, done: Done) -> None:
        slot.job = slot.cancelled_at = None
        job.add_effort(Effort(done.nodes, done.evaluations))
        job.busy_seconds += done.busy_seconds
        if done.report is not None:
            self._on_report(job, done.report)
        if done.error is not None:
            slot.game_key = None  # whatever it left half done goes with the kernel
            self.finish(job, done.error)
            return
        if self._has_run_out(job) or (done.report is not None and done.report.final):
            self.finish(job)

    def _has_run_out(self, job: Job) -> bool:
        """Whether a stopped job has all its last reports, or a running one has spent its nodes."""
        if job.is_stopping:
            return not any(slot.owes_report(job) for slot in self._slots)
        return not self._wants_worker(job) and not self._team(job)

    def _on_death(self, slot: Slot, job: Job, status: int) -> None:
        """The rest of its team does a dead worker's part, since a claim never blocks anyone."""
        if slot.node_limit is not None:  # all of it, since the worker's reports are lost too
            job.node_shares.append(slot.node_limit)
        job.deaths.add(status)
        if job.deaths.are_too_many(self._size):
            self.finish(job, job.deaths.as_error())

    def finish(self, job: Job, error: Any = None) -> None:
        if job.is_over:
            return
        job.is_over = True
        self._jobs.remove(job)
        for slot in self._team(job):
            self._cancel(slot)
        job.end(Event(job.best, self.effort(job), is_last=True, error=error))
