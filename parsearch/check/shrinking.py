"""Runs a check so that whatever goes wrong becomes evidence, and finds shorter evidence of the same fault."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections import deque
from collections.abc import Iterator

from parsearch.check.comparing import fields_of
from parsearch.check.single_position import check_notation, check_rules
from parsearch.check.subject import Check, Flaw, Line, Position, Subject, crashes_at, name_of

_SHORT_LINES = 400


def attempt(check: Check, *positions: Position) -> Flaw | None:
    lines = tuple(position.line for position in positions)
    try:
        with crashes_at(is_vague=bool(lines) and check not in (check_rules, check_notation)):
            check(*positions)
    except Flaw as flaw:
        flaw.check, flaw.lines = check, flaw.lines or lines
        return flaw
    return None


def nearest_positions(subject: Subject) -> Iterator[Position]:
    """Positions by their distance from the start. One that was met before is not played on from."""
    waiting, met = deque([subject.start()]), set[object]()
    yield waiting[0]
    while waiting:
        position = waiting.popleft()
        with contextlib.suppress(Exception):  # a check of that position reports it
            if (fields := tuple(fields_of(position.board).items())) not in met:
                met.add(fields)
                for move in position.moves:
                    waiting.append(position.after(move))
                    yield waiting[-1]


def shrink(subject: Subject, evidence: Flaw, seconds: float) -> Flaw:
    """Try the shortest lines of all, then drop moves from the evidence for as long as the fault stays."""
    deadline = time.process_time() + seconds

    def shorter(*positions: Position) -> Flaw | None:
        found = attempt(evidence.check, *positions)
        return found if found and found.fault == evidence.fault and found.is_better_than(evidence) else None

    if len(evidence.lines) == 1:
        for position in itertools.islice(nearest_positions(subject), _SHORT_LINES):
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
