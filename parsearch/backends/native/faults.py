"""What to do when compiled code has stopped: compile with more room, or tell the author why."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, NoReturn

from parsearch.backends.native import kernel, limits
from parsearch.backends.native.kernel import Fault
from parsearch.backends.native.moves import move_of
from parsearch.backends.native.program import NULL_MOVE, STACK_MOVES, Program, Widths
from parsearch.backends.plain.hooks import (
    bad_turn,
    checked_lead,
    checked_score,
    endless_chance,
    try_null_move,
)
from parsearch.board.chance import is_chance_next
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked, without_history
from parsearch.compiler.encoding import Encoder, Misfit
from parsearch.compiler.stops import Place, Refused, Stop, explanation_of, place_in
from parsearch.errors import GameError
from parsearch.network.inputs import Inputs, Pairs
from parsearch.search.constants import MAX_PLY

_MOVES_SHOWN = 60


def wider_for(fault: Fault, start: Board, program: Program) -> Widths | None:
    """The widths that may cure a fault; None if it is for `raise_as_plain`."""
    widths = program.widths
    if fault.reason is Stop.OVERFLOW and not widths.ints:
        return widths._replace(ints=True)
    if fault.reason is Stop.UNEXPECTED_CELL:
        return widths._replace(cells=True)
    with contextlib.suppress(Exception):  # which `raise_as_plain` meets again
        board = _replay(start, program, fault.moves, [])
        limits.check_score(board)
        if not widths.scores and limits.needs_wide_scores(board):
            return widths._replace(scores=True)
    return None


def raise_as_plain(start: Board, program: Program, fault: Fault) -> NoReturn:
    """Replay the line on which compiled code stopped, so that the caller gets Python's own error, if any."""
    if fault.reason is Stop.OUT_OF_STACK:  # Python's own limit is far lower, and says less
        size = kernel.SEARCH_STACK_BYTES / (1 << 20)
        extent = f"It took {size:g} MB, {len(fault.moves):,} plies from the root"
        raise GameError(f"{explanation(start, program, fault)}. {extent}")
    played: list[Any] = []
    error_class = Refused if fault.reason is Stop.UNSUPPORTED else GameError
    try:
        with contextlib.suppress(Misfit):
            _exercise(_replay(start, program, fault.moves, played), program)
    except Exception as error:
        error.add_note(f"The search met this {after(played)}.")
        raise
    raise error_class(f"{explanation(start, program, fault)}. The search met this {after(played)}")


def cause_of(start: Board, program: Program, fault: Fault) -> tuple[Place | None, str]:
    from parsearch.backends.native.build import as_it_stands  # a program from the cache needs no compiler

    place = place_in(program.code.places, fault.status)
    return place and as_it_stands(place, start, program.widths), explanation_of(
        program.code.advice, fault.status
    )


def explanation(start: Board, program: Program, fault: Fault) -> str:
    name, (place, reason) = type(start).__name__, cause_of(start, program, fault)
    if len(fault.moves) >= MAX_PLY:
        return str(endless_chance(type(start)))
    if place is None and fault.reason is Stop.RAISES:
        return (
            f"{name} fails when compiled but not as plain Python; "
            f"one cause can be a line with over {STACK_MOVES:,} moves on offer"
        )
    return f"{place or name}: {reason}"


def after(moves: Sequence[Any]) -> str:
    return f"after the moves {' '.join(map(str, moves[:_MOVES_SHOWN]))}" if moves else "in the position given"


def _replay(start: Board, program: Program, words: Sequence[int], played: list[Any]) -> Board:
    board = without_history(start)
    for word in words:
        if word == NULL_MOVE:
            played.append("(the null move)")
            try_null_move(board)
        else:
            played.append(move_of(program, board, word))
            untracked(type(board), "play")(board, played[-1])
    return board


def _exercise(board: Board, program: Program) -> None:
    """Call what the search calls in one position, and hold the answers to a compiled game's limits."""
    game = type(board)
    with contextlib.suppress(Misfit):
        Encoder(program.code.schema, board).position(board)
    if board.turn not in (0, 1):
        raise bad_turn(board)
    limits.check_score(board)
    if board.outcome() is not None:
        return
    is_chance = is_chance_next(board)
    for name in () if is_chance else ("legal_moves", "noisy_moves", "solving_moves"):
        offered = getattr(board, name)()
        limits.check_moves(game, name, [] if offered is None else list(offered))
    if program.sizes.has_network:
        Pairs(board, Inputs.named(program.sizes.inputs))
    is_chance or board.is_forcing(), board.worth_storing(), board.reversible_plies(), hash(board)
    for bound in (*board.score_bounds(0), *board.score_bounds(-1)):
        checked_score(game, "score_bounds", bound)
    if program.traits.has_lead:
        checked_lead(board.clone())
    for symmetry in board.symmetries():
        board.clone().transform(symmetry)
    for move in () if is_chance else board.legal_moves():
        checked_score(game, "move_value", board.move_value(move))
        for symmetry in board.symmetries() if program.traits.has_move_images else ():
            board.transform_move(move, symmetry)
