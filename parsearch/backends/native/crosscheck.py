"""Runs a compiled game beside its plain self: to explain a fault, and to find where the two differ."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Sequence
from typing import Any, NoReturn

from parsearch.backends.native.entry_points import EntryPoints
from parsearch.backends.native.kernel import Fault, NativeKernel, OutOfStack
from parsearch.backends.native.program import MAX_MOVES, STACK_MOVES, Program, Widths
from parsearch.backends.plain.hooks import checked_score, no_moves
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import untracked, without_history
from parsearch.compiler.layout import Layout
from parsearch.errors import GameError
from parsearch.search.constants import LEGAL, NEEDED_TO_SOLVE, NOISY
from parsearch.search.kernel import lone_context
from parsearch.search.score import LARGEST_FLOAT, SMALLEST_FLOAT, FloatScale, Scale

_QUESTIONS = ("outcome", "evaluate", "is_forcing", "score_bounds", "score_bounds")  # as `observe` has them
_GENERATORS = {"legal_moves": LEGAL, "noisy_moves": NOISY, "solving_moves": NEEDED_TO_SOLVE}
_TRIAL_PLIES = 300
_NARROW, _WIDE = Scale(scored=True), FloatScale(scored=True)
_WHY = "Compiled ints wrap at 64 bits; see docs/compiled.md"


class Comparison:
    def __init__(self, program: Program, layout: Layout) -> None:
        self._kernel, self._layout = NativeKernel(program, lone_context()), layout

    def difference(self, board: Board, move: int | None) -> str | None:
        """How the compiled game departs from the plain one in `board`, or in playing `move` there."""
        try:
            return self._difference(without_history(board), move)
        except OutOfStack:  # a search has far more than this thread may have
            return None
        except Fault:
            return self._overflow(board, move) or "the compiled game fails where the plain one does not"

    def _overflow(self, board: Board, move: int | None) -> str | None:
        """Which field `move` gives a value that does not fit, if any."""
        board = without_history(board)
        if move is not None:
            untracked(type(board), "play")(board, move)
        try:
            self._layout.pack(board)
        except GameError as error:
            return str(error)
        return None

    def _difference(self, board: Board, move: int | None) -> str | None:
        kernel, game = self._kernel, type(board)
        kernel.board_bytes(0)[:] = self._layout.pack(board)
        answers = _plain_answers(board, kernel.scale)
        for question, expected in enumerate(answers):
            if expected is not None and kernel.call(EntryPoints.observe, question) != expected:
                return f"{_QUESTIONS[question]}() differs between the compiled and the plain game"
        if len(answers) == 1:
            return None
        for name, kind in _GENERATORS.items():
            if defines(game, name) and kernel.list_moves(kind) != list(getattr(board, name)()):
                return f"{name}() differs between the compiled and the plain game"
        if move is None:
            return None
        kernel.call(EntryPoints.play_at_root, move)
        untracked(game, "play")(board, move)
        fields = self._layout.differing_fields(bytes(kernel.board_bytes(0)), self._layout.pack(board))
        return (
            f"play() leaves another {fields[0]} in the compiled game than in the plain one"
            if fields
            else None
        )


def _plain_answers(board: Board, scale: Scale) -> list[int | None]:
    """None for a score that is left to a wider program."""
    outcome, score = board.outcome(), _score_of(board)
    if outcome is not None:
        return [scale.of_result(outcome) if scale.holds(score) else None]
    value = scale.of_score(score) if scale.holds(score) else None
    answers = [scale.INFINITY, value, int(bool(board.is_forcing()))]
    if defines(type(board), "score_bounds"):
        answers += scale.of_bounds(*board.score_bounds(0))
    return answers


def refuse_if_different(program: Program, layout: Layout, start: Board) -> None:
    """Play a few random games both ways. One that wraps or shifts differently would be wrong in silence."""
    comparison, chance = Comparison(program, layout), random.Random(0)
    board, played = without_history(start), list[int]()
    for _ in range(_TRIAL_PLIES):
        try:
            move = chance.choice(list(board.legal_moves())) if board.outcome() is None else None
            _exercise(board, layout, with_children=False)
            difference = comparison.difference(board, move)
            if difference is None and move is not None:
                untracked(type(board), "play")(board, move)
        except Exception:  # the game's own mistake, which only matters if a search gets there
            difference = move = None
        if difference is not None:
            raise GameError(f"{type(board).__name__}: {difference}, {_after(played)}. {_WHY}")
        board, played = (without_history(start), []) if move is None else (board, [*played, move])


def widths_shown(start: Board) -> Widths:
    """What a few random games are seen to need, which may save compiling twice."""
    chance, board = random.Random(0), without_history(start)
    for _ in range(_TRIAL_PLIES):
        with contextlib.suppress(Exception):  # as above
            if not _NARROW.holds(_score_of(board)):
                return Widths(scores=True)
            if board.outcome() is None:
                untracked(type(board), "play")(board, chance.choice(list(board.legal_moves())))
                continue
        board = without_history(start)
    return Widths()


def wider_for(fault: Fault, start: Board, layout: Layout, widths: Widths) -> Widths | None:
    """The widths that cure a fault of a program with `widths`; None if it is for `raise_as_plain`."""
    try:
        score = _score_of(_replay(start, layout, fault.args))
    except Exception:
        return None
    return None if widths.scores or _NARROW.holds(score) else widths._replace(scores=True)


def raise_as_plain(start: Board, layout: Layout, moves: Sequence[int]) -> NoReturn:
    """Replay the line on which compiled code failed, so that the caller gets the real error."""
    try:
        board = _replay(start, layout, moves)
    except Exception as error:
        error.add_note(f"The search met this {_after(moves)}.")
        raise
    raise GameError(
        f"{type(board).__name__} fails when compiled but not as plain Python, {_after(moves)}; look for a "
        f"value that passes through a field too narrow for it, "
        f"or a line with over {STACK_MOVES:,} moves on offer"
    )


def _replay(start: Board, layout: Layout, moves: Sequence[int]) -> Board:
    board = without_history(start)
    for move in moves:
        untracked(type(board), "play")(board, move)
    _exercise(board, layout, with_children=True)
    return board


def _after(moves: Sequence[int]) -> str:
    return f"after the moves {' '.join(map(str, moves[:60]))}" if moves else "in the position given"


def _exercise(board: Board, layout: Layout, with_children: bool) -> None:
    """Call what the search calls in one position, and hold the answers to a compiled game's limits."""
    game = type(board)
    layout.pack(board)
    if board.turn not in (0, 1):
        raise GameError(f"{game.__name__}.play() set turn to {board.turn!r}; it must be 0 or 1")
    check_score(board)
    if board.outcome() is not None:
        return
    for name in _GENERATORS:
        check_moves(game, name, list(getattr(board, name)()))
    if with_children:
        board.is_forcing(), board.worth_storing(), board.reversible_plies(), hash(board)
        for bound in (*board.score_bounds(0), *board.score_bounds(-1)):
            checked_score(game, "score_bounds", bound)
        for symmetry in board.symmetries():
            board.clone().transform(symmetry)
        for move in board.legal_moves():
            checked_score(game, "move_value", board.move_value(move))
            for symmetry in board.symmetries():
                board.transform_move(move, symmetry)


