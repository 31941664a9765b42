"""`--file`: answers in the file's order, each held against what the file expects."""

from __future__ import annotations

import collections
import contextlib
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol

from parsearch.board.protocol import Board
from parsearch.cli import wording
from parsearch.cli.source import Source
from parsearch.cli.status import Status
from parsearch.cli.supervision import Background, partial_result
from parsearch.errors import InputError, ParsearchError
from parsearch.identity.stored_game import digest_of_game, files_of
from parsearch.positions.entries import Diagnostic, Entry
from parsearch.positions.expected import Answer, Checks, Expected
from parsearch.positions.journal import Journal, json_line
from parsearch.positions.loading import Game
from parsearch.positions.reader import open_positions, read_entries

_TICKS_BETWEEN_SAVES = 10

Item = Entry | Diagnostic | tuple[Entry, Answer]
"""The last is a position with its record from an earlier run."""


class Work(Protocol):
    """One position's answer in the making."""

    def answer(self) -> Answer | None:
        """Wait for it. None if the position is to be skipped."""

    def has_ended(self) -> bool: ...
    def progress(self) -> str: ...
    def interrupt(self) -> Answer | None:
        """Stop, and give what is known so far."""


class Task(Protocol):
    """What a command does with each position."""

    game: Game
    settings: Mapping[str, Any]
    """The command's name, and its options that can change an answer."""
    fields: set[str]
    """Those that an earlier run's answer must have."""

    def start_each(
        self, items: Iterable[tuple[Item, Board | None]], on_start: Callable[[Entry, Work], None]
    ) -> Iterator[tuple[Item, Work | Exception | None]]: ...
    def can_reuse(self, entry: Entry, answer: Answer) -> bool:
        """Whether an earlier answer for the same position holds all that this line asks for."""

    def check(self, expected: Expected, answer: Answer) -> Checks: ...
    def brief(self, answer: Answer) -> str: ...
    def advice(self, answer: Answer) -> str | None: ...
    def waiting(self) -> str:
        """The progress to show while no position has started."""


def answer_file(task: Task, source: Source) -> int:
    """Returns the exit status."""
    assert source.file is not None
    name = "standard input" if source.file == "-" else source.file
    stream = open_positions(source.file)
    try:
        journal = _open_journal(task, source)
    except BaseException:
        stream.close()
        raise

    def entries() -> Iterator[Entry | Diagnostic]:
        with stream:
            is_perft = task.settings["command"] == "perft"
            yield from read_entries(stream, name, task.game, perft=is_perft, every_move=source.every_move)

    return _Batch(task, journal, source.as_json).run(entries(), name)


def _open_journal(task: Task, source: Source) -> Journal | None:
    if source.output is None:
        return None
    question = {"game": task.game.identity, "options": dict(task.game.options), **task.settings}
    question["digest"] = digest_of_game(start := task.game.new_board())
    return Journal(source.output, question, task.fields, resume=source.resume, sources=files_of(type(start)))


def _label(entry: Entry) -> str:
    game = entry.game and f"game {entry.game}"
    if entry.ply is not None:
        return f"{game}, ply {entry.ply}" if game else f"ply {entry.ply}"
    if game:
        return f"{game} ({wording.shortened(entry.name)})" if entry.name else game
    return wording.shortened(entry.name or entry.position or "start")


