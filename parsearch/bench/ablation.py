"""What each part of the search buys: one position at one depth, with the parts added one by one."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from parsearch.bench.accounts import is_compiled
from parsearch.board.protocol import Board, defines, missing_for_table
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.engine.result import Result
from parsearch.errors import SearchError
from parsearch.search.constants import BY_VALUE, SHUFFLED
from parsearch.search.query import Method

_BASELINE = Method(ordering=SHUFFLED, deepening=False, symmetry=False)
_STEPS = (  # name, method, whether it has the table
    ("alpha-beta in random order", _BASELINE, False),
    ("+ move values", _BASELINE._replace(ordering=BY_VALUE), False),
    ("+ deepening with the table", Method(symmetry=False), True),
    ("+ symmetry", Method(), True),
)

# About a second of search. Counting nodes, not time, gives every machine the same depth.
_COMPILED_NODES, _PLAIN_NODES = 5_000_000, 100_000
_DEEPEST = 64


@dataclass(frozen=True)
class Row:
    name: str
    evaluations: int
    nodes: int
    seconds: float
    score: float
    cut: float
    """The share of the first row's evaluations that this step avoids; negative if it adds some."""
    missing: tuple[str, ...]
    """The methods that the game must add to gain from this step."""


def measure(
    board: Board, depth: int, seed: int = 0, *, table_mb: float | None = None, compile: bool = True
) -> list[Row]:
    """One row for each step, each from a new engine with one worker."""
    game = type(board)
    move_values, symmetries = (
        () if defines(game, name) else (name,) for name in ("move_value", "symmetries")
    )
    needs = ((), move_values, missing_for_table(game), (*missing_for_table(game), *symmetries))
    rows: list[Row] = []
    for (name, method, has_table), missing in zip(_STEPS, needs, strict=True):
        request = Request(depth=depth, seed=seed, method=method)
        result = _search(board, request, table_mb if has_table else 0, compile)
        if rows and result.score != rows[0].score:
            raise SearchError(
                f"the score at depth {depth} is {rows[0].score} in random order, but {result.score} at "
                f"the step {name!r}; run `parsearch check` on the game"
            )
        cut = 1 - result.evaluations / rows[0].evaluations if rows and rows[0].evaluations else 0.0
        rows.append(Row(name, result.evaluations, result.nodes, result.seconds, result.score, cut, missing))
    return rows


def default_depth(board: Board, *, compile: bool = True) -> int:
    """A depth at which alpha-beta in random order takes about a second, or sees the whole game."""
    budget = _COMPILED_NODES if is_compiled(board, compile) else _PLAIN_NODES
    for depth in range(1, _DEEPEST):
        result = _search(board, Request(depth=depth, nodes=2 * budget, seed=0, method=_BASELINE), 0, compile)
        if result.depth < depth:
            return max(1, depth - 1)
        if result.outcome is not None or result.nodes > budget // 2:
            return depth
    return _DEEPEST


def _search(board: Board, request: Request, table_mb: float | None, compile: bool) -> Result:
    with contextlib.closing(Dispatcher(1, table_mb, compile=compile)) as dispatcher:
        return dispatcher.start(board, request).result()
