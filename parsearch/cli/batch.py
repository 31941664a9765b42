"""`--file`: answers in the file's order, each held against what the file expects."""

from __future__ import annotations

import collections
import contextlib
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from parsearch.cli import wording
from parsearch.cli.display import say, tell
from parsearch.cli.source import Source
from parsearch.cli.supervision import partial_result, supervised
from parsearch.errors import InputError, ParsearchError
from parsearch.identity.stored_game import digest_of_game, files_of
from parsearch.positions.entries import Diagnostic, Entry
from parsearch.positions.expected import Answer, Checks, Expected, is_unsolved
from parsearch.positions.journal import Journal, json_line
from parsearch.positions.loading import Game
from parsearch.positions.reader import open_positions, read_entries

_SECONDS_BETWEEN_SAVES = 1.0


class Work(Protocol):
    """One position's answer in the making."""

    def answer(self) -> Answer: ...
    def progress(self) -> str: ...
    def answer_if_ready(self) -> Answer | None:
        return None

    def interrupt(self) -> Answer | None:
        """Stop, and give what is known so far."""
        return None


Item = Entry | Diagnostic | tuple[Entry, Answer]
"""The last is a position with its record from an earlier run."""
Started = tuple[Item, Work | Exception | None]
"""An entry without work is skipped."""


class Task(Protocol):
    """What a command does with each position."""

    settings: dict[str, Any]
    """The command's name, and its options that can change an answer. None for one that is not in force."""

    def start_each(self, items: Iterable[Item], on_start: Callable[[Entry, Work], None]) -> Iterator[Started]:
        """In order. `on_start` hears of work that may begin before its turn."""

    def can_reuse(self, entry: Entry, answer: Answer) -> bool:
        """Whether an earlier answer for the same position holds all that this line asks for."""

    def check(self, expected: Expected, answer: Answer) -> Checks: ...
    def brief(self, answer: Answer) -> str: ...


def answer_file(game: Game, task: Task, source: Source) -> int:
    """Returns the exit status."""
    assert source.file is not None
    name = "standard input" if source.file == "-" else source.file
    stream = open_positions(source.file)
    try:
        batch = _Batch(game, task, source)
    except BaseException:
        stream.close()
        raise

    def entries() -> Iterator[Entry | Diagnostic]:
        with stream:
            is_perft = task.settings["command"] == "perft"
            yield from read_entries(stream, name, game, perft=is_perft, every_move=source.every_move)

    return batch.run(entries(), name)


