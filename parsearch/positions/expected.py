"""What a file says the answer should be, and whether an answer agrees."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from parsearch.board.protocol import Board
from parsearch.errors import InputError

SIGNS = {"win": 1, "draw": 0, "loss": -1}
_EXPECTED_WITHIN = 1e-5  # of an expected score's size, or of 1

Answer = Mapping[str, Any]
"""A result's fields as JSON has them."""


@dataclass(frozen=True, kw_only=True)
class Expected:
    score: float | None = None
    """The exact value for the mover; to `perft`, the count."""
    outcome: str | None = None
    best: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    mate: int | None = None
    """In the winner's moves; negative where the mover loses, and 0 for a draw."""
    move_scores: Mapping[str, float] = field(default_factory=dict)
    counts: Mapping[int, int] = field(default_factory=dict)
    """`perft` by depth."""

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value or value == 0}

    def for_opponent(self) -> Expected:
        return Expected(outcome=self.outcome and ("draw", "loss", "win")[SIGNS[self.outcome]])

    def in_notation_of(self, board: Board) -> Expected:
        """With every move as `board` writes it."""

        def rewrite(text: str) -> str:
            try:
                move = board.parse_move(text)
            except ValueError as error:
                raise InputError(f"an expected move is wrong: {error}") from None
            return board.format_move(move)

        if not (self.best or self.avoid or self.move_scores) or board.outcome() is not None:
            return dataclasses.replace(self, best=(), avoid=(), move_scores={})
        return dataclasses.replace(
            self,
            best=tuple(map(rewrite, self.best)),
            avoid=tuple(map(rewrite, self.avoid)),
            move_scores={rewrite(text): score for text, score in self.move_scores.items()},
        )


Checks = list[tuple[bool, str]]
"""For each thing that could be compared: whether it agrees, and what was expected."""


def check_search(expected: Expected, answer: Answer) -> Checks:
    """A heuristic score says nothing of the exact value, so only a proven outcome is held against that."""
    checks = []
    if expected.best:
        checks.append((answer["move"] in expected.best, " or ".join(expected.best)))
    if expected.avoid:
        checks.append((answer["move"] not in expected.avoid, "not " + " or ".join(expected.avoid)))
    if expected.mate == 0:
        checks.append((answer["outcome"] in (None, "draw"), "draw"))
    elif expected.mate is not None:
        outcome = "win" if expected.mate > 0 else "loss"
        plies = 2 * abs(expected.mate) - (expected.mate > 0)
        checks.append(
            ((answer["outcome"], answer["plies"]) == (outcome, plies), f"{outcome} in {plies} plies")
        )
    if answer["outcome"] is not None:
        if expected.outcome is not None:
            checks.append((answer["outcome"] == expected.outcome, expected.outcome))
        if expected.score is not None:
            checks.append((SIGNS[answer["outcome"]] == _sign(expected.score), f"{expected.score:+}"))
    return checks


def is_unsolved(answer: Answer) -> bool:
    return answer["bounds"] is not None and "within" not in answer


def check_solve(
    expected: Expected, answer: Answer, *, weak: bool, scored: bool, is_expected: bool = False
) -> Checks:
    """An expected score is rounded, in a file more than in a search."""
    slack = _EXPECTED_WITHIN * max(1, abs(expected.score or answer["score"])) * is_expected

    def unit(score: float) -> float:
        return score if scored and not weak else _sign(score)

    def agree(first: float, second: float) -> bool:
        return unit(first) == unit(second) or abs(first - second) < slack

    if is_unsolved(answer):  # out of time: it can be shown wrong, but not right
        lowest, highest = answer["bounds"]
        if expected.score is None:
            return []
        is_below = lowest is not None and unit(expected.score) < unit(lowest) - slack
        is_above = highest is not None and unit(expected.score) > unit(highest) + slack
        return [(False, f"{expected.score:+}")] if is_below or is_above else []
    if weak:  # any win will do, so it need not find the best or the quickest
        mate = expected.mate
        outcome = expected.outcome if mate is None else ("draw", "win", "loss")[_sign(mate)]
        expected = dataclasses.replace(expected, best=(), avoid=(), mate=None, outcome=outcome)
    checks = check_search(expected, answer)
    if expected.score is not None:
        checks.append((agree(answer["score"], expected.score), f"{expected.score:+}"))
    for line in answer["lines"]:
        if (score := expected.move_scores.get(line["move"])) is not None:
            checks.append((agree(line["score"], score), f"{score:+} for {line['move']}"))
    return checks


def check_perft(expected: Expected, answer: Answer) -> Checks:
    counts = expected.counts if expected.score is None else {answer["depth"]: expected.score}
    return [
        (answer["counts"][str(depth)] == count, f"{count:,} at depth {depth}")
        for depth, count in counts.items()
        if str(depth) in answer["counts"]
    ]


def _sign(score: float) -> int:
    return (score > 0) - (score < 0)
