"""Plays a record's words. Only the game can tell a move from a mark, so each is put to it first."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Any, NamedTuple

from parsearch.board.chance import is_chance_next, options_of
from parsearch.board.notation import first_move, has_ended
from parsearch.board.protocol import Board
from parsearch.engine.root import snapshot
from parsearch.errors import InputError
from parsearch.positions.loading import Game
from parsearch.positions.record import Quoted, Record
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
        self._game, self.start = game, start
        self.board, self.plies = game.board(start), list[Ply]()
        self._legal = moves_by_text(self.board)

    def position(self, plies: int | None = None) -> str:
        return " ".join([self.start, *(ply.text or '""' for ply in self.plies[:plies])]).strip()

    def play_words(self, words: Sequence[str], result: str | None = None) -> Replay:
        has_letters = all(re.search(r"[^\W\d]", text) for text in self._legal)
        place = 0
        while place < len(words):
            word, place = words[place], place + 1
            if word in self._legal:
                self._play(self._legal[word])
                continue
            if spaced := _SPACED_MOVE.match(" ".join(words[place - 1 : place + 30])):  # 23 - 19
                word, place = spaced[0].replace(" ", ""), place + spaced[0].count(" ")
            # Asides are a mark, a move's number without its dot, or a result such as 33-31
            is_result = place == len(words) and (word == result or (has_letters and _SCORE.fullmatch(word)))
            is_aside = is_result or (has_letters and word.isdigit()) or not any(map(str.isalnum, word))
            try:
                move = parse_legal(self.board, word, self._legal)
            except InputError:
                if isinstance(word, Quoted) or not (is_aside or word in _NULL_MOVES):
                    self.play_text(word, _next_move)
                elif word in _NULL_MOVES:
                    self._give_turn_away(word)
            else:
                self._play(move)
        return self

    def play_text(self, text: str, next_move: Callable[[Board, str], tuple[Any, int]] = first_move) -> Replay:
        """`next_move` gives the move with which a text begins, and the length that it takes of it."""
        while text := text.lstrip(" \t,;"):
            try:
                move, length = next_move(self.board, text)
            except InputError as error:
                raise InputError(f"move {len(self.plies) + 1}: {error}") from None
            self._play(move)
            text = text[length:]
        return self

    def _play(self, move: Any) -> None:
        self._note(self.board.format_move(move), is_choice=not is_chance_next(self.board))
        self.board.play(move)
        self._legal = moves_by_text(self.board)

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
        self._legal = moves_by_text(self.board)


def replay(game: Game, record: Record) -> Replay:
    if record.fault is not None:
        raise InputError(record.fault)
    check_saved_tags(game, record.tags)
    with as_input_error():
        start = record.tags.get("position") or game.new_board().record_start(record.tags)
    return Replay(game, start).play_words(record.words, record.tags.get("result"))


def _next_move(board: Board, word: str) -> tuple[Any, int]:
    try:
        return parse_legal(board, word), len(word)
    except InputError:
        with contextlib.suppress(InputError):
            return parse_legal(board, _MARKS.sub("", word)), len(word)
        with contextlib.suppress(ValueError):
            return first_move(board, word)  # of several that are run together
        if is_left_out(board):
            return options_of(board)[0], 0
        raise


def is_legal(board: Board, word: str) -> bool:
    with contextlib.suppress(InputError):
        parse_legal(board, word)
        return True
    return False


def parse_legal(board: Board, word: str, legal: Container[str] = ()) -> Any:
    """A game's own `parse_move` need not check that the move is legal. `legal` saves listing them again."""
    with as_input_error():
        move = board.parse_move(word)
    if (text := board.format_move(move)) in legal:
        return move
    if has_ended(board) and board.repetition is None:
        raise InputError(f"{word!r:.40} comes after the end of the game; remove it")
    if text not in map(board.format_move, options_of(board)):
        raise InputError(f"{word!r:.40} is not a legal move")
    return move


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
