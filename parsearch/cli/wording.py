"""Answers as people read them."""

from __future__ import annotations

import sys

from parsearch.board.protocol import Board
from parsearch.engine.unfinished import USUAL_ERROR
from parsearch.positions.expected import Answer, is_unsolved


def describe(answer: Answer, board: Board, *, scored: bool) -> str:
    """The whole answer for one position."""
    rows = []
    is_open = is_unsolved(answer)
    if _is_over(answer):
        rows.append(("result", f"the game is over: {verdict(answer, scored=scored)} for the side to move"))
    else:
        move = answer["move"] and answer["move"] + (" (the best so far)" if is_open else "")
        rows.append(("move", "none, since chance moves next" if move is None else move))
        rows.append(("score", verdict(answer, scored=scored)))
    if len(answer["lines"]) > 1 or (is_open and answer["lines"] and answer["lines"][0]["outcome"]):
        verdicts = [verdict(line, scored=scored) for line in answer["lines"]]
        width = max(map(len, verdicts))
        for place, (line, text) in enumerate(zip(answer["lines"], verdicts, strict=True)):
            rows.append(("" if place else "lines", f"{text:{width}}  {' '.join(line['pv'])}"))
    elif len(answer["pv"]) > 1:
        rows.append(("line", " ".join(answer["pv"])))
    if not _is_over(answer):
        depth = f"depth {answer['depth']}, " if answer["depth"] or not is_open else ""
        how = (
            f"{counted(answer['workers'], 'worker')}, {'compiled' if answer['compiled'] else 'plain Python'}"
        )
        depth = f"selective {depth}" if answer["selective"] else depth
        rows.append(("work", f"{depth}{effort(answer['nodes'], answer['seconds'])}, {how}"))
        if not answer["table"]:
            rows.append(("table", table_advice(answer, board)))
    if progress := answer.get("progress"):
        rows += _labelled("step", standing(answer))
        if progress["settled"] and not any(line["outcome"] for line in answer["lines"]):
            rows.append(("not", " ".join(progress["settled"])))
        rows += _labelled("try", progress["advice"])
    return "\n".join(f"{label:7}{text}" for label, text in rows)


def standing(answer: Answer) -> list[str]:
    """Of a solve, within its step."""
    progress = answer.get("progress")
    if not progress or progress["question"] is None:
        return []
    settled, left = len(progress["settled"]), progress["seconds_left"]
    return [
        f"testing {progress['question']}",
        f"{settled} of {counted(settled + progress['open'], 'move')} settled",
        *["the table is full"] * progress["table_full"],
        f"about {duration(left)} more ({duration(left / USUAL_ERROR)} to {duration(left * USUAL_ERROR)})",
    ]


def brief(answer: Answer, *, scored: bool) -> str:
    """The answer on one line."""
    played = f"; played {_played(answer, scored=scored)}" if answer.get("played") else ""
    if _is_over(answer):
        return f"game over, {verdict(answer, scored=scored)}{played}"
    is_split = len(answer["lines"]) > 1 and not is_unsolved(answer)
    lines = answer["lines"] if is_split else [answer]
    text = "; ".join(f"{_choice(line)}, {verdict(line, scored=scored)}" for line in lines)
    text += f", depth {answer['depth']}" if answer["outcome"] is None and answer.get("depth") else ""
    return text + played


def _played(answer: Answer, *, scored: bool) -> str:
    move, line, lost = answer["played"], answer["played_line"], answer["lost"]
    if line is None:
        return f"{move}, which is not judged"
    if all(line[name] == answer[name] for name in ("outcome", "score", "plies")):
        return f"{move}, {'the best' if move == answer['move'] else 'as good'}"
    text = f"{move}, {verdict(line, scored=scored)}"
    if lost and (scored or None in (line["outcome"], answer["outcome"])):
        return f"{text}, which loses {_signed(lost).lstrip('+')}"
    if line["outcome"] == answer["outcome"]:
        return f"{text}, which only changes the distance"
    return f"{text}, which loses the {'win' if answer['outcome'] == 'win' else 'game'}"


def verdict(line: Answer, *, scored: bool) -> str:
    """`scored` is whether a proven score is a margin, and so worth showing."""
    if "bounds" in line and is_unsolved(line):
        return f"unsolved, {_between(*line['bounds'], scored=scored)}"
    if line["outcome"] is None:
        return _signed(line["score"]) + (f" (within {line['within']:.0e})" if "within" in line else "")
    outcome = line["outcome"] + (f" in {counted(line['plies'], 'ply', 'plies')}" if line["plies"] else "")
    return f"{_signed(line['score'])} ({outcome})" if scored else outcome


def table_advice(answer: Answer, board: Board) -> str:
    *others, last = answer["table_missing"] or [""]
    if not last:
        return "off"
    methods = f"{', '.join(others)}{' and ' if others else ''}{last}"
    cure = getattr(board, "table_cure", f"give {type(board).__name__} {methods}")  # an adapter has its own
    return f"off; for a faster search, {cure}"


def compiling(board: Board) -> str:
    """The progress to show before a search has started."""
    is_compiling = "parsearch.backends.native.build" in sys.modules  # which only a compile imports
    return f"compiling {type(board).__name__}; later runs start at once" if is_compiling else ""


def effort(nodes: int, seconds: float) -> str:
    speed = f" ({rounded(nodes / seconds)} nodes/s)" if seconds >= 0.005 else ""
    return f"{counted(nodes, 'node')} in {seconds:.2f} s{speed}"


def duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 else f"{max(seconds, 0.1):.1f} s"


def rounded(count: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= size:
            return f"{count / size:.1f}{letter}"
    return f"{count:.0f}"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def shortened(text: str, width: int = 80) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 3] + "..."


def _labelled(label: str, texts: list[str]) -> list[tuple[str, str]]:
    return [("" if place else label, text) for place, text in enumerate(texts)]


def _is_over(answer: Answer) -> bool:
    return answer["move"] is None and not answer["lines"]


def _choice(line: Answer) -> str:
    return "chance moves next" if line["move"] is None else f"move {line['move']}"


def _between(lowest: float | None, highest: float | None, *, scored: bool) -> str:
    def name(score: float) -> str:
        return _signed(score) if scored else ("a draw", "a win", "a loss")[(score > 0) - (score < 0)]

    if not scored and lowest == highest and lowest:
        return f"proven to be {name(lowest)}; the distance is not yet known"
    if not scored:
        lowest = None if lowest is None or lowest < 0 else lowest
        highest = None if highest is None or highest > 0 else highest
    if lowest is not None and highest is not None:
        return f"proven to be from {name(lowest)} to {name(highest)}"
    if lowest is not None:
        return f"proven to be at least {name(lowest)}"
    return "nothing proven" if highest is None else f"proven to be at most {name(highest)}"


def _signed(score: float) -> str:
    return "0" if score == 0 else f"{score:+}" if isinstance(score, int) else f"{float(score):+.6g}"
