"""A line that holds one position, and perhaps what is expected of it."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator

from parsearch.board.chance import is_chance_next
from parsearch.board.notation import play_moves
from parsearch.board.protocol import Board, defines
from parsearch.errors import InputError
from parsearch.positions import shapes
from parsearch.positions.entries import Diagnostic, Entry
from parsearch.positions.expected import Expected
from parsearch.positions.headers import Header, looks_like_title, read_header, read_puzzle
from parsearch.positions.loading import Game
from parsearch.positions.shapes import EMPTY_CELL, Reading

_MAX_TITLES = 20
_HOW_TO_MARK_A_SCORE = "put a tab or a sign before it, or start the file with the line 'moves score'"


class LineReader:
    """Remembers what earlier lines have shown of the file's layout."""

    def __init__(self, game: Game, perft: bool, *, has_scores: bool) -> None:
        self._game, self._perft, self._has_scores = game, perft, has_scores
        self._has_own_notation = defines(type(game.new_board()), "read_position")
        self._header: Header | None = None
        self._titles_left = _MAX_TITLES
        self._doubt: str | None = None
        self._has_told_doubt = False

    def read(self, number: int, line: str) -> Iterator[Entry | Diagnostic]:
        text, name = shapes.clean(line.strip())
        if not text:
            return
        if (header := read_header(line.strip())) and self._try(text) is None:
            self._header, self._has_scores, self._titles_left = header, "value" in header.roles, 0
            if header.remark:
                yield Diagnostic(number, header.remark, is_error=False)
            return
        try:
            reading, board = self._understand(line, text)
        except InputError:
            if not self._is_title(text):
                raise
            self._titles_left -= 1
            yield Diagnostic(number, f"skipped {text[:40]!r} as a title", is_error=False)
            return
        self._titles_left = 0
        if self._doubt and not self._has_told_doubt:
            self._has_told_doubt = True
            yield Diagnostic(number, self._doubt, is_error=False)
        expected = reading.expected.in_notation_of(board)
        if reading.puzzle is not None:
            expected = _with_equal_wins(expected, board)
        elif shapes.is_row_of_cells(text) and board.turn == 1:
            expected = expected.for_opponent()
        yield Entry(number, reading.position, board, expected, reading.puzzle or name)

    def understands(self, line: str) -> bool:
        try:
            self._understand(line, shapes.clean(line).text)
        except InputError:
            return False
        return True

    def _is_title(self, text: str) -> bool:
        if not self._titles_left or not looks_like_title(text):
            return False
        return self._try(re.split(r"[\s,;]", text)[0] or text) is None

    def _understand(self, line: str, text: str) -> tuple[Reading, Board]:
        reading = self._header.read(line) if self._header else read_puzzle(line)
        reading = reading or shapes.read_epd(text) or shapes.read_obf(text)
        if not reading and (self._perft or re.search(r";\s?D\d+ \d+ ?;", text)):  # else a move and a score
            reading = shapes.read_counts(text)
        if reading:
            return reading, self._board(reading.position)
        return self._with_or_without_value(text)

    def _with_or_without_value(self, text: str) -> tuple[Reading, Board]:
        """The last word may be the expected value, a move, or part of the game's own notation."""
        head, gap, word = shapes.split_last_word(text)
        value, whole = shapes.read_value(word) if gap else None, Reading(text, Expected())
        if value is None or (self._header and self._header.roles == ("position",)):
            return whole, self._board(text)
        if not head:
            raise InputError(EMPTY_CELL)
        parted = Reading(head, value)
        try:
            before = self._board(head)
        except InputError:
            if (board := self._try(text)) is None:
                raise
            return whole, board
        if not word.isdigit() or _stands_apart(head, gap):
            self._has_scores = True
            return parted, before
        if before.outcome() is None and is_chance_next(before) and _is_move(before, word):
            return whole, self._board(text)  # wherever a player is to move, a roll comes last
        if self._has_own_notation and not _can_play(before, word) and (board := self._try(text)) is not None:
            return whole, board  # such as FEN's counters
        moves = re.split(r"[\s,;]+", head)
        if len(moves) == 1 and not _is_move(self._game.new_board(), head):  # moves run together
            self._has_scores = True
        if self._has_scores:
            return parted, before
        if _is_move(before, word):
            self._doubt = f"a last number is read as a move; if it is a score, {_HOW_TO_MARK_A_SCORE}"
            return whole, self._board(text)
        if not any(move.isdigit() and len(move) >= len(word) for move in moves):
            return parted, before
        try:
            return whole, self._board(text)
        except InputError as error:
            raise InputError(f"{error}. If {word} is the score, {_HOW_TO_MARK_A_SCORE}") from None

    def _board(self, position: str) -> Board:
        if re.fullmatch(r"\d[.,]\d+E\+\d+", position, re.IGNORECASE):
            raise InputError(
                f"a spreadsheet has rounded the moves to {position}; format their column as text"
            )
        return self._game.board(shapes.without_fraction(position))

    def _try(self, position: str) -> Board | None:
        try:
            return self._board(position)
        except InputError:
            return None


def _with_equal_wins(expected: Expected, board: Board) -> Expected:
    """Where a puzzle's move wins at once, any other that does is as good."""
    wins = []
    for move in board.legal_moves() if expected.best else ():
        after = board.clone()
        after.play(move)
        if (after.outcome() or 0) * (1 if after.turn == board.turn else -1) > 0:
            wins.append(board.format_move(move))
    return dataclasses.replace(expected, best=tuple(wins)) if set(wins) > set(expected.best) else expected


def _stands_apart(head: str, gap: str) -> bool:
    """Whether `gap` is of another kind than the separators within `head`."""
    within = set(head) & set(shapes.SEPARATORS)
    if not within:
        return "\t" in gap
    return bool(set(gap) - within - {" "}) or not set(gap) & within


def _is_move(board: Board, word: str) -> bool:
    try:
        board.parse_move(word)
    except ValueError:
        return False
    return board.outcome() is None


def _can_play(board: Board, moves: str) -> bool:
    try:
        play_moves(board.clone(), moves)
    except InputError:
        return False
    return True
