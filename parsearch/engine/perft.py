"""`perft`: counts the lines of a given length, to check a game's moves against published figures."""

from __future__ import annotations

import queue

from parsearch.backends.native import faults, prepare
from parsearch.backends.native.availability import runs_compiled
from parsearch.backends.native.kernel import Fault, NativeKernel
from parsearch.backends.native.program import Position, Program
from parsearch.backends.plain.hooks import endless_chance
from parsearch.board.chance import is_chance_next, options_of
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked, without_history
from parsearch.engine import twins
from parsearch.engine.interrupts import next_in
from parsearch.engine.request import check_count
from parsearch.engine.root import check_board
from parsearch.identity.faithful_copy import check_copy
from parsearch.identity.held_parts import MoveWatch
from parsearch.identity.shared_state import refuse_shared_state
from parsearch.parallel.worker import start_deep_thread
from parsearch.reflection.constants import constants_of
from parsearch.search.constants import MAX_DEPTH, MAX_PLY
from parsearch.search.sharing import control
from parsearch.search.sharing.context import lone_context


def perft(board: Board, depth: int, *, compile: bool = True) -> int:
    """The number of lines of `depth` plies. Repetition is ignored, and `perft_leaves` counts early ends.

    Each event of chance before the last move begins lines of its own, and does not count as a ply.
    """
    check_board(board)
    check_count("depth", depth, least=0, most=MAX_DEPTH, is_optional=False)
    constants_of(type(board)).refresh()
    if depth == 0:
        return 1
    is_compiled = compile and runs_compiled(type(board))
    check_copy(board, board := without_history(board), is_compiled=is_compiled)
    refuse_shared_state(board)
    if compile and twins.has_twins(board):
        count = twins.with_twin(board, lambda twin: _count_compiled(twin, int(depth)))
        if count is not None:
            return count
    return _count_compiled(board, int(depth)) if is_compiled else _count_plain(board, depth)


def _count_plain(start: Board, depth: int) -> int:
    play, leaves, watch = untracked(type(start), "play"), 0, MoveWatch()
    waiting = [(start, depth, 0)]
    while waiting:
        board, left, ply = waiting.pop()
        if (early := board.perft_leaves()) is not None:
            leaves += early
            continue
        is_chance = is_chance_next(board)
        if left == 1 and not is_chance:
            leaves += sum(1 for _ in board.legal_moves())
            continue
        if ply >= MAX_PLY:
            raise endless_chance(type(start))
        watch.look_at(board, moves := options_of(board))
        for move in moves:
            child = board.clone()
            play(child, move)
            waiting.append((child, left - (not is_chance), ply + 1))
    return leaves


def _count_compiled(board: Board, depth: int) -> int:
    widths = None
    while True:
        program, position, _ = prepare.prepare(board, (), widths)
        answer = _run(program, position, depth)
        if not isinstance(answer, Exception):
            return answer
        if not isinstance(answer, Fault):
            raise answer
        widths = prepare.widen(board, program, answer)
        if widths is None:
            faults.raise_as_plain(board, program, answer)


def _run(program: Program, position: Position, depth: int) -> int | Exception:
    kernel = NativeKernel(program, lone_context())
    kernel.load(position)
    answers: queue.SimpleQueue[int | Exception] = queue.SimpleQueue()

    def count() -> None:  # in a thread, so that this one can hear Ctrl-C
        try:
            answers.put(kernel.perft(depth))
        except Exception as error:
            answers.put(error)

    start_deep_thread(count, "parsearch perft")
    try:
        return next_in(answers)
    finally:
        kernel.context.control[control.JOB] = -1
