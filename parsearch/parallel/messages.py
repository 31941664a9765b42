"""What the pool and a worker say to each other, and how it crosses a pipe."""

from __future__ import annotations

import contextlib
import pickle
import struct
import sys
import traceback
from collections.abc import Iterable
from typing import IO, Any, NamedTuple

from parsearch.errors import GameError
from parsearch.search.query import Query, Report
from parsearch.shipping.portable import is_built_in

GREETING = b"parsearch worker\n"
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
    attributes: dict[str, Any]
    traceback: str

    @classmethod
    def of(cls, error: BaseException) -> Failure:
        # The pickle of an OSError, say, has arguments that `args` leaves out.
        arguments = error.__reduce__()[1] if type(error).__module__ == "builtins" else error.args
        if not is_built_in(arguments):
            arguments = ("".join(traceback.format_exception_only(error)).partition(": ")[2].rstrip(),)
        attributes = {name: value for name, value in vars(error).items() if is_built_in(value)}
        text = "".join(traceback.format_exception(error))
        return cls(type(error).__module__, type(error).__qualname__, tuple(arguments), attributes, text)

    def rebuild(self, own_classes: Iterable[type] = ()) -> Exception:
        """`own_classes` are those of the game, which may be out of any module's reach."""
        kind: Any = sys.modules.get(self.module)
        for part in self.name.split("."):
            kind = getattr(kind, part, None)
        for own in own_classes:
            if own.__module__ == self.module and self.name in (own.__qualname__, own.__name__):
                kind = own
        error: Exception = GameError(f"{self.name}: {', '.join(map(str, self.arguments))}")
        with contextlib.suppress(Exception):  # the class is out of reach, or needs more than came along
            if self.module == "builtins":
                twin = kind(*self.arguments)
            else:
                twin = kind.__new__(kind)
                twin.args = self.arguments
            vars(twin).update(self.attributes)
            if isinstance(twin, Exception) and (str(twin) or not self.arguments):
                error = twin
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
