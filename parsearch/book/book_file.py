"""The file of a book. docs/books.md has its format.

Only whole transactions reach it, so no death can leave it half written. Each row carries a checksum, since
SQLite notices damage to its own structure but not to a value.
"""

from __future__ import annotations

import contextlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from parsearch.book.proof import ANSWER_WORK, Proof
from parsearch.errors import InputError
from parsearch.search.booking import Learned

FORMAT = 2
DEFAULT_LIMIT_MB = 1024

_APPLICATION = int.from_bytes(b"pSbk")
_BUSY_SECONDS = 20.0  # to wait for another program's transaction
_MOST_MB = 1 << 21
_NEARLY_FULL = 0.9
_DROPPED_PART = 4  # one row in so many goes when the book is nearly full
_TABLES = (
    "CREATE TABLE about (game TEXT NOT NULL, checksum INTEGER NOT NULL, limit_mb REAL NOT NULL)",
    "CREATE TABLE proofs (position BLOB PRIMARY KEY, lowest TEXT NOT NULL, highest TEXT NOT NULL, "
    "move INTEGER NOT NULL, work INTEGER NOT NULL, guess TEXT NOT NULL, checksum INTEGER NOT NULL) "
    "WITHOUT ROWID",
)
_LEARNED = "CREATE TABLE IF NOT EXISTS learned (inputs TEXT, knowledge BLOB, checksum INTEGER)"
_LEARNED_PART = 10  # it may take one byte in so many of the limit
_FIND = "SELECT lowest, highest, move, work, guess, checksum FROM proofs WHERE position = ?"


class Damaged(sqlite3.DatabaseError):
    pass


