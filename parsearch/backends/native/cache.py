"""Machine code on disk, under a key that covers everything that went into it.

The cache is only ever an aid: a file that is missing, damaged or cannot be written costs a compile.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import inspect
import os
import sys
from pathlib import Path

from parsearch.compiler.machine_code import processor
from parsearch.storage import writing_whole
from parsearch.version import __version__

_PACKAGE = Path(__file__).parents[2]
_COMPILED_FOLDERS = "reflection", "board", "compiler", "network", "search", "backends/native", "adapters"
_KEPT_FILES = 500
_DIGEST_BYTES = 32
_NO_CACHE = OSError, RuntimeError  # the second where a user has no home folder


def folder() -> Path:
    if chosen := os.environ.get("PARSEARCH_CACHE_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("parsearch")


@functools.cache
def engine_digest() -> bytes:
    """Covers the search's own source, the compiler, the processor, and NumPy's rules for numbers."""
    import llvmlite

    versions = __version__, sys.version, llvmlite.__version__, _installed_version("numpy")
    sources = [_source_digest(_PACKAGE / name) for name in _COMPILED_FOLDERS]
    return hashlib.sha256(repr((versions, processor(), sources)).encode()).digest()


def name_of(algorithm: type) -> str:
    """Covers the source of the folder in which a `RootAlgorithm` is written."""
    source = _source_digest(Path(inspect.getfile(algorithm)).parent)
    return f"{algorithm.__module__}.{algorithm.__qualname__} {source}"


@functools.cache
def _source_digest(top: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(top.rglob("*.py")))).hexdigest()


def _installed_version(package: str) -> str:
    """Without importing it."""
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def load(key: str) -> bytes | None:
    try:
        content = (folder() / f"{key}.bin").read_bytes()
    except _NO_CACHE:
        return None
    digest, code = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
    return code if digest == hashlib.sha256(key.encode() + code).digest() else None


def save(key: str, code: bytes) -> None:
    with contextlib.suppress(*_NO_CACHE):
        place = folder()
        place.mkdir(parents=True, exist_ok=True)
        with writing_whole(place / f"{key}.bin") as file:
            file.write(hashlib.sha256(key.encode() + code).digest() + code)
        ours = place.glob("?" * len(key) + ".bin")
        for old in sorted(ours, key=lambda path: path.stat().st_mtime)[:-_KEPT_FILES]:
            old.unlink()
