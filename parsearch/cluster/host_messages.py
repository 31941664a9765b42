"""What the client and its hosts send each other. These travel in batches, as pickled lists."""

from __future__ import annotations

from typing import Any, NamedTuple

from parsearch.book.client import BookMessage
from parsearch.book.proof import Proof
from parsearch.parallel.job import Effort
from parsearch.search.query import Query, Report

# From the client. Any batch, even an empty one, renews the host's lease.


class Game(NamedTuple):
    """The game of the assignments that follow: a packed class, or a `CompiledGame`."""

    key: str
    game: Any


class Assign(NamedTuple):
    assignment: int
    """Names this host's work on the job."""
    job: int
    position: Any
    query: Query
    eager: bool


class Cancel(NamedTuple):
    assignment: int


class Sharing(NamedTuple):
    """How many other hosts exchange bounds with this one, because they have jobs in common."""

    peers: int


class PeerJoined(NamedTuple):
    """A host that has joined a job, and needs the bounds so far."""

    address: str
    job: int


class PeerLeft(NamedTuple):
    address: str


class BookAnswer(NamedTuple):
    number: int
    proof: Proof | None


# From a host to the client


class Ready(NamedTuple):
    size: int


class Update(NamedTuple):
    """An `Event` of an assignment, or only its effort so far."""

    assignment: int
    report: Report | None
    effort: Effort
    is_last: bool = False
    error: Any = None


class BookCall(NamedTuple):
    """The book is the client's. A question gets a `BookAnswer` with the same number."""

    assignment: int
    number: int
    message: BookMessage


class LeaseExpired(NamedTuple):
    """The lease has run out, and the host has closed its pool."""


# From a host to its peers


class Records(NamedTuple):
    """Some of a stream's, one after the other."""

    size: int
    """Of each, in words."""
    data: bytes


class SharedChanges(NamedTuple):
    """All the claims that a host's workers hold, by place, and some of what they have sent."""

    claims: dict[int, int]
    bounds: tuple[Records, ...] = ()
    entries: tuple[Records, ...] = ()
