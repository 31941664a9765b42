"""What the pool and a worker say to each other, and how it crosses a pipe."""

from __future__ import annotations

import pickle
import struct
import sys
import traceback
from typing import IO, Any, NamedTuple

from parsearch.alphabeta.query import Query, Report
from parsearch.errors import GameError

_LENGTH = struct.Struct("=Q")


class Order(NamedTuple):
    job: int
    game: Any
    """A `Program`, a class or a packed class; None for the game of the order before."""
    position: Any
    """The position and its ordered moves, packed if the class was."""
    query: Query
    eager: bool
    """Whether to send every report as it comes, or only the last."""


class Started(NamedTuple):
    """The worker has loaded a new game."""

    job: int


class Progress(NamedTuple):
    job: int
    report: Report


class Done(NamedTuple):
    """The worker is idle again."""

    job: int
    report: Report | None
    error: Any
    """An exception, or across a pipe its `Failure`."""
    nodes: int
    evaluations: int
    busy_seconds: float


class WorkerTraceback(Exception):
    """The cause of an exception that was raised in another process."""


class Failure(NamedTuple):
    """An exception as plain data, since its class may be the user's own."""

    module: str
    name: str
    arguments: tuple[Any, ...]
    traceback: str

    @classmethod
    def of(cls, error: BaseException) -> Failure:
        is_plain = all(type(argument) in (str, int, float, bool, type(None)) for argument in error.args)
        arguments = error.args if is_plain else (str(error),)
        text = "".join(traceback.format_exception(error))
        return cls(type(error).__module__, type(error).__qualname__, arguments, text)

    def rebuild(self) -> Exception:
        kind: Any = sys.modules.get(self.module)
        for part in self.name.split("."):
            kind = getattr(kind, part, None)
        try:
            error = kind.__new__(kind)
            error.args = self.arguments
            if not isinstance(error, Exception) or (self.arguments and not str(error)):
                raise TypeError
        except Exception:  # the class is out of reach, or needs more than its arguments
            error = GameError(f"{self.name}: {', '.join(map(str, self.arguments))}")
        error.__cause__ = WorkerTraceback("in a worker process:\n" + self.traceback.rstrip())
        return error


def framed(message: object) -> bytes:
    body = pickle.dumps(message, protocol=5)
    return _LENGTH.pack(len(body)) + body


def read(pipe: IO[bytes]) -> Any:
    """The next message; None if the other end has gone, even in mid-message."""
    header = pipe.read(_LENGTH.size)
    if len(header) < _LENGTH.size:
        return None
    (length,) = _LENGTH.unpack(header)
    body = pipe.read(length)
    return pickle.loads(body) if len(body) == length else None
