"""A file of positions and of games' records, read as it comes. docs/files.md states the rules."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from parsearch.errors import InputError
from parsearch.positions import pgn, shapes
from parsearch.positions.entries import Diagnostic, Entry
from parsearch.positions.every_move import entries_along, moves_of_line
from parsearch.positions.expected import Expected
from parsearch.positions.ggf import GgfScanner
from parsearch.positions.line_reader import LineReader
from parsearch.positions.loading import Game
from parsearch.positions.record import Record, play_words, replay
from parsearch.positions.text_lines import MAX_LINE, numbered_lines, standard_input

_LINES_SURVEYED = 200
_TOO_LONG = f"longer than {MAX_LINE:,} characters"


class _Line(NamedTuple):
    line: int
    text: str | None


def open_positions(path: str) -> IO[bytes]:
    """Unbuffered, so that a line is seen as soon as it comes. `-` is standard input."""
    try:
        return standard_input() if path == "-" else open(path, "rb", buffering=0)
    except (OSError, ValueError, AttributeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path} ({reason}); give --file a text file, or -") from None


def read_entries(
    stream: IO[bytes], name: str, game: Game, *, perft: bool = False, every_move: bool = False
) -> Iterator[Entry | Diagnostic]:
    early = _early_lines(stream, name)
    reader = _Reader(game, LineReader(game, perft, has_scores=_shows_scores(early)), every_move)
    has_records = name.lower().endswith((".pgn", ".pdn")) or _shows_records(early, game)
    items = _lines_and_records(numbered_lines(stream, name), has_records)
    for item in items if stream.seekable() else _noting_wrapped_game(items, game):
        if isinstance(item, Diagnostic):
            yield item
            continue
        try:
            yield from reader.read_record(item) if isinstance(item, Record) else reader.read_line(item)
        except InputError as error:
            yield Diagnostic(item.line, str(error))
        except Exception as error:
            error.add_note(f"while reading line {item.line} of {name}")
            raise


class _Reader:
    def __init__(self, game: Game, lines: LineReader, every_move: bool) -> None:
        self._game, self._lines, self._every_move = game, lines, every_move
        self._records = 0

    def read_line(self, line: _Line) -> Iterator[Entry | Diagnostic]:
        if line.text is None:
            raise InputError(f"it is {_TOO_LONG}; put one position on each line")
        for item in self._lines.read(line.line, line.text):
            if isinstance(item, Entry) and self._every_move:
                yield from entries_along(self._game, moves_of_line(self._game, item), item)
            else:
                yield item

    def read_record(self, record: Record) -> Iterator[Entry | Diagnostic]:
        if not (record.tags or record.words or record.fault or record.only_line):
            return  # a remark or a variation after a result
        self._records += 1
        # As a line, it may say what is expected, and keeps its text as its name in an answer file.
        if record.only_line is not None and self._lines.understands(record.only_line):
            yield from self.read_line(_Line(record.line, record.only_line))
            return
        try:
            played = replay(self._game, record)
        except InputError as error:
            players = f" ({record.players:.80})" if record.players else ""
            raise InputError(f"game {self._records}{players}: {error}") from None
        last = Entry(record.line, played.position(), played.board, Expected(), record.players)
        last = dataclasses.replace(last, game=self._records)
        yield from entries_along(self._game, played, last) if self._every_move else [last]


def _lines_and_records(
    lines: Iterable[tuple[int, str | None]], has_records: bool
) -> Iterator[_Line | Record]:
    scanners = GgfScanner(), pgn.PgnScanner(has_records=has_records)
    for number, line in lines:
        if line is None:
            if not any(each.skip(f"line {number} is {_TOO_LONG}; wrap it") for each in scanners):
                yield _Line(number, None)
            continue
        taker = next((each for each in scanners if each.takes(line.strip())), None)
        for scanner in scanners:
            if scanner is not taker:
                yield from scanner.finish()
        yield from [_Line(number, line)] if taker is None else taker.feed(number, line.strip())
    for scanner in scanners:
        yield from scanner.finish()


def _noting_wrapped_game(
    items: Iterator[_Line | Record], game: Game
) -> Iterator[_Line | Record | Diagnostic]:
    """In a pipe, the line before has been answered by the time that the next shows it to go on."""
    before = ""
    for item in items:
        text = (item.text or "").strip() if isinstance(item, _Line) else ""
        if _shows_records([before, text], game):
            cure = 'if it goes on from the line before, put [Event "?"] first, or name a file'
            yield Diagnostic(item.line, f"it is read as a position of its own; {cure}", is_error=False)
            yield from itertools.chain([item], items)
            return
        before = text
        yield item


def _early_lines(stream: IO[bytes], name: str) -> list[str]:
    """None from a pipe, which cannot be read twice."""
    lines: list[str] = []
    if stream.seekable():
        start = stream.tell()
        with contextlib.suppress(InputError):  # the second reading reports it in its place
            for _, line in itertools.islice(numbered_lines(stream, name), _LINES_SURVEYED):
                lines.append((line or "").strip())
        stream.seek(start)
    return lines


def _shows_scores(lines: list[str]) -> bool:
    """Whether one ends in a signed number, which is never a move."""
    return any(re.search(r"[\s,;][+-]\d+$", shapes.clean(line).text) for line in lines)


def _shows_records(lines: list[str], game: Game) -> bool:
    """Whether they have tags, or a game's numbered moves go on from one line to the next, unlike a list's."""
    if any(pgn.TAG_START.match(line) and not re.match(r"\[\s*fen", line, re.IGNORECASE) for line in lines):
        return True
    for line, following in itertools.pairwise(lines):
        numbers = [re.findall(r"(?<![^\s(])(\d{1,4})\.(?![0.]|\d+$)", each) for each in (line, following)]
        if pgn.FIRST_MOVE.match(line) and all(numbers) and int(numbers[1][0]) == int(numbers[0][-1]) + 1:
            is_list = _can_play(game, following) and not _can_play(game, f"{line} {following}")
            return not is_list and (len(line.split()) <= 4 or len(numbers[0]) > 1)
    return False


def _can_play(game: Game, text: str) -> bool:
    try:
        play_words(game, "", pgn.words_in(text) or ())
    except InputError:
        return False
    return True
