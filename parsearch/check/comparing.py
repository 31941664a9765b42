"""Tells two boards apart by how they behave, so that a cache is no difference."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from parsearch.board.chance import chances_of
from parsearch.board.compiled import is_supplied
from parsearch.board.notation import without_addresses
from parsearch.board.protocol import Board, counts_margins, defines
from parsearch.board.repetition import HISTORY
from parsearch.check.subject import Subject, by_name, name_of, outcome_of, play
from parsearch.identity.random_calls import Call, moves_of
from parsearch.reflection.form import Form
from parsearch.reflection.value_kinds import state_of

PLAYOUT_PLIES = 40


def fields_of(board: Board) -> dict[str, object]:
    """A snapshot that owes nothing to the game's own methods."""
    return {
        name: value if type(value) is int else without_addresses(Form(board).of(value))
        for name, value in state_of(board).items()
        if name != HISTORY
    }


def changed_fields(first: Board, second: Board) -> list[str]:
    ours, theirs = fields_of(first), fields_of(second)
    return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]


def listing(names: Sequence[str]) -> str:
    return f" (the fields differ in {', '.join(names[:5])})" if names else ""


def answers_of(board: Board) -> dict[str, Any]:
    """All that a search's result takes from one position."""
    outcome = outcome_of(board)
    if outcome is not None:
        result = outcome if counts_margins(type(board)) else int(outcome > 0) - int(outcome < 0)
        return {"turn": board.turn, "outcome()": result}
    chances = chances_of(board)
    total = sum(weight for _, weight in chances)
    shares = Counter((name_of(event), round(weight / total, 9)) for event, weight in chances)
    answers: dict[str, Any] = {"turn": board.turn, "outcome()": None, "chances()": shares}
    if not chances:
        answers |= {f"{hook}()": by_name(Call(hook)(board)).keys() for hook in ("legal_moves", "noisy_moves")}
        answers["is_forcing()"] = bool(board.is_forcing())
    return answers | {"evaluate()": board.evaluate()}


def first_difference(ours: dict[str, Any], theirs: dict[str, Any], ignored: Sequence[str] = ()) -> str | None:
    for question, answer in ours.items():
        other: Any = theirs.get(question)
        are_floats = isinstance(answer, float) and isinstance(other, float)
        if (
            question in ignored
            or answer == other
            or (are_floats and math.isclose(answer, other, abs_tol=1e-9))
        ):
            continue
        return question if question.endswith("s()") else f"{question} ({answer} and {other})"
    return None


def behaviour_difference(
    first: Board, second: Board, subject: Subject, ignored: Sequence[str] = (), *, is_long: bool = False
) -> str | None:
    """What tells two boards apart, now or as the same random moves are played on both. It uses them up."""
    for ply in range(PLAYOUT_PLIES):
        changed = tuple(changed_fields(first, second))
        if not changed or _has_run_out(first) != _has_run_out(second):
            return None
        if difference := first_difference(answers_of(first), answers_of(second), ignored):
            return difference + (f", {ply} move{'s' * (ply > 1)} later" if ply else "")
        if not (moves := moves_of(first)) or (ply == 1 and not (is_long or _may_go_on(subject, changed))):
            return None
        play(first, move := subject.rng.choice(moves))
        play(second, move)
    return None


def _may_go_on(subject: Subject, changed: tuple[str, ...]) -> bool:
    """Long playouts grow rare, or a game whose boards always differ in a cache would get nothing else."""
    subject.playouts[changed] += 1
    return subject.thorough or subject.rng.random() < max(0.05, 2 / subject.playouts[changed])


def _has_run_out(board: Board) -> bool:
    """Whether the repetition rule's count of plies, which is no part of a position, decides the outcome."""
    limit = board.repetition and board.repetition.ply_limit
    return bool(limit and board.reversible_plies() >= limit)


def identity_difference(first: Board, second: Board) -> str | None:
    """What the table or a repetition rule would tell two boards apart by."""
    if defines(type(first), "__eq__") and first != second:
        return "=="
    if defines(type(first), "__hash__") and first.__hash__() != second.__hash__():
        return "the hash"
    if first.repetition and first.reversible_plies() != second.reversible_plies():
        return "reversible_plies()"
    return None


def any_difference(first: Board, second: Board, subject: Subject, *, is_long: bool = False) -> str | None:
    """How two boards that should be the same are not. It uses them up.

    An equality that takes in a cache shows nothing, and the one that `@compiled` supplies takes in any. But a
    repetition rule goes by it all the same.
    """
    if not (changed := changed_fields(first, second)):
        return None
    is_supplied_whole = is_supplied(first.__eq__) and is_supplied(first.__hash__)
    does_identity_count = first.repetition or not (subject.compared_cache or is_supplied_whole)
    difference = identity_difference(first, second) if does_identity_count else None
    difference = difference or behaviour_difference(first, second, subject, is_long=is_long)
    return difference and f"it shows in {difference}{listing(changed)}"
