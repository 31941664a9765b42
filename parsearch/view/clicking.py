"""Where each move is clicked: on the cells in which it changes the picture."""

from __future__ import annotations

import contextlib
import functools
import math
import re
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from parsearch.board.picture import Cell, Picture, Shape
from parsearch.board.protocol import Board
from parsearch.engine.root import snapshot
from parsearch.view.naming import name_of

_DRAWING_SECONDS = 2.0  # for all moves; any that are left have no cells
_CROWD = 8  # moves


class Comparison:
    """Of one picture with those that follow it."""

    def __init__(self, before: Picture) -> None:
        self._places = {shape: place for place, shape in enumerate(before.shapes)}
        self._cell_at = functools.cache(before.cell_at)
        self._looks = Counter(map(_look, before.shapes))
        names = sorted({cell.name for cell in before.cells} - {""}, key=len, reverse=True)
        self._names = re.compile("|".join(map(re.escape, names)) or "$^")

    def change(self, after: Picture, text: str) -> dict[str, Any]:
        """The last of the `cells` is the one that the move is most likely to be thought of by."""
        added = [shape for shape in after.shapes if shape not in self._places]
        removed = self._places.keys() - set(after.shapes)
        emptiness: dict[Cell | None, float] = {self._cell_at(*shape.centre): math.inf for shape in added}
        for shape in removed:
            cell = self._cell_at(*shape.centre)
            emptiness[cell] = min(emptiness.get(cell, math.inf), self._looks[_look(shape)])
        cells = sorted(filter(None, emptiness), key=lambda cell: (emptiness[cell], cell))
        named = [cell for name in self._names.findall(text) for cell in cells if name and cell.name == name]
        return {
            "cells": list(dict.fromkeys(named)) or cells,
            "isNamed": bool(named),
            "carries": not set(map(_look, added)).isdisjoint(map(_look, removed)),
            "removed": [self._places[shape] for shape in removed],
            "added": [shape.element() for shape in added],
        }


def offers(
    board: Board, moves: list[Any], picture: Picture | None, sketch: Callable[[Board], Picture]
) -> list[dict[str, Any]]:
    """Each legal move or event, with its cells, and with the shapes by which the page draws it at once."""
    comparison, deadline = picture and Comparison(picture), time.perf_counter() + _DRAWING_SECONDS
    found: list[dict[str, Any]] = []
    for move in moves:
        offer: dict[str, Any] = {"text": name_of(board, move), "cells": [], "removed": [], "added": []}
        if comparison and time.perf_counter() < deadline:
            with contextlib.suppress(Exception, SystemExit):  # a fault shows when the move is played
                child = snapshot(board)
                child.play(move)
                offer |= comparison.change(sketch(child), offer["text"])
        found.append(offer)

    # A score or a line about the turn changes with most moves, and tells none of them apart.
    shares = Counter(cell for offer in found for cell in offer["cells"])
    too_many = max(2, min(len(found), max(_CROWD, len(found) // 2) + 1))
    for offer in found:
        if not offer.pop("isNamed", False):
            telling = [cell for cell in offer["cells"] if shares[cell] < too_many]
            offer["cells"] = sorted(telling, key=lambda cell: -shares[cell])
    return found


def _look(shape: Shape) -> object:
    return shape.tag, shape.paint, shape.text
