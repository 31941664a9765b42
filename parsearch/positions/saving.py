"""Adds games to a file, as PGN that `--file` reads."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.errors import InputError, SearchError
from parsearch.positions.game_options import split_settings
from parsearch.positions.loading import Game, installed_games
from parsearch.positions.pgn import TAG_START, words_in
from parsearch.positions.record import SAVED_FORMAT, as_input_error, option_text

_RESULTS = {1: "1-0", 0.5: "1/2-1/2", 0: "0-1", None: "*"}
_WIDTH = 79


class SavedGames:
    """Refuses at once what would otherwise fail after the games were played."""

    def __init__(self, path: Path, game: Game, settings: Iterable[str], position: str) -> None:
        self._path, self._game, self._position = path, game, position
        self._settings = {f"Set_{name}": option_text(game, name) for name in split_settings(settings)}
        if game.identity in installed_games():
            self._settings = {"ParsearchGame": game.identity, **self._settings}
        board = game.board(position)
        if board.outcome() is None:
            texts = list(map(board.format_move, options_of(board)))
            if any(" at 0x" in text for text in texts):
                raise InputError(
                    f"the moves have no text to save; give {type(board).__name__} a format_move()"
                )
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
        """`names` are those of players 0 and 1, and `points` are player 0's, or None if the game is open."""
        board, result = self._game.board(self._position), _RESULTS[points]
        own, date = dict(board.record_tags(names)), f"{datetime.date.today():%Y.%m.%d}"
        if self._position and not board.record_start({name.lower(): text for name, text in own.items()}):
            own["Position"] = self._position
        # PGN wants seven tags first, in this order. The game's begin with its players.
        tags = {"Event": "?", "Site": "?", "Date": date, "Round": "?", **tags}
        tags = {**dict([*tags.items()][:4]), **dict([*own.items()][:2]), "Result": result, **own, **tags}
        tags = {**tags, **self._settings, "ParsearchFormat": str(SAVED_FORMAT)}
        head = "".join(f"[{name} {_quoted(text)}]\n" for name, text in tags.items())
        with as_input_error():
            text = f"{head}\n{_wrapped([*_movetext(board, moves), result])}\n\n"
        try:
            with open(self._path, "a", encoding="utf-8", errors="replace") as file:
                file.write(text if self._ends_its_line() else f"\n\n{text}")
        except OSError as error:
            raise SearchError(f"cannot write {self._path} ({error.strerror}); make room") from None

    def _ends_its_line(self) -> bool:
        if not self._path.is_file() or not self._path.stat().st_size:
            return True
        with open(self._path, "rb") as file:
            file.seek(-1, 2)
            return file.read() == b"\n"


def _movetext(board: Board, moves: Sequence[str]) -> Iterator[str]:
    number, last_turn = 0, None
    for text in moves:
        move = board.parse_move(text)
        if word := board.record_move(move):
            word = word if words_in(word) == [word] and word[0] != "%" else _quoted(word)
            if last_turn is None or (board.turn, last_turn) == (0, 1):
                number += 1
                word = f"{number}{'...' if board.turn else '.'} {word}"
            last_turn = board.turn
            yield word
        board.play(move)


def _wrapped(parts: list[str]) -> str:
    lines = parts[:1]
    for part in parts[1:]:
        if len(lines[-1]) + len(part) < _WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(part)
    return "\n".join(lines)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", " ".join(text.split())) + '"'
