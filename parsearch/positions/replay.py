"""Plays a record's words. Only the game can tell a move from a mark, so each is put to it first."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from parsearch.board.chance import is_chance_next, options_of
from parsearch.board.notation import first_move, has_ended
from parsearch.board.protocol import Board
from parsearch.engine.root import snapshot
from parsearch.errors import InputError
from parsearch.positions.loading import Game
from parsearch.positions.record import Record
from parsearch.positions.saved_tags import check_saved_tags
from parsearch.positions.text_lines import in_plain_characters

MOST_PLIES = 20_000
_NULL_MOVES = ("--", "Z0", "0000", "@@@@")
_MARKS = re.compile(r"(?<=\w)[^\w()]+$")
_SCORE = re.compile(r"(?!0-0)\d{1,3}-\d{1,3}")
_SPACED_MOVE = re.compile(r"\d+(?: ?[-x] ?\d+)+\S*")


class Ply(NamedTuple):
    before: Board
    text: str
    is_choice: bool
    """Not an event of chance, nor a null move."""


class Replay:
    def __init__(self, game: Game, start: str) -> None:
        self._game, self._start = game, start
        self.board, self.plies = game.board(start), list[Ply]()

    def position(self, plies: int | None = None) -> str:
        return " ".join([self._start, *(ply.text or '""' for ply in self.plies[:plies])]).strip()

    def play_words(self, words: Sequence[str], result: str | None = None) -> Replay:
        has_letters = all(re.search(r"[^\W\d]", text) for text in moves_by_text(self.board))
        place = 0
        while place < len(words):
            word, place = words[place], place + 1
            if word in (moves := moves_by_text(self.board)):
                self._play(moves[word])
                continue
            if spaced := _SPACED_MOVE.match(" ".join(words[place - 1 : place + 30])):  # 23 - 19
                word, place = spaced[0].replace(" ", ""), place + spaced[0].count(" ")
            is_result = place == len(words) and (word == result or (has_letters and _SCORE.fullmatch(word)))
            is_aside = is_result or (has_letters and word.isdigit()) or not any(map(str.isalnum, word))
            if word in _NULL_MOVES and not self._is_legal(word):
                self._give_turn_away(word)
            elif not is_aside or self._is_legal(word):  # a mark, a move's number without its dot, or 33-31
                self.play_text(word)
        return self

    def play_text(self, text: str) -> Replay:
        """One move, or several."""
        while text := text.lstrip(" \t,;"):
            try:
                move, length = self._next_move(text)
            except InputError as error:
                raise InputError(f"move {len(self.plies) + 1}: {error}") from None
            self._play(move)
            text = text[length:]
        return self

    def _play(self, move: Any) -> None:
        self._note(self.board.format_move(move), is_choice=not is_chance_next(self.board))
        self.board.play(move)

    def _note(self, text: str, *, is_choice: bool) -> None:
        if len(self.plies) >= MOST_PLIES:
            raise InputError(f"it has over {MOST_PLIES:,} plies; start it from a later position")
        self.plies.append(Ply(snapshot(self.board), text, is_choice))

    def _give_turn_away(self, word: str) -> None:
        """A game may keep null moves from its search, as chess does in endings, and still read them."""
        self._note("--", is_choice=False)
        if has_ended(self.board) or not self.board.play_null_move():
            with contextlib.suppress(InputError):
                self.board = self._game.board(self.position())
        if self.board.turn == self.plies[-1].before.turn:
            raise InputError(
                f"move {len(self.plies)}: {word!r} is a null move, but the turn cannot be given away there; "
                "write the move that was played"
            )

    def _next_move(self, text: str) -> tuple[Any, int]:
        """With the length of its text, which is 0 for a move that records leave out."""
        try:
            return self._parse(text), len(text)
        except InputError:
            with contextlib.suppress(ValueError):
                return self._parse(_MARKS.sub("", text)), len(text)
            with contextlib.suppress(ValueError):
                return first_move(self.board, text)  # of several that are run together
            if is_left_out(self.board):
                return options_of(self.board)[0], 0
            raise

    def _parse(self, word: str) -> Any:
        """A game's own `parse_move` need not check that the move is legal."""
        with as_input_error():
            move = self.board.parse_move(word)
        text = self.board.format_move(move)
        if has_ended(self.board) and self.board.repetition is None:
            raise InputError(f"{word!r:.40} comes after the end of the game; remove it")
        if text not in map(self.board.format_move, options_of(self.board)):
            raise InputError(f"{word!r:.40} is not a legal move")
        return move

    def _is_legal(self, word: str) -> bool:
        with contextlib.suppress(ValueError):
            self._parse(word)
            return True
        return False


def replay(game: Game, record: Record) -> Replay:
    if record.fault is not None:
        raise InputError(record.fault)
    check_saved_tags(game, record.tags)
    with as_input_error():
        start = record.tags.get("position") or game.new_board().record_start(record.tags)
    return Replay(game, start).play_words(record.words, record.tags.get("result"))


def moves_by_text(board: Board) -> dict[str, Any]:
    """Each also as a file's line has it, with plain dashes and quotes."""
    moves = {board.format_move(move): move for move in ([] if has_ended(board) else options_of(board)[::-1])}
    return {in_plain_characters(text): move for text, move in moves.items() if not text.isascii()} | moves


def is_left_out(board: Board) -> bool:
    """Whether the next move is a forced one that records do not write."""
    moves = [] if has_ended(board) else options_of(board)
    return len(moves) == 1 and not board.record_move(moves[0])


@contextlib.contextmanager
def as_input_error() -> Iterator[None]:
    """A game's notation may refuse a text with any `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error) or "the game cannot read it") from None
