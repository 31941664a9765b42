"""An exception as a game's author wants to see it."""

from __future__ import annotations

import re
import traceback

from parsearch.parallel.messages import WorkerTraceback

_OWN_MODULE = re.compile(r"parsearch\.(?!games)|typer\.|click\.|asyncio\.|concurrent\.")


def traceback_of(error: BaseException) -> str:
    """From the game's own code on, if the fault is there."""
    if isinstance(error.__cause__, WorkerTraceback):
        return "\n".join([str(error.__cause__), *getattr(error, "__notes__", ())])
    trace = error.__traceback__
    while trace and _OWN_MODULE.match(trace.tb_frame.f_globals.get("__name__", "")):
        trace = trace.tb_next
    return "".join(traceback.format_exception(type(error), error, trace or error.__traceback__)).rstrip()
