"""A line that holds one position, and perhaps what is expected of it."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator

from parsearch.board.chance import is_chance_next
from parsearch.board.notation import play_moves
from parsearch.board.protocol import Board, defines
from parsearch.errors import InputError
from parsearch.positions import pgn, shapes
from parsearch.positions.cells import SEPARATORS, rest_of_row
from parsearch.positions.entries import Diagnostic, Entry
from parsearch.positions.expected import Expected
from parsearch.positions.headers import Header, looks_like_title, read_header
from parsearch.positions.loading import Game
from parsearch.positions.replay import is_legal, replay
from parsearch.positions.shapes import EMPTY_CELL, Reading
from parsearch.positions.text_lines import MAX_LINE, TOO_LONG, Line, Lines

_MAX_TITLES = 20
_SIGNED_SCORE = re.compile(r"[\s,;][+-]\d+$")
_GAME_IN_A_CELL = re.compile(rf"{pgn.TAG_START.pattern}|1\. +\S")
_HOW_TO_MARK_A_SCORE = "put a tab or a sign before it, or start the file with the line 'moves score'"


class LineReader:
    """Remembers what earlier lines have shown of the layout."""

    def __init__(self, game: Game, lines: Lines, perft: bool) -> None:
        self._game, self._lines, self._perft = game, lines, perft
        self._has_scores: bool | None = None
        """None until a line has shown it, or has raised the question."""
        self._has_own_notation = defines(type(game.new_board()), "read_position")
        self._header: Header | None = None
        self._titles_left = _MAX_TITLES
        self._doubtful_line: int | None = None
        """The first whose last number was taken for a move, and could be a score."""

    def whole_row(self, line: Line) -> Line:
        """With the next lines, where a quoted cell has line breaks."""
        start, delimiters = shapes.without_comment(line.text), SEPARATORS
        if start and self._header and self._header.delimiter != " ":
            start, delimiters = line.text, self._header.delimiter
        return Line(line.number, " ".join([line.text, *rest_of_row(start, self._lines, delimiters)]))

    def read(self, line: Line) -> Iterator[Entry | Diagnostic]:
        if line.text == TOO_LONG:
            raise InputError(f"it is longer than {MAX_LINE:,} characters; put one position on each line")
        number, (text, name), had_scores = line.number, shapes.clean(line.text.strip()), self._has_scores
        if not text:
            return
        if (header := read_header(line.text)) and self._try(text) is None:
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
            hint = "; if it is a header, name a column 'moves'" if re.search(r"\w[\t,;|]\w", text) else ""
            yield Diagnostic(number, f"skipped {text[:40]!r} as a title{hint}", is_error=False)
            return
        self._titles_left = 0
        if self._doubtful_line == number:
            message = f"a last number is read as a move; if it is a score, {_HOW_TO_MARK_A_SCORE}"
            yield Diagnostic(number, message, is_error=False)
        elif self._doubtful_line and not had_scores and _SIGNED_SCORE.search(text):
            cause = f"its last number was read as a move, but line {number} ends in a score"
            yield Diagnostic(self._doubtful_line, f"{cause}; if it is one too, {_HOW_TO_MARK_A_SCORE}")
        expected = reading.expected.in_notation_of(board)
        if reading.puzzle is not None:
            expected = _with_equal_wins(expected, board)
        elif shapes.is_row_of_cells(text) and board.turn == 1:
            expected = expected.for_opponent()
        yield Entry(number, reading.position, board, expected, reading.puzzle or name)

    def understands(self, line: Line) -> bool:
        try:
            self._understand(line, shapes.clean(line.text)[0])
        except InputError:
            return False
        return True

    def _is_title(self, text: str) -> bool:
        if not self._titles_left or not looks_like_title(text):
            return False
        return self._try(re.split(r"[\s,;]", text)[0] or text) is None

    def _understand(self, line: Line, text: str) -> tuple[Reading, Board]:
        reading = self._header.read(line.text) if self._header else shapes.read_puzzle(line.text.strip())
        reading = reading or shapes.read_epd(text) or shapes.read_obf(text)
        if not reading and (self._perft or re.search(r";\s?D\d+ \d+ ?;", text)):  # else a move and a score
            reading = shapes.read_counts(text)
        if reading:
            return reading, self._board(reading.position)
        head, gap, word = shapes.split_last_word(text)
        value = shapes.read_value(word) if gap else None
        if value is not None and not (self._header and self._header.roles == ("position",)):
            if not head:
                raise InputError(EMPTY_CELL)
            before = self._try(head)
            if before is None and self._try(text) is None:
                self._board(head)  # for its error
            if before is not None and self._is_value(line.number, before, head, gap, word):
                return Reading(head, value), before
        return Reading(text, Expected()), self._board(text)

    def _is_value(self, number: int, before: Board, head: str, gap: str, word: str) -> bool:
        """A last word may also be a move, or part of the game's own notation."""
        text = head + gap + word
        if not word.isdigit() or _stands_apart(head, gap):
            self._has_scores = True
            return True
        if before.outcome() is None and is_chance_next(before) and is_legal(before, word):
            return False  # wherever a player is to move, a roll comes last
        if self._has_own_notation and not _can_play(before, word) and self._try(text) is not None:
            return False  # such as FEN's counters
        moves = re.split(r"[\s,;]+", head)
        are_run_together = len(moves) == 1 and not is_legal(self._game.new_board(), head)
        if self._has_scores or are_run_together:
            self._has_scores = True
            return True
        is_move = before.outcome() is None and is_legal(before, word)
        if not is_move and not any(move.isdigit() and len(move) >= len(word) for move in moves):
            return True
        if self._has_scores is None:
            self._has_scores = any(_SIGNED_SCORE.search(shapes.clean(x)[0]) for x in self._lines.opening)
        if self._has_scores:
            return True
        if is_move:
            self._doubtful_line = self._doubtful_line or number
            return False
        try:
            self._board(text)
        except InputError as error:
            raise InputError(f"{error}. If {word} is the score, {_HOW_TO_MARK_A_SCORE}") from None
        return False

    def _board(self, position: str) -> Board:
        if re.fullmatch(r"\d[.,]\d+E\+\d+", position, re.IGNORECASE):
            raise InputError(
                f"a spreadsheet has rounded the moves to {position}; format their column as text"
            )
        try:
            return self._game.board(shapes.without_fraction(position))
        except InputError:
            if not (self._header and _GAME_IN_A_CELL.match(position)):
                raise
        return replay(self._game, pgn.record_in(position)).board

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
    within = set(head) & set(SEPARATORS)
    if not within:
        return "\t" in gap
    return bool(set(gap) - within - {" "}) or not set(gap) & within


def _can_play(board: Board, moves: str) -> bool:
    try:
        play_moves(board.clone(), moves)
    except InputError:
        return False
    return True
