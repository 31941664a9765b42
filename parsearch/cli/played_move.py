"""`--every-move`: what the move that was played lost against the best."""

from __future__ import annotations

from parsearch.board.chance import has_chance
from parsearch.engine.request import Request
from parsearch.positions.entries import Entry
from parsearch.positions.expected import Answer, is_unsolved


def judged(answer: Answer, entry: Entry, request: Request) -> Answer:
    """The played move's line gets a field of its own, so that `lines` has just what was asked for."""
    lines, is_known = answer["lines"], not is_unsolved(answer) and (request.solve or answer["depth"] > 0)
    line = next((each for each in lines if is_known and each["move"] == entry.played), None)
    lost = None
    if line is not None and (has_chance(type(entry.board)) or _share_a_unit(answer, line)):
        lost = 0 if answer["score"] == line["score"] else answer["score"] - line["score"]
    asked = lines if request.all_moves else lines[: request.multipv]
    return {**answer, "lines": asked, "played": entry.played, "played_line": line, "lost": lost}


def _share_a_unit(*lines: Answer) -> bool:
    """A result is not in the unit of a heuristic score, but a draw is 0 in both."""
    return len({line["outcome"] is None for line in lines if line["outcome"] != "draw"}) < 2
