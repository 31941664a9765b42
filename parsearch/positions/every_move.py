"""Each position on the way to an entry."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from collections.abc import Iterator

from parsearch.board.chance import is_chance_next
from parsearch.board.notation import first_move
from parsearch.board.protocol import defines
from parsearch.engine.root import snapshot
from parsearch.errors import InputError
from parsearch.positions.entries import Entry
from parsearch.positions.expected import Expected
from parsearch.positions.loading import Game
from parsearch.positions.pgn import words_in
from parsearch.positions.record import Replay, play_words
from parsearch.positions.shapes import without_fraction

_MOST_WORDS_OF_A_START = 100


def entries_along(game: Game, played: Replay, last: Entry) -> Iterator[Entry]:
    board = game.board(played.start)
    for ply, (move, text) in enumerate(zip(played.moves, played.texts, strict=True)):
        yield dataclasses.replace(
            last,
            position=played.position(ply),
            board=snapshot(board),
            expected=Expected(),
            ply=ply,
            played=None if is_chance_next(board) else text,
        )
        board.play(move)
    yield dataclasses.replace(last, ply=len(played.moves))


def moves_of_line(game: Game, entry: Entry) -> Replay:
    """Only the game knows where a start in its own notation ends, so each place is tried."""
    if not defines(type(entry.board), "read_position"):
        return _by_default_notation(game, entry)
    text, found = without_fraction(entry.position), None
    ends = [0, *(word.end() for word in re.finditer(r"\S+", text))]
    for end in ends[:_MOST_WORDS_OF_A_START]:
        with contextlib.suppress(InputError):
            played = play_words(game, text[:end], words_in(text[end:].replace(";", " ")) or ())
            if (str(played.board), played.board.turn) != (str(entry.board), entry.board.turn):
                continue
            if found is not None and len(played.moves) < len(found.moves):
                break
            if not end:
                return played
            found = played  # a longer start may hold more, such as a FEN's counters
    return found or Replay(text, [], [], entry.board)


def _by_default_notation(game: Game, entry: Entry) -> Replay:
    played, text = Replay("", [], [], game.board()), without_fraction(entry.position)
    with contextlib.suppress(InputError):  # as for the word "start"
        while text := text.lstrip(" \t,;"):
            move, length = first_move(played.board, text)
            played.moves.append(move)
            played.texts.append(played.board.format_move(move))
            played.board.play(move)
            text = text[length:]
    return played
