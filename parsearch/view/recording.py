"""Records the engine's own search. A subclass of the searcher listens in, so no other search pays for it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from parsearch.backends.plain.kernel import PlainKernel
from parsearch.backends.plain.node import PlainNode
from parsearch.board.protocol import Board, defines, missing_for_table
from parsearch.engine.request import Request, check_count
from parsearch.engine.root import Root, snapshot
from parsearch.errors import InputError
from parsearch.parallel.block import Block
from parsearch.search.chance.deepening import best_line_with_chance
from parsearch.search.chance.expectiminimax import ChanceSearcher
from parsearch.search.constants import EXACT_DEPTH, SHUFFLED
from parsearch.search.deepening import RootLine, best_line, with_first
from parsearch.search.kernel import Stopped, TooDeep
from parsearch.search.ordering import MoveOrdering, OrderedNode
from parsearch.search.query import Method
from parsearch.search.score import Scale
from parsearch.search.sharing import control
from parsearch.search.sharing.context import TableSize
from parsearch.search.solving.searcher import SolvingSearcher
from parsearch.search.traits import Traits
from parsearch.view.naming import name_of
from parsearch.view.tree import Kind, SearchTree, TreeNode

DEEPEST = 32
_MOST_NODES = 1_000_000
_LONGEST_LINE = 150  # plies, with those of chance and quiescence
_TABLE = TableSize(64 << 20)
_JOB = 1


def record(
    board: Board, depth: int, nodes: int, is_called_off: Callable[[], bool], **switches: bool
) -> SearchTree:
    check_count("depth", depth or 0, most=DEEPEST)
    check_count("nodes", nodes or 0, most=_MOST_NODES)
    if switches["symmetry"] and not switches["table"]:
        raise InputError("symmetry lets images share an entry of the table; turn the table on too")
    method = Method(deepening=switches["deepening"], symmetry=switches["symmetry"])
    method = method if switches["table"] else method._replace(table_plies=0)
    root = Root(board, Request(depth=depth, nodes=nodes, seed=0, method=method), may_compile=False)
    if root.outcome is not None:
        raise InputError("the game is over, so there is nothing to search; go back a move")
    moves = root.moves if root.is_chance_next else list(root.board.legal_moves())
    if switches["ordering"] and not root.is_chance_next:
        moves.sort(key=root.board.move_value, reverse=True)

    context = Block.private(1).context(0, _TABLE, None)
    context.control[control.JOB] = _JOB
    kernel, query = _RecordingKernel(root.game, context, None), root.query()
    recorder = cast(_Recorder, kernel.searcher)
    recorder.passes, recorder.path, recorder.is_called_off = [], [], is_called_off
    if not switches["ordering"]:
        recorder.ordering = _AsListed(kernel.traits, lambda count: [0] * count)
        query = query._replace(method=method._replace(ordering=SHUFFLED))
    kernel.begin(_JOB, snapshot(root.board), moves, query, None)
    recorder.root.hooks.skips_frontier = False  # a decorated game's table is used there when it runs compiled

    line: RootLine | None = None
    try:  # not by `deepen`, whose further searches for a proof would count too
        for each in range(1 if method.deepening else depth, depth + 1):
            order = with_first(list(kernel.moves), line.move if line else None)
            if root.has_chance:
                line = best_line_with_chance(kernel, order, each, EXACT_DEPTH, query)
            else:
                line = best_line(kernel, order, each, EXACT_DEPTH, line)
    except Stopped:
        raise InputError(f"the tree has over {nodes:,} nodes; choose a smaller depth") from None
    except TooDeep:
        raise InputError(f"a line has over {_LONGEST_LINE} plies; choose a smaller depth") from None

    assert line is not None
    wording = _Wording(kernel.scale, any(visit.has_estimates() for visit in recorder.passes))
    missing = missing_for_table(root.game) if switches["table"] else ()
    return SearchTree(
        passes=tuple(
            visit.as_node(root.board, str(visit.move), query.mover, wording) for visit in recorder.passes
        ),
        move=None if root.is_chance_next else moves[line.move],
        score=_score_of(line.value, kernel.scale),
        nodes=kernel.nodes,
        evaluations=kernel.progress.evaluations,
        missing=missing + ("symmetries",) * (switches["symmetry"] and not defines(root.game, "symmetries")),
    )


@dataclass(eq=False)
class _Visit:
    """In the search's own terms. Moves get their text later, since a board that is undone has moved on."""

    node: PlainNode
    move: Any
    mover: int
    alpha: int
    beta: int
    kind: Kind = "bounds"
    value: int = 0
    evaluations: int = 0
    is_chance: bool = False
    children: list[_Visit] = field(default_factory=list)
    cut_off: list[Any] = field(default_factory=list)

    def has_estimates(self) -> bool:
        return self.kind == "evaluated" or any(child.has_estimates() for child in self.children)

    def as_node(self, board: Board, move: str, maximiser: int, wording: _Wording) -> TreeNode:
        sign = 1 if self.mover == maximiser else -1
        alpha, beta = sorted((sign * self.alpha, sign * self.beta))
        value, children = sign * self.value, []
        is_exact = self.kind in ("evaluated", "game over") or alpha < value < beta
        for visit in self.children:
            child = snapshot(board)
            child.play(visit.move)
            children.append(visit.as_node(child, name_of(board, visit.move), maximiser, wording))
        return TreeNode(
            move=move,
            board=board,
            role="chance" if self.is_chance else "max" if sign > 0 else "min",
            window=(wording.of_edge(alpha), wording.of_edge(beta)),
            value=("" if is_exact else "≤ " if value <= alpha else "≥ ") + wording.of_value(value),
            kind=self.kind,
            evaluations=self.evaluations,
            children=children,
            cut_off=[name_of(board, each) for each in self.cut_off],
        )


