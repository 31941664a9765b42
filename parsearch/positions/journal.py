"""The `--output` file: one JSON object for each answer, which a later run can resume from.

This is a stored format, described in docs/files.md. Add fields freely; a change of meaning needs a new
`FORMAT`, and the old ones must stay readable.
"""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from parsearch.errors import InputError, SearchError
from parsearch.storage import flush_to_disk, writing_whole

FORMAT = 1
_OPENING = b'{"format": '
_MAX_RECORD = 1 << 26
_COPYING_SECONDS = 10  # between the dates of files that were copied together
_FROM_INPUT = ("line", "id", "game", "ply", "expected", "correct")
_NOT_IN_INPUT = {"line": None, "expected": None, "correct": None}

Record = dict[str, Any]


class Journal:
    """`question` is all that answers depend on but the position; `sources` are the game's files."""

    def __init__(self, path: Path, question: Mapping[str, Any], sources: list[str], *, resume: bool) -> None:
        self._path, self._question = path, json.loads(json_line(question))
        self._earlier: dict[bytes, list[int]] = {}
        """The offsets of the earlier runs' records that no line has claimed."""
        self._revised: dict[int, str | None] = {}
        """By offset, the JSON of what the input now says of a record; None for one that was replaced."""
        with contextlib.ExitStack() as cleanup:
            try:
                self._is_file = path.is_file() or not path.exists()
                self._file = cleanup.enter_context(open(path, "ab", buffering=0))
                if self._is_file:
                    _lock(self._file, path)
                    written = path.stat().st_mtime + _COPYING_SECONDS
                    self._edited_since = [file for file in sources if os.path.getmtime(file) > written]
                    self._start(resume)
            except OSError as error:
                raise InputError(f"cannot write {path} ({error.strerror}); choose another --output") from None
            cleanup.pop_all()

    def recall(self, position: str, judge: Callable[[Record], Record | None]) -> Record | None:
        """An earlier run's answer. Each is given once, so a position that comes twice has two.

        `judge` gives the fields that come from the present input, or None if it cannot use an answer.
        It fails on an answer that is damaged.
        """
        offsets = self._earlier.get(_key(position), [])
        for offset in offsets:
            record = self._read(offset)
            try:
                fields = judge(record)
            except (LookupError, TypeError, ValueError, AttributeError):
                raise InputError(
                    f"the answer for {position!r:.80} in {self._path} is damaged; remove its line"
                ) from None
            if fields is not None:
                offsets.remove(offset)
                self._revise(offset, record, fields)
                return _with(record, fields)
        return None

    def add(self, answer: Mapping[str, Any]) -> None:
        record = f"{json_line({'format': FORMAT, **answer, 'question': self._question})}\n".encode()
        written = 0
        try:
            while written < len(record):
                written += self._file.write(record[written:])
        except BrokenPipeError:
            raise
        except OSError as error:
            if written:
                with contextlib.suppress(OSError):  # `close` reads every line as a whole record
                    self._file.truncate(self._file.tell() - written)
            raise SearchError(
                f"cannot write {self._path} ({error.strerror}); make room, then --resume"
            ) from None
        if "counts" in answer:  # it takes the place of one that has only some of its counts
            offsets = self._earlier.get(_key(answer["position"]), [])
            for offset in offsets:
                if self._read(offset)["counts"].items() <= answer["counts"].items():
                    offsets.remove(offset)
                    self._revised[offset] = None
                    break

    def close(self, *, is_complete: bool = False) -> None:
        """Write the revisions. Only a complete run knows which positions have left the input."""
        try:
            if is_complete:
                for offset in itertools.chain(*self._earlier.values()):
                    self._revise(offset, self._read(offset), _NOT_IN_INPUT)
            if self._revised or (is_complete and self._is_file and not self._is_in_order()):
                self._rewrite()
            elif self._is_file:
                flush_to_disk(self._file)
        except OSError as error:
            if self._revised and is_complete:  # otherwise only the order is off, or the run has failed anyway
                raise SearchError(
                    f"cannot update {self._path} ({error.strerror}); it has every answer, but with old lines "
                    "and verdicts. Make room in its folder, or allow writing there, then --resume"
                ) from None
        finally:
            self._file.close()

    def _read(self, offset: int) -> Record:
        with open(self._path, "rb") as file:
            file.seek(offset)
            return dict(json.loads(file.readline()))

    def _revise(self, offset: int, record: Record, fields: Record) -> None:
        text = json_line(fields)
        if json.loads(text) != {name: record[name] for name in _FROM_INPUT if name in record}:
            self._revised[offset] = text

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
                if is_last:
                    self._file.write(b"\n")
                    break

    def _checked(self, record: Record | None, number: int) -> Record:
        cure = "remove that line" if number > 1 else "choose another --output"
        damaged = InputError(f"line {number} of {self._path} is not an answer written by --output; {cure}")
        if record is None or not isinstance(record.get("format"), int):
            raise damaged
        if record["format"] > FORMAT:
            raise InputError(f"{self._path} is from a later version of parsearch; upgrade to resume it")
        theirs = record.get("question")
        if not isinstance(theirs, dict):
            raise damaged
        self._check_question(theirs)
        numbers = record.get("line", "missing") or 0, record.get("game", 0), record.get("ply", 0)
        if not isinstance(record.get("position"), str) or not all(isinstance(x, int) for x in numbers):
            raise damaged
        return record

    def _check_question(self, theirs: Record) -> None:
        """An early record has no digest of its game, only one of its main file in its name."""
        cure = "use the same game and settings, or choose another --output"
        for key in self._question | theirs:  # one that a side lacks was not given
            then, now = (side.get(key) for side in (theirs, self._question))
            if key == "game" and "digest" in theirs:
                then, now = (str(name).partition("@")[0] for name in (then, now))
            if then != now and key != "digest":
                difference = f"{key} {json.dumps(then)}, not {json.dumps(now)}"
                raise InputError(f"{self._path} was written with {difference}; {cure}")
        if theirs.get("digest", self._question["digest"]) != self._question["digest"]:
            raise InputError(
                f"{self._path} was written for {theirs.get('game')} with other code or data; {cure}"
            )
        if "digest" not in theirs and self._edited_since:
            raise InputError(
                f"{self._path} is older than {self._edited_since[0]}, and has no digest of its game; "
                "choose another --output, or if no answer has changed, touch it"
            )

    def _places(self) -> Iterator[tuple[tuple[float, int, int], int]]:
        """Where in the input each record belongs, with its offset."""
        with open(self._path, "rb") as file:
            for offset, text in _lines(file):
                if present := self._revised.get(offset, text):
                    fields = json.loads(present)
                    yield (
                        (fields.get("line") or math.inf, fields.get("game", 0), fields.get("ply", 0)),
                        offset,
                    )

    def _is_in_order(self) -> bool:
        return all(first < second for first, second in itertools.pairwise(self._places()))

    def _rewrite(self) -> None:
        """In the input's order. The file is replaced in one step, so a kill leaves the old one or the new."""
        with writing_whole(self._path, is_only_writer=True) as new, open(self._path, "rb") as old:
            for _, offset in sorted(self._places()):
                old.seek(offset)
                text = old.readline()
                if fields := self._revised.get(offset):
                    text = f"{json_line(_with(json.loads(text), json.loads(fields)))}\n".encode()
                new.write(text)
            if sys.platform == "win32":  # it cannot replace an open file; elsewhere the lock must last
                self._file.close()


def _with(record: Record, fields: Record) -> Record:
    """`record` with other fields from the input, in the order of a new one."""
    kept = {name: value for name, value in record.items() if name not in (*_FROM_INPUT, "question")}
    return kept | fields | {"question": record["question"]}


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


def _lock(file: IO[bytes], path: Path) -> None:
    """Two runs that shared a file would answer every position twice."""
    if sys.platform != "win32":
        import fcntl

        busy = InputError(f"another run is writing {path}; wait for it, or choose another --output")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise busy from None
        except OSError:  # a file system without locks
            return
        if not os.path.samestat(os.fstat(file.fileno()), path.stat()):  # replaced since it was opened
            raise busy


def _lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while text := file.readline(_MAX_RECORD):
        if text.strip():
            yield offset, text
        offset += len(text)


def _parse(text: bytes) -> Record | None:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _key(position: str) -> bytes:
    return hashlib.blake2b(position.encode(errors="replace"), digest_size=16).digest()
