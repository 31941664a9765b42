"""Finds the commands, runs one, and turns whatever it raises into a message and an exit status."""

from __future__ import annotations

import errno
import importlib
import io
import os
import pkgutil
import re
import sys
from collections.abc import Sequence
from typing import Annotated, TextIO

import typer

import parsearch
from parsearch import start_up
from parsearch.cli import commands
from parsearch.cli.display import tell
from parsearch.cli.supervision import Terminated, sigterm_as_interrupt
from parsearch.engine.tracebacks import traceback_of
from parsearch.errors import InputError, ParsearchError
from parsearch.parallel.shortages import as_shortage

FAILED, BAD_INPUT, INTERRUPTED, TERMINATED = 1, 2, 130, 143
_POSITION_WITH_A_DASH = re.compile(r"-([^=]{30}|[^=]*\s)")


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status. A command may return its own."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed, or the program has no console
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a drawing may hold what the console's code page lacks
    try:
        status = _invoke([_protected(word) for word in arguments] or ["--help"])
        sys.stdout.flush()
        return status
    except (KeyboardInterrupt, typer.Abort) as interrupt:
        return TERMINATED if isinstance(interrupt, Terminated) else INTERRUPTED
    except ParsearchError as error:
        tell(f"error: {error}")
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except Exception as error:
        if _is_closed_pipe(error):
            _discard(sys.stdout, sys.stderr)
            return 0
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):  # an import may wrap it
            return INTERRUPTED
        if hasattr(error, "format_message") and hasattr(error, "exit_code"):  # typer's; its class has moved
            tell(f"error: {' '.join(error.format_message().split())}")
            return BAD_INPUT
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            tell("error: the disk is full; make room, or write somewhere else")
            _discard(sys.stdout)
        elif shortage := as_shortage(error):
            tell(f"error: {shortage}")
        else:
            tell(traceback_of(error))
        return FAILED


def _is_closed_pipe(error: Exception) -> bool:
    """Windows calls a write to one an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.filename is None:
        return error.errno in (errno.EPIPE, errno.EINVAL)
    return isinstance(error, BrokenPipeError)


def _discard(*streams: TextIO) -> None:
    """Python flushes them once more at exit, which would fail again."""
    for stream in streams:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _protected(word: str) -> str:
    """A position may begin with a dash, as OBF's do. A space keeps it from being taken for an option."""
    return f" {word}" if _POSITION_WITH_A_DASH.match(word) else word


def _invoke(arguments: list[str]) -> int:
    program = typer.main.get_command(_app(arguments[0]))
    try:
        with program.make_context("parsearch", arguments) as context, sigterm_as_interrupt():
            start_up.end()
            return program.invoke(context) or 0
    except typer.Exit as end:
        return int(end.exit_code)


def _app(wanted: str) -> typer.Typer:
    """With only the command `wanted`, if there is one of that name."""
    app = typer.Typer(
        help=parsearch.__doc__,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_options)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name[0] != "_"]
    for name in [wanted] if wanted in names else names:
        app.command(name)(importlib.import_module(f"{commands.__name__}.{name}").command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"parsearch {parsearch.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass
