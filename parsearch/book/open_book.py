"""A book in use: it refuses other games, gathers proofs in memory, and writes them on a thread of its own.

Once a search is under way, trouble with the file costs only the book: it is logged, and the search goes on.
"""

from __future__ import annotations

import contextlib
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from parsearch.board.protocol import Board
from parsearch.book.book_file import BookFile
from parsearch.book.ownership import Ownership
from parsearch.book.proof import Proof
from parsearch.errors import InputError
from parsearch.identity.positions import Keys
from parsearch.search.booking import Learned

BookPath: TypeAlias = str | os.PathLike[str]
_Found = TypeVar("_Found")

_PAUSE_SECONDS = 0.25  # between two writes, and so the most that a kill loses
_WAIT_SECONDS = 0.1  # for another program's lock, while a search is running
_MOST_UNWRITTEN = 100_000  # while the file takes none

_log = logging.getLogger("parsearch.book")


class Book:
    """Threads may share one. The file is made by the first solve."""

    def __init__(self, path: BookPath) -> None:
        self.path = checked_path(path)
        self._lock = threading.RLock()
        self._news_lock = threading.Lock()  # for `_unwritten`, so that `add` never waits for the disk
        self._file: BookFile | None = None
        self._game: dict[str, Any] | None = None
        self._ownership: Ownership | None = None
        self._unwritten: dict[bytes, Proof] = {}
        self._learned: Learned | None = None
        self._is_learned_unwritten = False
        self._is_closed = threading.Event()
        self._writer: threading.Thread | None = None
        self._warnings: set[str] = set()
        self._is_trusted = True
        self._locked_until = 0.0
        with self._refusing():
            self._open(may_create=False)

    def keys_for(self, board: Board, *, may_create: bool) -> Keys | None:
        """None if there is no book yet. Raises `InputError` if it is another game's."""
        with self._lock, self._refusing():
            if self._game is None:
                self._open(may_create=may_create)
            if self._game is None and not may_create:
                self._warn(
                    "missing", f"there is no book {self.path} yet; a solve or `parsearch book` makes it"
                )
                return None
            assert self._file is not None
            self._game = self._game or self._file.start(Ownership.of(board).as_json())
            self._ownership = self._ownership or self._read_ownership(self._file, self._game, board)
            self._ownership.check(self.path, board)
            return Keys(self._ownership.scheme, board)

    def _read_ownership(self, file: BookFile, game: dict[str, Any], board: Board) -> Ownership:
        if "keys" in game:
            return Ownership.from_json(game)
        ownership = Ownership.from_format_1(game, self.path, board, self.find)
        with contextlib.suppress(sqlite3.Error), file.waiting_at_most(_WAIT_SECONDS):  # it may be read-only
            file.replace_game(ownership.as_json())
        return ownership

    def is_empty(self) -> bool:
        with self._lock:
            return not self._unwritten and bool(self._read(BookFile.is_empty))

    def find(self, position: bytes) -> Proof | None:
        with self._lock:
            proof, later = self._read(lambda file: file.find(position)), self._unwritten.get(position)
            if self._file is not None and self._file.has_damaged_rows:
                self._warn("rows", f"the book {self.path} has damaged entries, which are passed over")
            proof = proof.joined(later) if proof and later else proof or later
            if proof is not None and proof.lowest > proof.highest:
                self._distrust()
            return proof if self._is_trusted else None

    def add(self, position: bytes, proof: Proof) -> None:
        with self._news_lock:
            if self._is_closed.is_set() or not self._is_trusted or len(self._unwritten) >= _MOST_UNWRITTEN:
                return
            earlier = self._unwritten.get(position)
            self._unwritten[position] = earlier.joined(proof) if earlier else proof
            self._start_writing()

    def learned(self) -> Learned | None:
        with self._lock:
            return self._learned or self._read(BookFile.read_learned)

    def keep_learned(self, learned: Learned) -> None:
        with self._news_lock:
            if not self._is_closed.is_set() and self._is_trusted:
                self._learned, self._is_learned_unwritten = learned, True
                self._start_writing()

    def check_writing(self) -> None:
        """Write now, for a caller whose whole purpose that is."""
        with self.file() as file:
            self._write_to(file)

    @contextlib.contextmanager
    def file(self) -> Iterator[BookFile]:
        """The file itself, once `keys_for` has made it. Trouble with it is an `InputError`."""
        with self._lock, self._refusing():
            assert self._file is not None
            yield self._file

    def close(self) -> None:
        self._is_closed.set()
        with self._lock:
            self._write(is_last=True)
            if self._file is not None:
                self._file.close()
                self._file = None

    def _open(self, *, may_create: bool) -> None:
        if self._file is None and (may_create or self.path.exists()):
            self._file = BookFile(self.path)
        if self._file is not None:
            self._game = self._file.read_game()

    def _start_writing(self) -> None:
        if self._writer is None:
            self._writer = threading.Thread(target=self._keep_writing, name="parsearch book", daemon=True)
            self._writer.start()

    def _keep_writing(self) -> None:
        pause = _PAUSE_SECONDS
        while not self._is_closed.wait(pause):
            pause = _PAUSE_SECONDS if self._write() else 20 * _PAUSE_SECONDS

    def _distrust(self) -> None:
        with self._news_lock:
            self._is_trusted = False
            self._unwritten.clear()
        self._warn(
            "contradiction",
            f"the book {self.path} holds proofs that contradict each other, so it is no longer used; "
            "run `parsearch check` on the game, and start a new book",
        )

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(f"the book {self.path} cannot be used: {_cause_and_cure(error)}") from None

    def _read(self, look: Callable[[BookFile], _Found]) -> _Found | None:
        if self._file is None or time.monotonic() < self._locked_until:
            return None
        try:
            with self._file.waiting_at_most(_WAIT_SECONDS):
                return look(self._file)
        except sqlite3.Error as error:
            if _is_busy(error):
                self._locked_until = time.monotonic() + 10 * _WAIT_SECONDS
            else:
                self._warn("read", f"a part of the book {self.path} is passed over: {_cause_and_cure(error)}")
            return None

    def _write_to(self, file: BookFile) -> None:
        with self._news_lock:
            proofs = self._unwritten.copy()
        file.add(proofs)
        with self._news_lock:
            self._unwritten = {
                key: proof for key, proof in self._unwritten.items() if proofs.get(key) is not proof
            }
            learned, self._is_learned_unwritten = self._learned if self._is_learned_unwritten else None, False
        if learned is not None:
            file.write_learned(learned)

    def _write(self, *, is_last: bool = False) -> bool:
        """False if the file is in trouble. Only the last write waits long for another program."""
        with self._lock:
            try:
                if (self._unwritten or self._is_learned_unwritten) and self._file is not None:
                    with contextlib.nullcontext() if is_last else self._file.waiting_at_most(_WAIT_SECONDS):
                        self._write_to(self._file)
            except sqlite3.Error as error:
                if is_last or not _is_busy(error):
                    self._warn("write", f"the book {self.path} takes no new proofs: {_cause_and_cure(error)}")
                    return False
            return True

    def _warn(self, topic: str, text: str) -> None:
        if topic not in self._warnings:
            self._warnings.add(topic)
            _log.warning("warning: %s", text)


def check_book(path: BookPath, board: Board) -> None:
    """Raise `InputError` now, if the book will be of no use for this game."""
    with contextlib.closing(Book(path)) as book:
        if book.path.exists():
            book.keys_for(board, may_create=False)


def checked_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in str(os.fspath(path)):
        raise InputError(f"book must be the path of a file, not {path!r:.40}")
    whole = Path(path).absolute()
    try:
        whole.exists()
    except OSError as error:
        raise InputError(
            f"the book {whole!s:.100} cannot be reached ({error.strerror}); name another file"
        ) from None
    if os.path.isdir(whole):
        raise InputError(f"the book {whole} is a folder; name a file")
    if not os.path.isdir(whole.parent):
        raise InputError(f"the folder {whole.parent} does not exist; make it, or name another book")
    return whole


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _cause_and_cure(error: sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if name == "SQLITE_FULL":
        return "it is at its size limit, or the disk is full; use `parsearch book --limit-mb`, or make room"
    if name == "SQLITE_NOTADB":
        return "it is not a book, or its start is damaged; name another file"
    if name.startswith("SQLITE_CORRUPT"):
        return f"it is damaged ({error}); restore it from a copy, or name another file"
    if _is_busy(error):
        return "another program keeps it locked; end that one, or name another file"
    return f"{error}; check the file, its permissions and the disk"
