"""Whether a game runs as machine code here. Where the compiler cannot work, a decorated one runs plain."""

from __future__ import annotations

import functools
import logging
import re
import threading

from parsearch.board.compiled import compiled_fields
from parsearch.board.protocol import Board
from parsearch.compiler.bytecode.versions import unknown_python
from parsearch.extras import in_one_line, is_missing

_OLDEST_LLVMLITE, _NEWEST_LLVMLITE = (0, 45), (0, 50)

log = logging.getLogger("parsearch.compiler")
_lock = threading.Lock()


def runs_compiled(game: type[Board]) -> bool:
    return compiled_fields(game) is not None and has_compiler()


def has_compiler() -> bool:
    with _lock:  # so that it warns once
        return _load_compiler()


@functools.cache
def _load_compiler() -> bool:
    if obstacle := unknown_python() or _obstacle_in_llvmlite():
        log.warning("warning: compiled games run as plain Python, far more slowly, because %s", obstacle)
    return not obstacle


def _obstacle_in_llvmlite() -> str | None:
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
    version = tuple(map(int, re.findall(r"\d+", llvmlite.__version__)[:2]))
    if (0, 0) < version < _OLDEST_LLVMLITE:
        return f"llvmlite {llvmlite.__version__} is too old; run: pip install --upgrade llvmlite"
    return None if _OLDEST_LLVMLITE <= version <= _NEWEST_LLVMLITE else _failure_of(llvmlite.__version__)


def _failure_of(version: str) -> str | None:
    """An unknown llvmlite is used if it compiles a sample that plays as in Python. The cache keeps that."""
    from parsearch.backends.native.prepare import prepare
    from parsearch.backends.native.program import Widths
    from parsearch.compiler.sample_game import Sample

    board, widths = Sample(), Widths(ints=True, scores=True, inputs="heaps")
    try:
        prepare(board, board.legal_moves(), widths, widths.inputs)
    except Exception as error:
        major, minor = _NEWEST_LLVMLITE
        return (
            f"this parsearch does not work with llvmlite {version} ({in_one_line(error)}); "
            f'upgrade parsearch, or run: pip install "llvmlite<{major}.{minor + 1}"'
        )
    return None
