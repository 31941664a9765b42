"""The `--output` file: one JSON object for each answer, which a later run can resume from.

This is a stored format, described in docs/files.md. Add fields freely; a change of meaning needs a new
`FORMAT`, and the old ones must stay readable.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import math
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from parsearch.errors import InputError, SearchError

FORMAT = 1
_OPENING = b'{"format": '
_MAX_RECORD = 1 << 26


class Journal:
    """`question` is all that answers depend on but the position; `fields` are those that each must have."""

    def __init__(self, path: Path, question: Mapping[str, Any], fields: set[str], *, resume: bool) -> None:
        self._path, self._question = path, json.loads(json_line(question))
        self._fields = fields | {"line", "position"}
        self._earlier: dict[bytes, list[int]] = {}
        self._last_line, self._is_in_order = 0, True
        with contextlib.ExitStack() as cleanup:
            try:
                self._is_file = path.is_file() or not path.exists()
                self._file = cleanup.enter_context(open(path, "ab", buffering=0))
                if self._is_file:
                    _claim(self._file, path)
                    self._start(resume)
            except OSError as error:
                raise InputError(f"cannot write {path} ({error.strerror}); choose another --output") from None
            cleanup.pop_all()

    def recall(self, position: str) -> dict[str, Any] | None:
        """An earlier run's answer. Each is given once, so a position that comes twice has two."""
        offsets = self._earlier.get(_key(position))
        if not offsets:
            return None
        with open(self._path, "rb") as file:
            file.seek(offsets.pop())
            return dict(json.loads(file.readline()))

    def add(self, answer: Mapping[str, Any]) -> None:
        record = f"{json_line({'format': FORMAT, **answer, 'question': self._question})}\n".encode()
        try:
            while record:
                record = record[self._file.write(record) :]
        except BrokenPipeError:
            raise
        except OSError as error:
            raise SearchError(
                f"cannot write {self._path} ({error.strerror}); make room, then --resume"
            ) from None
        self._note_order(answer["line"])

    def close(self, *, is_complete: bool = False) -> None:
        """A complete file is left in the input's order."""
        self._file.close()
        if is_complete and self._is_file and not self._is_in_order:
            with contextlib.suppress(OSError):  # nothing is lost if it stays as it is
                self._sort()

    def _start(self, resume: bool) -> None:
        if not resume and self._path.stat().st_size:
            raise InputError(
                f"{self._path} exists; add --resume to go on with it, or choose another --output"
            )
        with open(self._path, "rb") as file:
            for number, (offset, text) in enumerate(_lines(file), start=1):
                record = _parse(text)
                is_last = not text.endswith(b"\n") and len(text) < _MAX_RECORD
                if record is None and is_last and _OPENING.startswith(text.rstrip(b"\0")[: len(_OPENING)]):
                    self._file.truncate(offset)  # cut off while it was written
                    break
                record = self._checked(record, number)
                self._earlier.setdefault(_key(record["position"]), []).append(offset)
                self._note_order(record["line"])
                if is_last:
                    self._file.write(b"\n")
                    break

    def _checked(self, record: dict[str, Any] | None, number: int) -> dict[str, Any]:
        cure = "remove that line" if number > 1 else "choose another --output"
        damaged = InputError(f"line {number} of {self._path} is not an answer written by --output; {cure}")
        if record is None or not isinstance(record.get("format"), int):
            raise damaged
        if record["format"] > FORMAT:
            raise InputError(f"{self._path} is from a later version of parsearch; upgrade to resume it")
        theirs = record.get("question")
        if not isinstance(theirs, dict):
            raise damaged
        for key in self._question | theirs:  # a setting that one side lacks is one that was not given
            if theirs.get(key) != self._question.get(key):
                then, now = (json.dumps(side.get(key)) for side in (theirs, self._question))
                raise InputError(
                    f"{self._path} was written with {key} {then}, not {now}; "
                    "use the same game and settings, or choose another --output"
                )
        is_whole = self._fields <= record.keys()
        if not is_whole or not isinstance(record["position"], str) or not isinstance(record["line"], int):
            raise damaged
        return record

    def _note_order(self, line: int) -> None:
        self._is_in_order &= line >= self._last_line
        self._last_line = line

    def _sort(self) -> None:
        path = self._path.resolve()
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch) / path.name
            with open(path, "rb") as old, open(draft, "wb") as new:
                for _, offset in sorted((json.loads(text)["line"], offset) for offset, text in _lines(old)):
                    old.seek(offset)
                    new.write(old.readline())
                new.flush()
                os.fsync(new.fileno())
            shutil.copymode(path, draft)
            draft.replace(path)


def json_line(fields: Mapping[str, Any]) -> str:
    """Strict JSON, in which an infinite score is the largest float."""
    try:
        return json.dumps(fields, allow_nan=False, default=_as_builtin)
    except ValueError:
        text = json.dumps(fields, default=_as_builtin)
        return json.dumps(json.loads(text, parse_constant=_as_finite))


def _as_builtin(value: Any) -> Any:
    """The same in every run, since a game's options are compared in this form."""
    if getattr(value, "shape", None) == ():
        return value.item()
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return re.sub(r" at 0x\w+", "", str(value))


def _as_finite(name: str) -> float | None:
    return None if name == "NaN" else math.copysign(sys.float_info.max, float(name))


def _claim(file: IO[bytes], path: Path) -> None:
    """Two runs that shared a file would answer every position twice."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another run is writing {path}; wait for it, or choose another --output"
            ) from None
        except OSError:  # a file system without locks
            return


def _lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while text := file.readline(_MAX_RECORD):
        if text.strip():
            yield offset, text
        offset += len(text)


def _parse(text: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _key(position: str) -> bytes:
    return hashlib.blake2b(position.encode(errors="replace"), digest_size=16).digest()
