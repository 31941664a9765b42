"""Which Pythons' bytecode is known. A later one may give a known opcode another meaning."""

import sys

_NEWEST = (3, 15)


def unknown_python() -> str | None:
    """Why nothing can be compiled on this Python, if that is so."""
    if sys.version_info[:2] <= _NEWEST:
        return None
    running, newest = (".".join(map(str, each)) for each in (sys.version_info[:2], _NEWEST))
    return f"this parsearch cannot read the bytecode of Python {running}; upgrade it, or use Python {newest}"
