"""Adds games to a file, as PGN that `--file` reads."""

from __future__ import annotations

import datetime
import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from parsearch.board.notation import has_address
from parsearch.board.protocol import Board
from parsearch.errors import InputError, SearchError
from parsearch.positions.game_options import split_settings
from parsearch.positions.loading import Game
from parsearch.positions.pgn import RESULT, TAG_START
from parsearch.positions.replay import as_input_error, is_left_out, moves_by_text
from parsearch.positions.saved_tags import saved_tags

_RESULTS = {1: "1-0", 0.5: "1/2-1/2", 0: "0-1", None: "*"}
_WIDTH = 79
_NEEDS_NO_QUOTES = re.compile(rf"(?!{RESULT}\Z)[A-Za-z0-9][\w+#=-]*", re.ASCII)
_FEN_COUNTER = re.compile(r'(?:/\S+ [wb] \S+ \S+ \d+ |:\s*[Ff]\s*)(\d{1,6})[\s."\]/]*$')  # PGN's or PDN's


class SavedGames:
    """Refuses at once what would otherwise fail after the games were played."""

    def __init__(self, path: Path, game: Game, settings: Iterable[str], position: str) -> None:
        self._path, self._game, self._settings, self._position = path, game, list(settings), position
        check_moves_have_text(game.board(position))
        try:
            if path.is_file():
                with open(path, "rb") as file:
                    head = file.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n").decode("latin-1")
                    if head and not TAG_START.match(head):
                        raise InputError(f"{path} holds something other than games; choose another --save")
            open(path, "ab").close()
        except OSError as error:
            raise InputError(f"cannot write {path} ({error.strerror}); choose another --save") from None

    def add(
        self, moves: Sequence[str], names: tuple[str, str], points: float | None, tags: Mapping[str, str]
    ) -> None:
        self.add_pgn(as_pgn(self._game, self._settings, self._position, moves, names, points, tags))

    def add_pgn(self, text: str) -> None:
        try:
            with open(self._path, "a", encoding="utf-8") as file:
                file.write(f"\n{text}" if file.seekable() and file.tell() else text)
        except OSError as error:
            raise SearchError(f"cannot write {self._path} ({error.strerror}); make room") from None


def check_moves_have_text(board: Board) -> None:
    if any(has_address(text) for text in moves_by_text(board)):
        raise InputError(f"the moves have no text to save; give {type(board).__name__} a format_move()")


def points_of(board: Board) -> float | None:
    """Player 0's, or None if the game is open."""
    outcome = board.outcome()
    return None if outcome is None else 0.5 if outcome == 0 else float((outcome > 0) == (board.turn == 0))


def as_pgn(
    game: Game,
    settings: Iterable[str],
    position: str,
    moves: Sequence[str],
    names: tuple[str, str],
    points: float | None,
    tags: Mapping[str, str],
) -> str:
    """`names` are those of players 0 and 1, and `points` are player 0's, or None if the game is open."""
    board, result = game.board(position), _RESULTS[points]
    own, date = dict(board.record_tags(names)), f"{datetime.date.today():%Y.%m.%d}"
    if position and not board.record_start({name.lower(): text for name, text in own.items()}):
        own["Position"] = position
    # PGN wants seven tags first, in this order. The game's begin with its players.
    tags = {"Event": "?", "Site": "?", "Date": date, "Round": "?", **tags}
    tags = {**dict([*tags.items()][:4]), **dict([*own.items()][:2]), "Result": result, **own, **tags}
    saved = saved_tags(game, split_settings(settings))
    head = "".join(f"[{name} {json.dumps(text)}]\n" for name, text in (tags | saved).items())
    start = _FEN_COUNTER.search(own.get("FEN", "")) or _FEN_COUNTER.search(position)
    with as_input_error():
        words = _movetext(board, moves, int(start[1]) if start else 1)
        return f"{head}\n{_wrapped([*words, result])}\n"


def _movetext(board: Board, moves: Sequence[str], number: int) -> Iterator[str]:
    last_turn = None
    for place, text in enumerate(moves, 1):
        known = moves_by_text(board)
        move = known[text] if text in known else board.parse_move(text)
        # Only the next word shows a reader that a move was left out.
        if not (is_left_out(board) and text and place < len(moves) and moves[place] != text):
            word = board.record_move(move) or text
            word = word if _NEEDS_NO_QUOTES.fullmatch(word) else json.dumps(word)
            if last_turn is None or (board.turn, last_turn) == (0, 1):
                word = f"{number}{'...' if board.turn else '.'} {word}"
                number += 1
            last_turn = board.turn
            yield word
        board.play(move)


def _wrapped(words: list[str]) -> str:
    """A line never ends within a word, nor after a move's number."""
    text = " ".join(word.replace(" ", "\0") for word in words)
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False).replace("\0", " ")