class _Recorder(SolvingSearcher[PlainNode]):
    passes: list[_Visit]
    path: list[_Visit]
    is_called_off: Callable[[], bool]

    def search_root(self, depth: int, mode: int, alpha: int, beta: int) -> int:
        self._enter(self.root, f"depth {depth}", alpha, beta)
        return self._leave(super().search_root(depth, mode, alpha, beta))

    def search(self, node: PlainNode, depth: int, alpha: int, beta: int) -> int:
        visit, before = self._enter(node, node.above.move, alpha, beta), self.progress.evaluations
        value = super().search(node, depth, alpha, beta)
        if visit.kind == "bounds" and self.progress.evaluations > before:
            visit.kind = "evaluated"
        return self._leave(value)

    def search_moves(self, node: PlainNode, depth: int, is_selective: bool = False) -> int:
        value = super().search_moves(node, depth, is_selective)
        self._note_moves(node)
        return value

    def quiesce(self, node: PlainNode, horizon: int, alpha: int, beta: int) -> int:
        is_new = node.ply > horizon
        visit = self._enter(node, node.above.move, alpha, beta) if is_new else self.path[-1]
        value = super().quiesce(node, horizon, alpha, beta)
        if visit.children:
            self._note_moves(node)
        else:  # the evaluation is only a bound if it spared some noisy moves
            visit.kind = "searched" if value >= beta and node.count_noisy_moves() else "evaluated"
            visit.cut_off = list(node.board.noisy_moves()) if visit.kind == "searched" else []
        return self._leave(value) if is_new else value

    def final_value(self, node: PlainNode, result: int) -> int:
        is_new = node is not self.path[-1].node  # in quiescence
        if is_new:
            self._enter(node, node.above.move, -self.scale.INFINITY, self.scale.INFINITY)
        self.path[-1].kind = "game over"
        value = super().final_value(node, result)
        return self._leave(value) if is_new else value

    def may_use_entry(self, node: PlainNode) -> bool:
        if is_hit := super().may_use_entry(node):
            self.path[-1].kind = "table hit"
        return is_hit

    def _enter(self, node: PlainNode, move: Any, alpha: int, beta: int) -> _Visit:
        if self.is_called_off():
            raise Stopped
        if node.ply > _LONGEST_LINE:
            raise TooDeep
        visit = _Visit(node, move, node.mover, alpha, beta, evaluations=-self.progress.evaluations)
        (self.path[-1].children if self.path else self.passes).append(visit)
        self.path.append(visit)
        return visit

    def _leave(self, value: int) -> int:
        visit = self.path.pop()
        visit.value = value
        visit.evaluations += self.progress.evaluations
        return value

    def _note_moves(self, node: PlainNode) -> None:
        visit = self.path[-1]
        searched = {id(child.move) for child in visit.children}
        visit.kind, visit.is_chance = "searched", node.is_chance
        visit.cut_off = [move for move in node.moves if id(move) not in searched]


class _ChanceRecorder(_Recorder, ChanceSearcher[PlainNode]):
    pass


class _RecordingKernel(PlainKernel):
    def searcher_class(self, traits: Traits) -> type[SolvingSearcher[PlainNode]]:
        return _ChanceRecorder if traits.has_chance else _Recorder


class _AsListed(MoveOrdering):
    def rank(self, node: OrderedNode, depth: int) -> None:
        node.ranked = True


class _Wording(NamedTuple):
    """Turns the search's values into text."""

    scale: Scale
    has_estimates: bool
    """Only then need a final margin be told from a heuristic score."""

    def of_value(self, value: int) -> str:
        scale, outcome = self.scale, "win" if value > 0 else "loss"
        if plies := scale.plies(value):
            return f"{outcome} in {plies}"
        score = _score_of(value, scale)
        return (
            f"{outcome} by {abs(score):.6g}"
            if scale.is_decisive(value) and self.has_estimates
            else f"{score:.6g}"
        )

    def of_edge(self, edge: int) -> str:
        """A null window's edge lies a step beside a score, and such a step is too small to print."""
        if abs(edge) > self.scale.MATE or (abs(edge) == self.scale.MATE and not self.scale.scored):
            return "∞" if edge > 0 else "-∞"
        step = 0 if self.scale.plies(edge) else min((0, 1, -1), key=lambda step: self._digits(edge - step))
        return self.of_value(edge - step) + ("", "+", "-")[step]

    def _digits(self, value: int) -> float:
        scale, score = self.scale, _score_of(value, self.scale)
        is_score = value == (scale.of_result(score) if scale.is_decisive(value) else scale.of_score(score))
        return len(repr(score)) if is_score else math.inf


def _score_of(value: int, scale: Scale) -> float:
    return scale.to_result(value) if scale.is_decisive(value) else scale.to_score(value)
