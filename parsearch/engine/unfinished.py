"""What a solve can tell before it has finished."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from parsearch.board.compiled import compiled_fields
from parsearch.engine.result import Line, SolveProgress
from parsearch.engine.root import Root
from parsearch.search.query import Report
from parsearch.search.traits import Traits

USUAL_ERROR = 10
"""The factor within which some nine in ten estimates of the time left were right; see docs/performance.md."""


def best_so_far(root: Root, line: Line, report: Report) -> Line:
    """`line` is that of the best move."""
    if report.bounds is None:
        return line
    lowest, highest = report.bounds
    if report.is_winning:
        return dataclasses.replace(line, outcome="win", score=1 if root.request.weak else lowest)
    if highest < 0 and not root.has_chance:
        return dataclasses.replace(line, outcome="loss", score=-1 if root.request.weak else highest)
    if line.outcome in ("loss", "draw"):  # a move that is not yet solved may be better
        return dataclasses.replace(line, outcome=None, score=0, plies=None)
    return line


def progress_of(root: Root, best: Line, report: Report | None, has_book: bool) -> SolveProgress:
    standing = report and report.standing
    is_full = standing is not None and standing.is_table_full
    progress = SolveProgress(table_full=is_full, advice=tuple(_advice(root, best, is_full, has_book)))
    if report is None or standing is None:
        return progress
    moves = [root.moves[place] for place in standing.moves]
    settled, count = standing.settled, len(moves)
    if root.request.all_moves:
        settled, count = tuple(found.move for found in report.lines), len(root.moves)
    return dataclasses.replace(
        progress,
        question=standing.question.format("it" if len(moves) > 1 else root.board.format_move(moves[0])),
        settled=tuple(root.moves[place] for place in settled),
        open=count - len(settled),
        seconds_left=standing.seconds_left,
    )


def _advice(root: Root, best: Line, is_table_full: bool, has_book: bool) -> Iterator[str]:
    """The most telling first."""
    request, traits = root.request, Traits.of(root.game)
    if not root.compiled and compiled_fields(root.game) is None and not hasattr(root.game, "compiled_twins"):
        yield "compile the game; `parsearch check` tells whether @parsearch.compiled would take it"
    if root.why_no_tablebase:
        yield root.why_no_tablebase
    if is_table_full:
        yield "the table is full, so give it more memory (table_mb)"
    if request.all_moves:
        yield "ask for the best move alone"
    if not (request.weak or root.has_chance) and (traits.scored or best.outcome):
        yield "ask only for win, draw or loss (weak)"
    if not traits.has_symmetries:
        yield "if the board has mirror images, declare them; `parsearch check` prints the line"
    if not (has_book or traits.repeats):
        yield "keep a book, so that the next run goes on from where this one stopped"
    yield "allow more time" + ", since the book has kept this work" * (has_book and not traits.repeats)
