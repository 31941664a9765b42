"""The signs that lines without tags belong to one game."""

from __future__ import annotations

import dataclasses
import itertools
import re

from parsearch.errors import InputError
from parsearch.positions.loading import Game
from parsearch.positions.pgn import FIRST_MOVE, MOVE_NUMBER, TAG_START, record_in
from parsearch.positions.record import Record
from parsearch.positions.replay import Replay, replay
from parsearch.positions.text_lines import Lines

_MOST_PLIES_OF_A_TURN = 20
_FEN_TAG = re.compile(r".\s*fen", re.IGNORECASE)


def shows_records(game: Game, name: str, lines: Lines) -> bool:
    return (
        name.lower().endswith((".pgn", ".pdn"))
        or any(TAG_START.match(line) and not _FEN_TAG.match(line) for line in lines.opening)
        or any(goes_on(game, *pair) for pair in itertools.pairwise(lines.opening))
    )


def goes_on(game: Game, line: str, following: str) -> bool:
    """Whether numbered moves go on from one line to the next, unlike the items of a numbered list."""
    numbers, found = MOVE_NUMBER.findall(line), MOVE_NUMBER.search(following)
    if not (FIRST_MOVE.match(line) and numbers and found) or int(found[1]) - int(numbers[-1]) not in (0, 1):
        return False
    record, words = record_in(line), record_in(following).words
    if FIRST_MOVE.match(following):
        return is_reply(game, record, following)
    return bool(_attempt(game, record, record.words + words) or not _attempt(game, record, words))


def is_reply(game: Game, record: Record, text: str) -> bool:
    """Whether `1.` numbers the second player's first move. Without tags, it must not open a game too."""
    words = record_in(text).words
    played = 0 < len(record.words) <= _MOST_PLIES_OF_A_TURN and _attempt(game, record, record.words)
    if not played or any(ply.before.turn == played.board.turn for ply in played.plies):
        return False
    is_playable = _attempt(game, record, record.words + words) is not None
    return is_playable and bool(record.tags or not _attempt(game, record, words))


def _attempt(game: Game, record: Record, words: list[str]) -> Replay | None:
    try:
        return replay(game, dataclasses.replace(record, words=words))
    except InputError:
        return None
