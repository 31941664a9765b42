"""Seats workers at jobs, keeps the jobs' clocks, and replaces workers that die or hang.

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

HUNG_SECONDS = 1.0  # for a worker to leave a job that was called off, while another job could use it
START_SECONDS = 5.0  # after which a time limit runs even though no worker has loaded the game
_HUNG_UNWANTED_SECONDS = 10.0
_HUNG_LOADING_SECONDS = 60.0
_ALONE_SECONDS = 0.005  # a shorter search loses more by being shared than it gains
_LAST_REPORT_SECONDS = 0.25
_WATCH_SECONDS = 0.25


class _Seat:
    def __init__(self, index: int, context: WorkerContext) -> None:
        self.index, self.context, self.words = index, context, context.control
        self.link: Link | None = None
        self.game_key: str | None = None
        self.is_loading = False
        self.job: Job | None = None
        """Until the worker says that it is done with it."""
        self.dismissed: float | None = None

    def is_counting_for(self, job: Job) -> bool:
        return self.job is job and self.words[control.COUNTED_JOB] == job.number


class Seating:
    """Belongs to one thread. Others may only ask for a job's `effort`."""

    def __init__(self, contexts: list[WorkerContext], new_link: Callable[[int, WorkerContext], Link]) -> None:
        self._size, self._new_link = len(contexts), new_link
        self._seats = [_Seat(index, context) for index, context in enumerate(contexts)]
        self._jobs: list[Job] = []
        self._loaded_key: str | None = None
        self._is_sharing = False

    def hire_all(self) -> None:
        for place in self._seats:
            self._hire(place)

    def submit(self, job: Job) -> None:
        if not self._jobs and job.game_key == self._loaded_key:
            job.start_clock()  # it must run even if no worker responds
        self._jobs.append(job)

    def stop(self, job: Job | None) -> None:
        for each in list(self._jobs) if job is None else [job]:
            team = self._team(each)
            if each.is_stopping or each not in self._jobs:
                continue
            if each.eager or all(place.is_loading for place in team):
                self._finish(each)
            else:  # its workers have kept their reports so far
                each.is_stopping, each.deadline = True, time.perf_counter() + _LAST_REPORT_SECONDS
                for place in team:
                    self._dismiss(place)

    def share_with_peers(self, is_on: bool) -> None:
        self._is_sharing = is_on
        for place in self._seats:
            place.words[control.TEAM] |= is_on

    def effort(self, job: Job) -> Effort:
        nodes, evaluations = job.nodes, job.evaluations
        for place in self._seats:
            if place.is_counting_for(job):
                nodes += place.words[control.NODES]
                evaluations += place.words[control.EVALUATIONS]
        return Effort(nodes, evaluations, job.elapsed())

    def close(self, error: Exception) -> None:
        for job in list(self._jobs):
            self._finish(job, error)
        links = [place.link for place in self._seats if place.link]
        for place in self._seats:
            self._fire(place)
        self._seats = []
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
        for place in self._seats:
            if place.dismissed is not None and now > place.dismissed + self._patience(place):
                self._fire(place, is_hung=True)
        next_join = self._seat_workers(now)
        if not self._jobs and all(place.job is None for place in self._seats):
            return None
        deadline = min((job.deadline for job in self._jobs if job.deadline is not None), default=math.inf)
        return max(0.0, min(_WATCH_SECONDS, min(deadline, next_join) - time.perf_counter()))

    def _patience(self, place: _Seat) -> float:
        if place.is_loading:
            return _HUNG_LOADING_SECONDS
        return HUNG_SECONDS if self._jobs else _HUNG_UNWANTED_SECONDS

    # Seating

    def _team(self, job: Job) -> list[_Seat]:
        return [place for place in self._seats if place.job is job and place.dismissed is None]

    def _wants_worker(self, job: Job) -> bool:
        return not job.is_stopping and (job.query.nodes is None or job.shares_taken < self._shares(job))

    def _shares(self, job: Job) -> int:
        """A limit on nodes is divided among the workers, who each stop at their share."""
        return min(self._size, job.query.nodes or self._size)

    def _joins_at(self, place: _Seat, job: Job) -> float:
        """When `place` may join a job that has a worker."""
        is_always_split = job.query.nodes is not None or job.query.method.split_nodes is not None
        if is_always_split or job.started is None or place.game_key != job.game_key:
            return -math.inf
        return job.started + _ALONE_SECONDS

    def _seat_workers(self, now: float) -> float:
        """Returns when a worker that was left idle may join in."""
        next_join = math.inf
        teams = {job: self._team(job) for job in self._jobs[: self._size] if self._wants_worker(job)}
        for place in self._seats:
            if place.job is None and teams:
                job = min(teams, key=lambda job: len(teams[job]))
                if teams[job] and now < self._joins_at(place, job):
                    next_join = min(next_join, self._joins_at(place, job))
                    continue
                teams[job].append(place)
                self._assign(place, job, teams[job])
                if not self._wants_worker(job) or job.is_over:
                    del teams[job]
        waiting = sum(not team for team in teams.values())
        waiting -= sum(place.dismissed is not None for place in self._seats)
        for job, team in teams.items():
            while waiting > 0 and len(team) > 1 and job.query.nodes is None:
                self._dismiss(team.pop())
                waiting -= 1
        return next_join

    def _assign(self, place: _Seat, job: Job, team: list[_Seat]) -> None:
        try:
            link = place.link or self._hire(place)
        except SearchError as error:
            self._finish(job, error)
            return
        query = job.query
        if query.nodes is not None:
            query = query._replace(nodes=query.nodes // self._shares(job))
            job.shares_taken += 1
        place.job, place.words[control.JOB] = job, job.number
        for member in team:
            member.words[control.TEAM] = len(team) > 1 or self._is_sharing
        place.is_loading, place.game_key = place.game_key != job.game_key, job.game_key
        if not place.is_loading:
            job.start_clock()
        link.send(Order(job.number, job.game if place.is_loading else None, job.position, query, job.eager))

    def _dismiss(self, place: _Seat) -> None:
        place.words[control.JOB], place.dismissed = 0, time.perf_counter()

    def _hire(self, place: _Seat) -> Link:
        try:
            place.link = self._new_link(place.index, place.context)
        except (OSError, RuntimeError) as error:
            raise SearchError(f"a worker could not be started ({error}); use fewer workers") from None
        return place.link

    def _fire(self, place: _Seat, *, is_hung: bool = False) -> None:
        place.words[control.JOB] = 0
        if place.link is not None:
            place.link.end(is_hung=is_hung)
        place.link = place.game_key = place.job = place.dismissed = None

    # What workers say

    def hear(self, link: Link, message: Started | Progress | Done | int) -> None:
        place = next((place for place in self._seats if place.link is link), None)
        if place is None:
            return
        job = place.job
        if isinstance(message, int):
            self._fire(place)
            if job is not None and not job.is_over:
                self._mourn(job, message)
        elif job is None:
            return
        elif isinstance(message, Started):
            self._loaded_key, place.is_loading = job.game_key, False
            if place.dismissed is not None:
                self._dismiss(place)  # only now can it notice
            job.start_clock()
        elif isinstance(message, Progress):
            self._take(job, message.report)
        else:
            self._take_back(place, job, message)

    def _take(self, job: Job, report: Report) -> None:
        if not job.is_over and job.take(report) and job.eager and not report.final:
            job.events.put(Event(job.best, self.effort(job)))

    def _take_back(self, place: _Seat, job: Job, done: Done) -> None:
        place.job = place.dismissed = None
        job.nodes += done.nodes
        job.evaluations += done.evaluations
        job.busy_seconds += done.busy_seconds
        if done.error is not None:
            place.game_key = None  # whatever it left half done goes with the kernel
            self._finish(job, done.error)
            return
        if done.report is not None:
            self._take(job, done.report)
        is_deserted = not self._wants_worker(job) and all(other.job is not job for other in self._seats)
        if is_deserted or (done.report is not None and done.report.final):
            self._finish(job)

    def _mourn(self, job: Job, status: int) -> None:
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
        for place in self._team(job):
            self._dismiss(place)
        job.end(Event(job.best, self.effort(job), is_last=True, error=error))
