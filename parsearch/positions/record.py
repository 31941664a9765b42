"""A game's record, whatever its format, and how it is replayed with the game's own notation."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from parsearch.board.chance import options_of
from parsearch.board.notation import first_move, has_ended
from parsearch.board.protocol import Board
from parsearch.errors import InputError
from parsearch.positions.loading import Game, installed_games

MOST_PLIES = 20_000
SAVED_FORMAT = 1
"""Of the tags that `saving.py` adds. They are a stored format, described in docs/records.md."""

_MOST_CHARACTERS = 1 << 20  # of the tags and the moves
_PLAYER_TAGS = ("white", "black", "first", "second", "pb", "pw")
_MARKS = re.compile(r"(?<=\w)[^\w()]+$")
_SCORE = re.compile(r"(?!0-0)\d{1,3}-\d{1,3}")


@dataclass
class Record:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    """By their names in lower case."""
    words: list[str] = field(default_factory=list)
    """The main line."""
    fault: str | None = None
    only_line: str | None = None
    """Its text, if it fills just one line."""
    _characters: int = 0

    def add_tag(self, name: str, value: str) -> None:
        if self._has_room_for(name + value):
            self.tags[name.lower()] = value

    def add_word(self, word: str) -> None:
        if self._has_room_for(word):
            self.words.append(word)

    def refuse(self, fault: str) -> None:
        self.fault = self.fault or fault

    @property
    def players(self) -> str | None:
        names = [value for name, value in self.tags.items() if name in _PLAYER_TAGS]
        return " - ".join(names) if "".join(names).strip("?") else None

    def _has_room_for(self, text: str) -> bool:
        self._characters += 1 + len(text)
        if self._characters > _MOST_CHARACTERS:
            self.refuse(f"it has over {_MOST_CHARACTERS:,} characters; end each game with its result")
        return self._characters <= _MOST_CHARACTERS


class Replay(NamedTuple):
    start: str
    moves: list[Any]
    texts: list[str]
    board: Board
    """At the end."""

    def position(self, plies: int | None = None) -> str:
        return " ".join([self.start, *self.texts[:plies]]).strip()


def replay(game: Game, record: Record) -> Replay:
    if record.fault is not None:
        raise InputError(record.fault)
    _check_saved_tags(game, record.tags)
    with as_input_error():
        start = record.tags.get("position") or game.new_board().record_start(record.tags)
    return play_words(game, start, record.words, record.tags.get("result"))


def play_words(game: Game, start: str, words: Sequence[str], result: str | None = None) -> Replay:
    board = game.board(start)
    played = Replay(start, [], [], board)
    has_letters = not has_ended(board) and all(
        re.search(r"[^\W\d]", board.format_move(move)) for move in options_of(board)
    )
    for place, word in enumerate(words, 1):
        is_score = place == len(words) and (word == result or _SCORE.fullmatch(word))
        is_aside = (word.isdigit() or is_score) if has_letters else (is_score and word == result)
        if is_aside and not _is_legal(board, word):
            continue  # a move's number without its dot, or a result such as 33-31
        while word:
            if len(played.moves) >= MOST_PLIES:
                raise InputError(f"it has over {MOST_PLIES:,} plies; start it from a later position")
            try:
                move, length = _next_move(board, word)
            except InputError as error:
                raise InputError(f"move {len(played.moves) + 1}: {error}") from None
            played.moves.append(move)
            played.texts.append(board.format_move(move))
            board.play(move)
            word = word[length:].lstrip(" \t,;")
    return played


@contextlib.contextmanager
def as_input_error() -> Iterator[None]:
    """A game's notation may refuse a text with any `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error) or "the game cannot read it") from None


def _next_move(board: Board, word: str) -> tuple[Any, int]:
    """With the length of its text, which is 0 for a move that records leave out."""
    try:
        with as_input_error():
            return _parse(board, word), len(word)
    except InputError:
        with contextlib.suppress(ValueError):
            return _parse(board, _MARKS.sub("", word)), len(word)
        with contextlib.suppress(ValueError):
            return first_move(board, word)  # of several that are run together
        moves = [] if has_ended(board) else options_of(board)
        if len(moves) == 1 and not board.record_move(moves[0]):
            return moves[0], 0
        raise


def _parse(board: Board, word: str) -> Any:
    """A game's own `parse_move` need not check that the move is legal."""
    move = board.parse_move(word)
    text = board.format_move(move)
    if has_ended(board) and board.repetition is None:
        raise InputError(f"{word!r:.40} comes after the end of the game; remove it")
    if not any(each is move or board.format_move(each) == text for each in options_of(board)):
        raise InputError(f"{word!r:.40} is not a legal move")
    return move


def _is_legal(board: Board, word: str) -> bool:
    try:
        _parse(board, word)
    except ValueError:
        return False
    return True


def option_text(game: Game, name: str) -> str:
    """As `--set` takes it."""
    value = game.options[name]
    is_sequence = isinstance(value, tuple | list)
    return ",".join(map(str, value)) if is_sequence else str(getattr(value, "name", value))


def _check_saved_tags(game: Game, tags: dict[str, str]) -> None:
    if (number := tags.get("parsearchformat", "1")) not in map(str, range(1, SAVED_FORMAT + 1)):
        raise InputError(f"it is saved in format {number:.20}, which is new here; upgrade parsearch")
    if game.identity in installed_games() and (then := tags.get("parsearchgame")) not in (
        None,
        game.identity,
    ):
        raise InputError(f"it is a game of {then:.40}; name that one")
    for name in game.options:
        if (then := tags.get(f"set_{name.lower()}")) not in (None, option_text(game, name)):
            raise InputError(f"it was played with other options; use --set {name}={then:.100}")
