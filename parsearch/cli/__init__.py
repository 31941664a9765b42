"""The `parsearch` command."""

import sys


def main() -> None:
    try:
        from parsearch.cli.app import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)
