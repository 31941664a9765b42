"""The main function of a worker process: a fresh interpreter, so that no user script runs twice."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from parsearch.book.client import BookMessage, Question
from parsearch.parallel import deaths, messages, shortages
from parsearch.parallel.block import Block
from parsearch.parallel.messages import Done, Failure, Progress, Started
from parsearch.parallel.worker import Worker, start_deep_thread
from parsearch.shipping import stand_in

_ORPHAN_CHECK_SECONDS = 0.1
_PR_SET_PDEATHSIG = 1


def main() -> None:
    _exit_after(_serve)


def _exit_after(work: Callable[[], None]) -> NoReturn:
    status = deaths.FAILED
    try:
        work()
        status = 0
    except BaseException as error:
        if shortages.as_shortage(error.__context__ or error) is None:
            traceback.print_exc()
        else:  # the engine says so, and only once
            status = deaths.SHORT_OF_MEMORY
    finally:
        os._exit(status)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the engine decides what Ctrl-C means
    if sys.platform == "linux":  # this ends even a worker that is stopped, or that never lets go of the GIL
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)  # what a game prints must stay out of the pipe
    sys.stdout = sys.stderr
    answers.write(messages.GREETING)
    gc.set_threshold(20_000, 20, 100)  # a table of boards makes full collections slow
    welcome = messages.read(orders)
    if welcome is None:
        return
    parent, handle, *place = welcome
    context = Block.attach(handle).context(*place)

    def send(message: Started | Progress | Done | BookMessage) -> None:
        if isinstance(message, Done) and message.error is not None:
            message = message._replace(error=Failure.of(message.error))
        try:
            answers.write(messages.framed(message))
            answers.flush()
        except OSError:
            os._exit(0)

    def to_book(message: BookMessage) -> Any:
        send(message)
        return messages.read(orders) if isinstance(message, Question) else None

    def give_up(error: Exception) -> None:
        send(Done(0, None, error, 0, 0, 0.0))
        os._exit(deaths.FAILED)

    def work() -> None:
        worker = Worker(context, send, to_book)
        while (order := messages.read(orders)) is not None:
            worker.carry_out(order)

    stand_in.on_use.append(give_up)
    start_deep_thread(lambda: _exit_after(work), "search")
    _wait_for_end_of(parent)


def _wait_for_end_of(parent: int) -> None:
    """A searching worker does not read its pipe, and a fork of the engine may hold the pipe open anyway."""
    if sys.platform == "win32":
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    else:
        while os.getppid() == parent:
            time.sleep(_ORPHAN_CHECK_SECONDS)
