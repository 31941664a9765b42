"""Where the workers' nodes went, from their control blocks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from parsearch.backends.plain.hooks import Hooks
from parsearch.board.protocol import Board
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.engine.root import Root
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


def is_compiled(board: Board, may_compile: bool) -> bool:
    """Of an adapter's board, only an attempt tells."""
    root = Root(board, Request(depth=1, seed=0), may_compile=may_compile)
    if root.moves:
        root.for_workers()
    return root.compiled


def moves_by_code(board: Board, may_compile: bool) -> dict[int, str]:
    """The text for each code that a control block may have as its root move. Two moves may share one."""
    root, texts = Root(board, Request(depth=1, seed=0), may_compile=may_compile), dict[int, list[str]]()
    if not (moves := root.moves):
        return {}
    _, _, (_, words) = root.for_workers()
    codes = map(move_code, words) if root.compiled else map(Hooks(root.game).code_of, moves)
    for code, move in zip(codes, moves, strict=True):
        texts.setdefault(code, []).append(board.format_move(move))
    return {code: " or ".join(each) for code, each in texts.items()}


def accounts_of(controls: Iterable[memoryview], job: int) -> Accounts:
    blocks = [words for words in controls if words[control.COUNTED_JOB] == job]
    counters = control.SPECULATION, control.DUPLICATES, control.TIE_NODES, control.SHARED_NODES, control.NEWS
    return Accounts(*(sum(words[counter] for words in blocks) for counter in counters))
