"""The `--output` of a command that takes long to make it."""

import os
from pathlib import Path

from parsearch.errors import InputError


def check_replaceable(output: Path) -> bool:
    """Refuses now a file that could not be written. Returns whether it holds anything."""
    if output.is_dir() or not output.parent.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(
            f"--output cannot write {str(output)!r}; name a file in a folder that you can write to"
        )
    if output.exists() and not output.is_file():
        raise InputError(f"--output cannot replace {str(output)!r}; name an ordinary file")
    return output.exists() and output.stat().st_size > 0