class BookFile:
    """For one thread at a time. Its methods raise `sqlite3.Error`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.has_damaged_rows = False
        self._database = sqlite3.connect(
            path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._database.text_factory = lambda data: data.decode(errors="replace")  # damage is for the checksum
        with contextlib.suppress(sqlite3.Error):  # the first read says what is wrong with the file
            self._run("PRAGMA fullfsync=ON")  # or macOS leaves a transaction in the drive's own cache

    def close(self) -> None:
        self._database.close()

    @contextlib.contextmanager
    def waiting_at_most(self, seconds: float) -> Iterator[None]:
        """For another program's lock."""
        self._run(f"PRAGMA busy_timeout={int(1000 * seconds)}")
        try:
            yield
        finally:
            self._run(f"PRAGMA busy_timeout={int(1000 * _BUSY_SECONDS)}")

    def read_game(self) -> dict[str, Any] | None:
        """What the book says of its game; None if the file is empty."""
        with self._transaction("DEFERRED"):
            return self._game()

    def start(self, game: Mapping[str, Any]) -> dict[str, Any]:
        """Make an empty file a book. Returns its game, which another program may just have written."""
        with self._transaction("IMMEDIATE"):
            if (other := self._game()) is not None:
                return other
            for statement in (*_TABLES, f"PRAGMA application_id={_APPLICATION}"):
                self._run(statement)
            self._run("INSERT INTO about VALUES ('', 0, ?)", (DEFAULT_LIMIT_MB,))
            self._write_game(game)
            return dict(game)

    def replace_game(self, game: Mapping[str, Any]) -> None:
        """Bring a book of an earlier format up to this one."""
        with self._transaction("IMMEDIATE"):
            if self._one("PRAGMA user_version") < FORMAT:
                self._write_game(game)

    def _write_game(self, game: Mapping[str, Any]) -> None:
        text = json.dumps(game)
        self._run("UPDATE about SET game = ?, checksum = ?", (text, zlib.crc32(text.encode())))
        self._run(f"PRAGMA user_version={FORMAT}")

    def is_empty(self) -> bool:
        return self._run("SELECT 1 FROM proofs LIMIT 1").fetchone() is None

    def count(self) -> int:
        return int(self._one("SELECT count(*) FROM proofs"))

    @property
    def limit_mb(self) -> float:
        limit = self._one("SELECT limit_mb FROM about")
        return limit if isinstance(limit, float) and limit > 0 else DEFAULT_LIMIT_MB

    def set_limit(self, limit_mb: float) -> None:
        with self._transaction("IMMEDIATE"):
            self._run("UPDATE about SET limit_mb = ?", (limit_mb,))
            self._make_room()
        if self._one("PRAGMA page_count") > self._most_pages():
            self._run("VACUUM")

    def find(self, position: bytes) -> Proof | None:
        row = self._run(_FIND, (position,)).fetchone()
        if row is None:
            return None
        *values, checksum = row
        if checksum != _checksum(position, values):
            self.has_damaged_rows = True
            return None
        lowest, highest, move, work, guess = values
        return Proof(_number(lowest), _number(highest), move, work, _number(guess) if guess else None)

    def add(self, proofs: Mapping[bytes, Proof]) -> None:
        """All of them, or none."""
        with self._transaction("IMMEDIATE"):
            self._one(f"PRAGMA max_page_count={self._most_pages()}")
            self._make_room()
            for position, proof in proofs.items():
                known = self.find(position)
                proof = known.joined(proof) if known else proof
                if proof != known:
                    guess = "" if proof.guess is None else repr(proof.guess)
                    values = repr(proof.lowest), repr(proof.highest), proof.move, proof.work, guess
                    row = position, *values, _checksum(position, values)
                    self._run("REPLACE INTO proofs VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def read_learned(self) -> Learned | None:
        """None too if it is damaged, since it is soon learned again."""
        if self._one("SELECT count(*) FROM sqlite_master WHERE name = 'learned'"):
            for inputs, knowledge, checksum in self._run("SELECT inputs, knowledge, checksum FROM learned"):
                if isinstance(knowledge, bytes) and checksum == _checksum(knowledge, [inputs]):
                    return Learned(inputs, knowledge)
        return None

    def write_learned(self, learned: Learned) -> None:
        if len(learned.knowledge) * _LEARNED_PART <= self.limit_mb * (1 << 20):
            with self._transaction("IMMEDIATE"):
                self._run(_LEARNED)
                self._run("DELETE FROM learned")
                row = *learned, _checksum(learned.knowledge, [learned.inputs])
                self._run("INSERT INTO learned VALUES (?, ?, ?)", row)

    def _game(self) -> dict[str, Any] | None:
        if self._one("SELECT count(*) FROM sqlite_master") == 0 and self._one("PRAGMA application_id") == 0:
            if self.path.stat().st_size == 1:  # SQLite takes that for empty
                raise InputError(f"{self.path} is not a book; name another file")
            return None
        if self._one("PRAGMA application_id") != _APPLICATION:
            raise InputError(f"{self.path} is a database, but not a book; name another file")
        if not 1 <= (number := self._one("PRAGMA user_version")) <= FORMAT:
            raise InputError(
                f"the book {self.path} has format {number}, which is new here; upgrade parsearch"
            )
        row = self._run("SELECT game, checksum FROM about").fetchone()
        if row is None or zlib.crc32(str(row[0]).encode()) != row[1]:
            raise Damaged("its description of the game does not match its checksum")
        game: dict[str, Any] = json.loads(row[0])
        return game

    def _most_pages(self) -> int:
        return max(8, int(min(self.limit_mb, _MOST_MB) * (1 << 20)) // int(self._one("PRAGMA page_size")))

    def _make_room(self) -> None:
        """Drop the proofs that took least work. Answers stay."""
        while (
            self._one("PRAGMA page_count") - self._one("PRAGMA freelist_count")
            > _NEARLY_FULL * self._most_pages()
        ):
            cheapest = "SELECT position FROM proofs WHERE work < ? ORDER BY work LIMIT ?"
            arguments = ANSWER_WORK, 1 + self.count() // _DROPPED_PART
            if not self._run(f"DELETE FROM proofs WHERE position IN ({cheapest})", arguments).rowcount:
                return

    def _run(self, statement: str, arguments: Sequence[object] = ()) -> sqlite3.Cursor:
        try:
            return self._database.execute(statement, arguments)
        except UnicodeDecodeError:  # SQLite's own message quotes the damage
            raise Damaged("its list of tables cannot be read") from None

    def _one(self, query: str) -> Any:
        return (self._run(query).fetchone() or [None])[0]

    @contextlib.contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        with self._database:  # commits, or rolls back
            self._run(f"BEGIN {kind}")
            yield


def _checksum(position: bytes, values: Iterable[object]) -> int:
    return zlib.crc32(position + "".join(f" {value}" for value in values).encode())


def _number(text: str) -> float:
    return int(text) if text.lstrip("-").isdigit() else float(text)
