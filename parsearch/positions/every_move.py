"""Each position on the way to an entry."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from collections.abc import Iterator

from parsearch.board.protocol import defines
from parsearch.errors import InputError
from parsearch.positions import pgn
from parsearch.positions.entries import Entry
from parsearch.positions.expected import Expected
from parsearch.positions.loading import Game
from parsearch.positions.replay import Replay, replay
from parsearch.positions.shapes import without_fraction

_MOST_WORDS_OF_A_START = 100


def entries_along(played: Replay, last: Entry) -> Iterator[Entry]:
    for ply, (board, text, is_choice) in enumerate(played.plies):
        position, move = played.position(ply), text if is_choice else None
        yield Entry(last.line, position, board, Expected(), last.name, last.game, ply, move)
    yield dataclasses.replace(last, ply=len(played.plies))


def moves_of_line(game: Game, entry: Entry) -> Replay:
    """Only the game knows where a start in its own notation ends, so each place is tried."""
    text, found = without_fraction(entry.position), None
    with contextlib.suppress(InputError):  # as for the word "start"
        if pgn.TAG_START.match(text):
            return replay(game, pgn.record_in(text))
        if not defines(type(entry.board), "read_position"):
            return Replay(game, "").play_text(text)
    ends = [0, *(word.end() for word in re.finditer(r"\S+", text))]
    for end in ends[:_MOST_WORDS_OF_A_START]:
        with contextlib.suppress(InputError):
            played = Replay(game, text[:end]).play_words(pgn.record_in(text[end:].replace(";", " ")).words)
            if (str(played.board), played.board.turn) != (str(entry.board), entry.board.turn):
                continue
            if found is not None and len(played.plies) < len(found.plies):
                break
            if not end:
                return played
            found = played  # a longer start may hold more, such as a FEN's counters
    return found or Replay(game, "")
