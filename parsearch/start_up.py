"""Ctrl-C while the `parsearch` command is still importing, where no `try` of its own can reach.

The package imports this module first. In any other program it does nothing.
"""

import os
import signal
import sys


def end() -> None:
    """From now on, Ctrl-C raises `KeyboardInterrupt` as usual."""
    if signal.getsignal(signal.SIGINT) is _exit:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _exit(*_: object) -> None:
    os._exit(130)


def _is_the_command() -> bool:
    first = sys.argv[0] if getattr(sys, "argv", None) else ""
    if first == "-m":  # as it is until Python has found the module
        return sys.orig_argv[-len(sys.argv)] in ("parsearch", "-mparsearch")
    # Its script, and not an application of that name that has a `main` of its own.
    is_script = os.path.basename(first).lower() in ("parsearch", "parsearch.exe")
    return is_script and not hasattr(sys, "frozen")


if _is_the_command() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, _exit)