def check_moves(game: type, method: str, moves: Sequence[Any]) -> None:
    if not moves and method != "noisy_moves":
        raise no_moves(game, method)
    if len(moves) > MAX_MOVES:
        raise GameError(
            f"{game.__name__}.{method}() gave {len(moves):,} moves, and a compiled game may have "
            f"{MAX_MOVES:,} in a position; split a move into steps that keep the turn, or drop @compiled"
        )
    for move in moves:
        if not hasattr(move, "__index__") or not -(1 << 63) <= move < 1 << 63:
            raise GameError(
                f"{game.__name__}.{method}() gave {move!r:.40}, and a compiled game's moves are ints "
                "below 2**63; pack the move's parts into one"
            )


def check_score(board: Board) -> None:
    """Refuse a score that even the widest program would have to round."""
    if not _WIDE.holds(score := _score_of(board)):
        method = "evaluate" if board.outcome() is None else "outcome"
        raise GameError(
            f"{type(board).__name__}.{method}() returned {score}, and a compiled game's scores are ints "
            f"within 2**53, or floats of a size from {SMALLEST_FLOAT:.2g} to {LARGEST_FLOAT:.2g}, 0 or "
            "infinite; scale or round them, or drop @compiled"
        )


def _score_of(board: Board) -> float:
    """The score that a search takes from this position; 0 for a result of which only the sign counts."""
    game, outcome = type(board), board.outcome()
    if outcome is None:
        return checked_score(game, "evaluate", board.evaluate())
    result = checked_score(game, "outcome", outcome)
    return result if game.scored else 0
