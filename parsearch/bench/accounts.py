"""Where the workers' nodes went, from their control blocks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from parsearch.backends.native import prepare
from parsearch.backends.native.availability import runs_compiled
from parsearch.backends.plain.hooks import Hooks
from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.engine.dispatcher import Dispatcher
from parsearch.errors import InputError
from parsearch.parallel.pool import Pool
from parsearch.search.constants import move_code
from parsearch.search.sharing import control


class Accounts(NamedTuple):
    """In nodes. search/sharing/waste.py says what the first two are."""

    speculation: int
    duplicates: int
    ties: int
    shared_nodes: int
    news: int
    """Records taken from the stream."""


def control_blocks(dispatcher: Dispatcher) -> list[memoryview]:
    if not isinstance(pool := dispatcher.workers, Pool):
        raise InputError("--plot watches this machine's workers; leave out --cluster")
    return [context.control for context in pool.contexts]


def moves_by_code(board: Board, may_compile: bool) -> dict[int, str]:
    """The text for each code that a control block may have as its root move. Two moves may share one."""
    if board.outcome() is not None:
        return {}
    moves, texts = options_of(board), dict[int, list[str]]()
    if may_compile and runs_compiled(type(board)):
        codes = map(move_code, prepare.prepare(board, moves).moves)
    else:
        codes = map(Hooks(type(board)).code_of, moves)
    for code, move in zip(codes, moves, strict=True):
        texts.setdefault(code, []).append(board.format_move(move))
    return {code: " or ".join(each) for code, each in texts.items()}


def accounts_of(controls: Iterable[memoryview], job: int) -> Accounts:
    blocks = [words for words in controls if words[control.COUNTED_JOB] == job]
    counters = control.SPECULATION, control.DUPLICATES, control.TIE_NODES, control.SHARED_NODES, control.NEWS
    return Accounts(*(sum(words[counter] for words in blocks) for counter in counters))
