"""Runs a compiled game beside its plain self: to explain a fault, and to find where the two differ."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any, NoReturn

from parsearch.backends.native.entry_points import EntryPoints
from parsearch.backends.native.kernel import Fault, NativeKernel
from parsearch.backends.native.program import MAX_MOVES, STACK_MOVES, Program
from parsearch.backends.plain.hooks import checked_score, no_moves
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import untracked, without_history
from parsearch.compiler.layout import Layout
from parsearch.errors import GameError
from parsearch.search.constants import LEGAL, NEEDED_TO_SOLVE, NOISY
from parsearch.search.kernel import lone_context
from parsearch.search.score import SCORE_LIMIT, Scale

_QUESTIONS = ("outcome", "evaluate", "is_forcing", "score_bounds", "score_bounds")  # as `observe` has them
_GENERATORS = {"legal_moves": LEGAL, "noisy_moves": NOISY, "solving_moves": NEEDED_TO_SOLVE}
_TRIAL_PLIES = 300
_WHY = "Compiled ints wrap at 64 bits; see docs/compiled.md"


class Comparison:
    def __init__(self, program: Program, layout: Layout) -> None:
        self._kernel, self._layout = NativeKernel(program, lone_context()), layout

    def difference(self, board: Board, move: int | None) -> str | None:
        """How the compiled game departs from the plain one in `board`, or in playing `move` there."""
        try:
            return self._difference(without_history(board), move)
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
            if kernel.call(EntryPoints.observe, question) != expected:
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


def _plain_answers(board: Board, scale: Scale) -> list[int]:
    outcome = board.outcome()
    if outcome is not None:
        return [scale.of_result(outcome)]
    answers = [scale.INFINITY, int(board.evaluate()), int(bool(board.is_forcing()))]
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


def raise_as_plain(start: Board, layout: Layout, moves: Sequence[int]) -> NoReturn:
    """Replay the line on which compiled code failed, so that the caller gets the real error."""
    board = without_history(start)
    try:
        for move in moves:
            untracked(type(board), "play")(board, move)
        _exercise(board, layout, with_children=True)
    except Exception as error:
        error.add_note(f"The search met this {_after(moves)}.")
        raise
    raise GameError(
        f"{type(board).__name__} fails when compiled but not as plain Python, {_after(moves)}; look for a "
        f"value that passes through a field too narrow for it, "
        f"or a line with over {STACK_MOVES:,} moves on offer"
    )


def _after(moves: Sequence[int]) -> str:
    return f"after the moves {' '.join(map(str, moves[:60]))}" if moves else "in the position given"


def _exercise(board: Board, layout: Layout, with_children: bool) -> None:
    """Call what the search calls in one position, and hold the answers to a compiled game's limits."""
    game = type(board)
    layout.pack(board)
    if board.turn not in (0, 1):
        raise GameError(f"{game.__name__}.play() set turn to {board.turn!r}; it must be 0 or 1")
    outcome = board.outcome()
    if outcome is not None:
        _check_score(game, "outcome", outcome if game.scored else 0)
        return
    _check_score(game, "evaluate", board.evaluate())
    for name in _GENERATORS:
        check_moves(game, name, list(getattr(board, name)()))
    if with_children:
        board.is_forcing(), board.worth_storing(), board.reversible_plies(), hash(board)
        board.score_bounds(0), board.score_bounds(-1)
        for symmetry in board.symmetries():
            board.clone().transform(symmetry)
        for move in board.legal_moves():
            board.move_value(move)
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


def _check_score(game: type, method: str, score: Any) -> None:
    if abs(checked_score(game, method, score)) > SCORE_LIMIT:
        raise GameError(
            f"{game.__name__}.{method}() returned {score}, and a compiled game's scores stay within "
            f"{SCORE_LIMIT:,} either way; scale them down"
        )
