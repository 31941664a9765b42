"""Whether a game runs as machine code here. Where LLVM cannot be had, a decorated one runs plain."""

from __future__ import annotations

import functools
import logging
import re
import threading

from parsearch.board.compiled import compiled_fields
from parsearch.board.protocol import Board
from parsearch.extras import in_one_line, is_missing

_OLDEST_LLVMLITE = (0, 45)

log = logging.getLogger("parsearch.compiler")
_lock = threading.Lock()


def runs_compiled(game: type[Board]) -> bool:
    return compiled_fields(game) is not None and has_compiler()


def has_compiler() -> bool:
    with _lock:  # so that it warns once
        return _load_compiler()


@functools.cache
def _load_compiler() -> bool:
    if obstacle := _obstacle():
        log.warning("warning: compiled games run as plain Python, far more slowly, because %s", obstacle)
    return not obstacle


def _obstacle() -> str | None:
    try:
        import llvmlite
        from llvmlite import binding

        binding.check_jit_execution()
    except Exception as error:
        if is_missing(error, "llvmlite"):
            return "llvmlite is not installed; if it has a wheel for this system, run: pip install llvmlite"
        return (
            f"llvmlite cannot be loaded ({in_one_line(error)}); try: pip install --force-reinstall llvmlite"
        )
    if (0, 0) < tuple(map(int, re.findall(r"\d+", llvmlite.__version__)[:2])) < _OLDEST_LLVMLITE:
        return f"llvmlite {llvmlite.__version__} is too old; run: pip install --upgrade llvmlite"
    return None
