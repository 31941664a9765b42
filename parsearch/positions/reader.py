"""A file of positions and of games' records, read as it comes. docs/files.md states the rules."""

from __future__ import annotations

import contextlib
import functools
import io
from collections.abc import Iterable, Iterator
from typing import IO

from parsearch.errors import InputError
from parsearch.positions import ggf, pgn
from parsearch.positions.entries import Diagnostic, Entry
from parsearch.positions.every_move import entries_along, moves_of_line
from parsearch.positions.expected import Expected
from parsearch.positions.line_reader import LineReader
from parsearch.positions.loading import Game
from parsearch.positions.record import Record
from parsearch.positions.replay import Replay, replay
from parsearch.positions.text_lines import Line, Lines, standard_input
from parsearch.positions.untagged import goes_on, is_reply, shows_records

_GOES_ON = 'it goes on from the line before; put [Event "?"] before the game'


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
    lines, games = Lines(stream, name), 0
    rows = LineReader(game, lines, perft)
    for item in _rows_and_records(game, name, lines, rows):
        games += isinstance(item, Record)
        # As a line, a game may say what is expected, and keeps its text as its name in an answer file.
        if isinstance(item, Record) and item.only_line and rows.understands(item.only_line):
            item = item.only_line
        number = item.line if isinstance(item, Record) else item.number
        try:
            if isinstance(item, Record):
                yield from _entries_of_game(game, item, games, every_move)
                continue
            for entry in rows.read(item):
                if every_move and isinstance(entry, Entry):
                    yield from entries_along(moves_of_line(game, entry), entry)
                else:
                    yield entry
        except InputError as error:
            yield Diagnostic(number, str(error))
        except Exception as error:
            error.add_note(f"while reading line {number} of {name}")
            raise


def read_first_game(text: str, game: Game) -> Replay:
    """A POSITION, or else the first record or line of a file, with the moves that lead to it."""
    if len(text.strip().splitlines()) <= 1:  # first, since a file's line may end in a score
        with contextlib.suppress(InputError):
            return _replay_of(game, Entry(1, text.strip(), game.board(text), Expected()))
    lines = Lines(io.BytesIO(text.encode(errors="replace")), "the text")
    rows = LineReader(game, lines, perft=False)
    for item in _rows_and_records(game, "the text", lines, rows):
        if isinstance(item, Record):
            return replay(game, item)
        for entry in rows.read(item):
            if isinstance(entry, Entry):
                return _replay_of(game, entry)
    raise InputError("the text holds no position and no game; give moves, a position or a record")


def _replay_of(game: Game, entry: Entry) -> Replay:
    played = moves_of_line(game, entry)
    return played if played.position() else Replay(game, entry.position)


def _rows_and_records(game: Game, name: str, lines: Lines, rows: LineReader) -> Iterator[Line | Record]:
    has_records = functools.cache(lambda: shows_records(game, name, lines))
    scanner, before = pgn.PgnScanner(has_records, functools.partial(is_reply, game)), ""
    for line in lines:
        line = pgn.with_whole_tag(line, lines)
        text, is_ggf = line.text.strip(), ggf.OPENING.match(line.text)
        if not is_ggf and scanner.takes(text):
            yield from scanner.feed(line.number, text)
            continue
        yield from scanner.finish()
        if goes_on(game, before, text):
            yield Record(line.number, fault=_GOES_ON)
        else:
            yield ggf.read_record(line, lines) if is_ggf else rows.whole_row(line)
        before = text
    yield from scanner.finish()


def _entries_of_game(game: Game, record: Record, number: int, every_move: bool) -> Iterable[Entry]:
    try:
        played = replay(game, record)
    except InputError as error:
        players = f" ({record.players:.80})" if record.players else ""
        raise InputError(f"game {number}{players}: {error}") from None
    last = Entry(record.line, played.position(), played.board, Expected(), record.players, number)
    return entries_along(played, last) if every_move else [last]