class _Batch:
    def __init__(self, task: Task, journal: Journal | None, as_json: bool) -> None:
        self._task, self._journal, self._as_json = task, journal, as_json
        self._status = Status()
        self._tally: collections.Counter[str] = collections.Counter()
        self._current: tuple[Entry, Work] | None = None
        self._ticks = 0
        self._unsaved: dict[Entry, Work] = {}
        self._is_over = False
        self._lock = threading.Lock()  # for the two above, and the journal

    def run(self, entries: Iterator[Entry | Diagnostic], name: str) -> int:
        # Held here, since dropping it would cut short the searches whose answers `_end` looks for.
        started = self._task.start_each(self._items(entries), self._note_start)
        try:
            Background(lambda: self._answer_all(started)).wait(self._tick)
        except KeyboardInterrupt:
            current = self._end()
            if current and (partial := partial_result(current[1].interrupt)):
                self._tell(f"line {current[0].line}, interrupted: {self._task.brief(partial)}")
            self._tell(f"interrupted after {self._summary()}")
            raise
        except BaseException as error:
            if (current := self._end()) and not isinstance(error, ParsearchError):
                error.add_note(f"while answering line {current[0].line} of {name}")
            raise
        is_empty = not self._tally["positions"] + self._tally["bad"]
        self._end(is_complete=not is_empty)
        if is_empty:
            raise InputError(f"{name} holds no positions; put one on each line")
        self._status.print(self._summary(), sys.stderr if self._as_json else sys.stdout)
        return 2 if self._tally["bad"] else 1 if self._tally["wrong"] else 0

    def _items(self, entries: Iterator[Entry | Diagnostic]) -> Iterator[tuple[Item, Board | None]]:
        for entry in entries:
            if isinstance(entry, Diagnostic):
                yield entry, None
            elif earlier := self._recall(entry):
                yield (entry, earlier), None
            else:
                yield entry, entry.board

    def _recall(self, entry: Entry) -> Answer | None:
        def judge(answer: Answer) -> dict[str, Any] | None:
            return self._from_input(entry, answer) if self._task.can_reuse(entry, answer) else None

        with self._lock:
            return (
                self._journal.recall(entry.position, judge) if self._journal and not self._is_over else None
            )

    def _answer_all(self, started: Iterator[tuple[Item, Work | Exception | None]]) -> None:
        for item, work in started:
            if self._is_over:
                return
            if isinstance(item, tuple):
                self._report_earlier(*item)
            elif isinstance(item, Diagnostic) or isinstance(work, InputError):
                self._diagnose(item if isinstance(item, Diagnostic) else Diagnostic(item.line, str(work)))
            elif isinstance(work, Exception):
                raise work
            elif work is not None:
                self._current, self._ticks = (item, work), 0
                self._report(item, work.answer())

    def _diagnose(self, diagnostic: Diagnostic) -> None:
        self._tally["bad"] += diagnostic.is_error
        self._tell(
            f"{'error' if diagnostic.is_error else 'note'}: line {diagnostic.line}: {diagnostic.message}"
        )

    def _report_earlier(self, entry: Entry, record: Answer) -> None:
        self._tally["resumed"] += 1
        self._count(record)
        if record["correct"] is False:
            self._status.print(self._as_text(entry, record), sys.stderr if self._as_json else sys.stdout)

    def _report(self, entry: Entry, answer: Answer | None) -> None:
        record = answer and self._record(entry, answer)
        with self._lock:
            if self._is_over:
                return
            self._current = None
            if self._unsaved.pop(entry, None) and self._journal and record:
                self._journal.add(record)
        if not record:
            self._tally.update(("positions", "skipped"))
            return
        if not self._as_json and not self._tally["advised"] and (advice := self._task.advice(record)):
            self._tally["advised"] = 1
            self._tell(f"note: {advice}")
        self._count(record)
        self._tally["nodes"] += record["nodes"]
        self._status.print(json_line(record) if self._as_json else self._as_text(entry, record), sys.stdout)

    def _record(self, entry: Entry, answer: Answer) -> dict[str, Any]:
        return {"position": entry.position, **answer, **self._from_input(entry, answer)}

    def _from_input(self, entry: Entry, answer: Answer) -> dict[str, Any]:
        """The fields of a record that change when the input is edited."""
        checks = self._task.check(entry.expected, answer)
        given = {"id": entry.name, "game": entry.game, "ply": entry.ply}
        name = {field: value for field, value in given.items() if value is not None}
        correct = all(agrees for agrees, _ in checks) if checks else None
        return {"line": entry.line, **name, "expected": entry.expected.as_json() or None, "correct": correct}

    def _count(self, record: Answer) -> None:
        self._tally.update(
            ("positions", {True: "right", False: "wrong", None: "unchecked"}[record["correct"]])
        )
        self._tally["unsolved"] += record.get("bounds") is not None

    def _as_text(self, entry: Entry, record: Answer) -> str:
        mark = "  ok" if record["correct"] else ""
        if record["correct"] is False:
            checks = self._task.check(entry.expected, record)
            mark = (
                f"  WRONG, expected {', '.join(dict.fromkeys(what for agrees, what in checks if not agrees))}"
            )
        return f"{entry.line:>4}  {_label(entry)}  {self._task.brief(record)}{mark}"

    def _summary(self) -> str:
        tally = self._tally
        parts = [wording.counted(tally["positions"], "position")]
        if checked := tally["right"] + tally["wrong"]:
            parts.append(f"{tally['right']:,} of {checked:,} right")
        kinds = {
            "wrong": "wrong",
            "unsolved": "unsolved",
            "skipped": "skipped",
            "resumed": "from the earlier run",
        }
        parts += [f"{tally[kind]:,} {text}" for kind, text in kinds.items() if tally[kind]]
        if tally["bad"]:
            parts.append(wording.counted(tally["bad"], "bad line"))
        if tally["nodes"]:
            parts.append(wording.counted(tally["nodes"], "node"))
        return ", ".join(parts)

    def _tell(self, message: str) -> None:
        self._status.print(message, sys.stderr)

    def _tick(self) -> None:
        self._ticks += 1
        if self._ticks % _TICKS_BETWEEN_SAVES == 0:
            with self._lock:
                self._save_finished()
        if self._status.is_visible:
            current, done = self._current, self._tally["positions"]
            doing = f"; line {current[0].line}: {current[1].progress()}" if current else ""
            self._status.show(f"{done:,} done{doing}" if done or doing else self._task.waiting())

    def _note_start(self, entry: Entry, work: Work) -> None:
        if self._journal:
            with self._lock:
                self._unsaved[entry] = work

    def _save_finished(self) -> None:
        """Answers that wait behind a slow position must not be lost with the run."""
        for entry, work in list(self._unsaved.items()):
            if self._journal and work.has_ended():
                try:
                    answer = work.answer()
                except Exception:  # it is raised again in its turn
                    continue
                del self._unsaved[entry]
                if answer:
                    self._journal.add(self._record(entry, answer))

    def _end(self, *, is_complete: bool = False) -> tuple[Entry, Work] | None:
        """Let nothing more be written. Returns the position that was being answered."""
        self._status.clear()
        with self._lock:
            self._is_over = True
            if self._journal:
                with contextlib.suppress(ParsearchError, OSError):  # the run is ending on an error of its own
                    self._save_finished()
                self._journal.close(is_complete=is_complete)
            return self._current
