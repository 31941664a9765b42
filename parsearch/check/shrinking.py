"""Runs a check so that whatever goes wrong becomes evidence, and finds shorter evidence of the same fault."""

from __future__ import annotations

import itertools
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from parsearch.check.single_position import check_notation, check_rules
from parsearch.check.subject import Flaw, Line, Position, Subject, name_of
from parsearch.errors import GameError

Check = Callable[..., object]
"""Takes one position, or two, and raises if something is wrong."""

_ENGINE_FOLDER = Path(__file__).parent.parent
_SHORT_LINES = 400


@dataclass(frozen=True)
class Evidence:
    kind: str
    message: str
    lines: tuple[Line, ...]
    check: Check
    place: str = ""
    """Where the game raised, if it did."""
    is_exact: bool = True
    """False if the game raised somewhere in the moves that the check went on to play."""

    @property
    def fault(self) -> tuple[str, str]:
        return self.kind, self.place

    @property
    def size(self) -> int:
        return sum(map(len, self.lines))

    def is_better_than(self, other: Evidence) -> bool:
        return (not self.is_exact, self.size) < (not other.is_exact, other.size)


def attempt(check: Check, *positions: Position) -> Evidence | None:
    lines = tuple(position.line for position in positions)
    try:
        check(*positions)
    except Flaw as flaw:
        return Evidence(flaw.kind, flaw.message, flaw.lines or lines, check)
    except Exception as error:
        is_exact = hasattr(error, "checked_line") or check in (check_rules, check_notation) or not lines
        lines = (error.checked_line,) if hasattr(error, "checked_line") else lines
        if isinstance(error, GameError):
            return Evidence("rules", str(error), lines, check, str(error), is_exact)
        place = _place_in_game(error)
        message = f"{place or 'using what the game returned'}: {type(error).__name__}: {error}"
        message += "" if is_exact else " (at or soon after these moves)"
        kind = "index" if isinstance(error, IndexError) else "exception"
        return Evidence(kind, message, lines, check, place, is_exact)
    return None


def _place_in_game(error: Exception) -> str:
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        is_engine = path.is_relative_to(_ENGINE_FOLDER) and not path.is_relative_to(_ENGINE_FOLDER / "games")
        if not is_engine and path.name not in ("functools.py", "contextlib.py", "copy.py"):
            return f"{frame.filename}, line {frame.lineno}, in {frame.name}()"
    return ""


def nearest_positions(subject: Subject, count: int) -> Iterator[Position]:
    """Positions by their distance from the start."""
    waiting = deque([subject.start()])
    yield waiting[0]
    while waiting:
        position = waiting.popleft()
        try:
            children = [position.after(move) for move in position.moves]
        except Exception:  # a check of that position reports it
            continue
        yield from children[:count]
        waiting += children
        count -= len(children)
        if count <= 0:
            return


def shrink(subject: Subject, evidence: Evidence, seconds: float) -> Evidence:
    """Try the shortest lines of all, then drop moves from the evidence for as long as the fault stays."""
    deadline = time.process_time() + seconds

    def shorter(*positions: Position) -> Evidence | None:
        found = attempt(evidence.check, *positions)
        return found if found and found.fault == evidence.fault and found.is_better_than(evidence) else None

    if len(evidence.lines) == 1:
        for position in nearest_positions(subject, _SHORT_LINES):
            if len(position.line) >= evidence.size or time.process_time() > deadline - seconds / 2:
                break
            evidence = shorter(position) or evidence

    candidates = _reductions(evidence.lines)
    while (lines := next(candidates, None)) is not None and time.process_time() < deadline:
        try:
            positions = [end for line in lines if (end := subject.start().follow(line))]
        except Exception:  # another fault
            continue
        if len(positions) == len(lines) and (found := shorter(*positions)):
            evidence, candidates = found, _reductions(found.lines)
    return evidence


def _reductions(lines: tuple[Line, ...]) -> Iterator[tuple[Line, ...]]:
    for index, line in enumerate(lines):
        for dropped in _choices_to_drop(len(line)):
            kept = tuple(move for place, move in enumerate(line) if place not in dropped)
            if len(lines) == 1:
                yield (kept,)
                yield (kept[:-1],)  # a check may add the last move itself
            else:
                yield kept, _without(lines[1 - index], [line[place] for place in dropped])
                yield kept, lines[1 - index]


def _choices_to_drop(length: int) -> Iterator[range | tuple[int, ...]]:
    """Runs of moves, long ones first; then any two, which keeps the turn."""
    run = 1 << length.bit_length()
    while run := run // 2:
        yield from (range(start, start + run) for start in range(0, length - run + 1, max(1, run // 2)))
    yield from itertools.combinations(range(length), 2)


def _without(line: Line, moves: list[object]) -> Line:
    rest = list(line)
    for move in moves:
        names = [name_of(each) for each in rest]
        if name_of(move) in names:
            del rest[names.index(name_of(move))]
    return tuple(rest)
