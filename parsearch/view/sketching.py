"""A picture of any board: its own, or else one that is made from its text or from its fields."""

from __future__ import annotations

import contextlib
import random
import time
from collections import Counter

from parsearch.board.chance import is_chance_next, options_of, random_option
from parsearch.board.picture import Picture, Shape, is_colour
from parsearch.board.protocol import Board, own_picture
from parsearch.engine.root import snapshot
from parsearch.view.from_fields import FieldPictures
from parsearch.view.from_text import PLAYER_COLOURS, TextPicture, pitch_for, rows_of

_PLIES_TRIED, _MOVES_TRIED = 4, 100
_EXPLORING_SECONDS = 0.3


class Sketcher:
    """Keeps to the spacing and the colours that it has chosen for the game's start."""

    def __init__(self, start: Board) -> None:
        self._pitch, self._colours, self._from_fields = 0.5, dict[str, str](), FieldPictures()
        with contextlib.suppress(Exception, SystemExit):  # a fault shows when the game gets there
            if own_picture(start) is None:
                self._pitch = pitch_for(rows_of(start))
                self._colours = {mark: colour for mark, colour in start.colours.items() if is_colour(colour)}
                self._colours = self._colours or self._colours_of_stones(snapshot(start))
                self._find_points(start)

    def __call__(self, board: Board) -> Picture:
        if picture := own_picture(board):
            return picture
        if rows := rows_of(board):
            return TextPicture(rows, self._pitch, self._colours)
        return self._from_fields(board, self._colours)

    def _find_points(self, start: Board) -> None:
        """A set shows only the points that are taken, so random games must show the others."""
        board, rng, deadline = snapshot(start), random.Random(0), time.perf_counter() + _EXPLORING_SECONDS
        self(board)
        while self._from_fields.points and start.outcome() is None and time.perf_counter() < deadline:
            board = board if board.outcome() is None else snapshot(start)
            board.play(random_option(board, rng))
            self(board)

    def _colours_of_stones(self, board: Board) -> dict[str, str]:
        """Where each player's moves put down one mark of their own, those get the players' colours."""
        marks = set[str](), set[str]()
        for _ in range(_PLIES_TRIED):
            if board.outcome() is not None:
                break
            moves, before, written = (
                options_of(board)[:_MOVES_TRIED],
                set(self(board).shapes),
                Counter[Shape](),
            )
            for move in moves:
                child = snapshot(board)
                child.play(move)
                written.update(set(self(child).shapes) - before)
            if not is_chance_next(board):  # what most moves write is a score, or about the turn
                rare = (shape.text for shape, count in written.items() if 2 * count <= len(moves))
                marks[board.turn].update(filter(None, rare))
            board.play(moves[0])
        own = marks[0] - marks[1], marks[1] - marks[0]
        return dict(zip(map(min, own), PLAYER_COLOURS, strict=True)) if list(map(len, own)) == [1, 1] else {}