class _Batch:
    def __init__(self, game: Game, task: Task, source: Source) -> None:
        self._start, self._task, self._as_json = game.new_board(), task, source.as_json
        self._say_text = tell if source.as_json else say
        self._tally: collections.Counter[str] = collections.Counter()
        self._current: tuple[Entry, Work] | None = None
        self._next_save = 0.0
        self._ahead: dict[Entry, Work | None] = {}
        """What has started and has not been reported. None once it is saved."""
        self._is_over = False
        self._lock = threading.Lock()  # for the two above, and the journal
        self._journal: Journal | None = None
        if source.output is not None:
            settings = {name: value for name, value in task.settings.items() if value is not None}
            question = {"game": game.identity, "options": dict(game.options), **settings}
            question["digest"] = digest_of_game(self._start)
            self._journal = Journal(
                source.output, question, files_of(type(self._start)), resume=source.resume
            )

    def run(self, entries: Iterator[Entry | Diagnostic], name: str) -> int:
        # Held here, since dropping it would cut short the searches whose answers `_end` looks for.
        started = self._task.start_each(map(self._with_earlier_record, entries), self._note_start)
        try:
            supervised(lambda: self._answer_all(started), self._tick)
        except KeyboardInterrupt:
            current = self._end()
            if current and (partial := partial_result(current[1].interrupt)):
                tell(f"line {current[0].line}, interrupted: {self._task.brief(partial)}")
            tell(f"interrupted after {_summary(self._tally)}")
            raise
        except BaseException as error:
            if (current := self._end()) and not isinstance(error, ParsearchError):
                error.add_note(f"while answering line {current[0].line} of {name}")
            raise
        is_empty = not self._tally["positions"] + self._tally["bad"]
        self._end(is_complete=not is_empty)
        if is_empty:
            raise InputError(f"{name} holds no positions; put one on each line")
        self._say_text(_summary(self._tally))
        return 2 if self._tally["bad"] else 1 if self._tally["wrong"] else 0

    def _with_earlier_record(self, entry: Entry | Diagnostic) -> Item:
        if self._journal is None or isinstance(entry, Diagnostic):
            return entry

        def judge(answer: Answer) -> dict[str, Any] | None:
            self._task.brief(answer)  # so that a damaged one fails here
            return self._from_input(entry, answer) if self._task.can_reuse(entry, answer) else None

        with self._lock:
            record = None if self._is_over else self._journal.recall(entry.position, judge)
        return (entry, record) if record else entry

    def _answer_all(self, started: Iterator[Started]) -> None:
        for item, work in started:
            if self._is_over:
                return
            if isinstance(item, tuple):
                self._report_earlier(*item)
            elif isinstance(item, Diagnostic) or isinstance(work, InputError):
                self._diagnose(item if isinstance(item, Diagnostic) else Diagnostic(item.line, str(work)))
            elif isinstance(work, Exception):
                raise work
            elif work is None:
                self._tally.update(("positions", "skipped"))
            else:
                self._current = item, work
                self._report(item, self._record(item, work.answer()))

    def _diagnose(self, diagnostic: Diagnostic) -> None:
        self._tally["bad"] += diagnostic.is_error
        tell(f"{'error' if diagnostic.is_error else 'note'}: line {diagnostic.line}: {diagnostic.message}")

    def _report_earlier(self, entry: Entry, record: Answer) -> None:
        self._tally["from the earlier run"] += 1
        self._count(record)
        if record["correct"] is False:
            self._say_text(self._as_text(entry, record))

    def _report(self, entry: Entry, record: Answer) -> None:
        with self._lock:
            if self._is_over:
                return
            self._current = None
            is_saved = entry in self._ahead and self._ahead.pop(entry) is None
            if self._journal and not is_saved:
                self._journal.add(record)
        if record.get("table_missing") and not self._as_json and not self._tally["advised"]:
            self._tally["advised"] = 1
            tell(f"note: the table is {wording.table_advice(record, self._start)}")
        self._count(record)
        self._tally["nodes"] += record["nodes"]
        say(json_line(record) if self._as_json else self._as_text(entry, record))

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
        self._tally["positions"] += 1
        self._tally["right"] += record["correct"] is True
        self._tally["wrong"] += record["correct"] is False
        self._tally["unsolved"] += "bounds" in record and is_unsolved(record)

    def _as_text(self, entry: Entry, record: Answer) -> str:
        missed = dict.fromkeys(
            what for agrees, what in self._task.check(entry.expected, record) if not agrees
        )
        mark = {True: "  ok", False: f"  WRONG, expected {', '.join(missed)}", None: ""}[record["correct"]]
        return f"{entry.line:>4}  {_label(entry)}  {self._task.brief(record)}{mark}"

    def _tick(self) -> str:
        """Saves what is due, and gives the progress."""
        if time.monotonic() > self._next_save:
            with self._lock:
                self._save_finished()
            self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES
        current, done = self._current, self._tally["positions"]
        doing = f"; line {current[0].line}: {current[1].progress()}" if current else ""
        return f"{done:,} done{doing}" if done or doing else wording.compiling(self._start)

    def _note_start(self, entry: Entry, work: Work) -> None:
        with self._lock:
            self._ahead[entry] = work

    def _save_finished(self) -> None:
        """Answers that wait behind a slow position must not be lost with the run."""
        for entry, work in self._ahead.items():
            if self._journal and work and (answer := work.answer_if_ready()):
                self._ahead[entry] = None
                self._journal.add(self._record(entry, answer))

    def _end(self, *, is_complete: bool = False) -> tuple[Entry, Work] | None:
        """Let nothing more be written. Returns the position that was being answered."""
        with self._lock:
            self._is_over = True
            if self._journal:
                with contextlib.suppress(ParsearchError, OSError):  # the run is ending on an error of its own
                    self._save_finished()
                self._journal.close(is_complete=is_complete)
            return self._current


def _label(entry: Entry) -> str:
    game = entry.game and f"game {entry.game}"
    if entry.ply is not None:
        return f"{game}, ply {entry.ply}" if game else f"ply {entry.ply}"
    if game:
        return f"{game} ({wording.shortened(entry.name)})" if entry.name else game
    return wording.shortened(entry.name or entry.position or "start")


def _summary(tally: collections.Counter[str]) -> str:
    parts = [wording.counted(tally["positions"], "position")]
    if checked := tally["right"] + tally["wrong"]:
        parts.append(f"{tally['right']:,} of {checked:,} right")
    kinds = "wrong", "unsolved", "skipped", "from the earlier run"
    parts += [f"{tally[kind]:,} {kind}" for kind in kinds if tally[kind]]
    if tally["bad"]:
        parts.append(wording.counted(tally["bad"], "bad line"))
    if tally["nodes"]:
        parts.append(wording.counted(tally["nodes"], "node"))
    return ", ".join(parts)
