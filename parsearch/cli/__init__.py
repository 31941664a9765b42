"""The `parsearch` command."""

import os
import sys
import threading


def main() -> None:
    try:
        from parsearch.cli.app import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    if status and any(
        thread.name in ("parsearch command", "parsearch reader") for thread in threading.enumerate()
    ):
        os._exit(status)  # the compiler cannot be stopped, and may crash if Python shuts down around it
    sys.exit(status)
