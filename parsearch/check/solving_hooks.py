"""Checks `score_bounds` and `solving_moves` against a small unpruned tree, and `reset_lead` by playing on."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

from parsearch.backends.plain.hooks import checked_lead
from parsearch.board.protocol import Board, defines
from parsearch.check.subject import NOTE, Flaw, Position, by_name, name_of, outcome_of, play, refusals_as
from parsearch.identity.random_calls import LONGEST_GAME, Call, moves_of
from parsearch.search.score import SCORE_LIMIT

_TREE_NODES = 250
_WIN = 1 << 20  # less the plies to it, in a game that is not scored

Range = tuple[float, float]


@dataclass
class _Node:
    position: Position
    children: list[_Node] = field(default_factory=list)
    proven: Range = (-math.inf, math.inf)
    """From finished games alone."""
    claimed: Range = (-math.inf, math.inf)
    """From those and from `score_bounds`, in the unit of `_as_result`."""


def check_solving(position: Position) -> None:
    nodes = [_Node(position)]
    for node in nodes:
        if len(nodes) < _TREE_NODES:
            node.children = [_Node(node.position.after(move)) for move in node.position.moves]
            nodes += node.children
    for node in reversed(nodes):
        _settle(node, len(node.position.line) - len(position.line))


def check_lead(position: Position) -> None:
    """Play one game to its end, from the position and from that with a level score."""
    if not position.board.scored:
        raise Flaw(NOTE, "reset_lead() is not used, because the class does not set scored = True.")
    if not position.moves:
        return
    here, level = position, position.copy()
    with refusals_as("lead"):
        lead = checked_lead(level)
    mover, level_mover = position.board.turn, level.turn
    for _ in range(LONGEST_GAME):
        where = f"reset_lead(), taken {len(here.line) - len(position.line)} moves before this line's end,"
        moves, is_movers_turn = by_name(moves_of(level)), here.board.turn == mover
        if moves.keys() != by_name(here.moves).keys() or is_movers_turn != (level.turn == level_mover):
            raise Flaw(
                "lead", f"{where} changes the moves or their mover; it may change only points", here.line
            )
        if not moves:
            result, level_result = outcome_of(here.copy()), outcome_of(level)
            change = (result - level_result) * (1 if is_movers_turn else -1)
            if change != lead:
                raise Flaw("lead", f"{where} returns {lead}, but lowers that result by {change}", here.line)
            return
        move = position.subject.rng.choice(here.moves)
        here = here.after(move)
        play(level, moves[name_of(move)])


def _settle(node: _Node, ply: int) -> None:
    board = node.position.copy()
    outcome = outcome_of(board)
    if outcome is not None:
        result = _as_result(board, outcome)
        value = result if board.scored else result * (_WIN - ply)
        node.proven, node.claimed = (value, value), (result, result)
        return
    if node.children:
        node.proven = _best([_for_mover(node, child, child.proven) for child in node.children])
        node.claimed = _best([_for_mover(node, child, child.claimed) for child in node.children])
        if defines(type(board), "solving_moves"):
            _check_moves_kept(node, board)
    elif not board.scored:
        node.proven = ply + 1 - _WIN, _WIN - ply - 1
    if defines(type(board), "score_bounds"):
        _check_bounds(node, board)


def _check_bounds(node: _Node, board: Board) -> None:
    low, high = (_as_result(board, value) for value in node.proven)
    near = {int(value) - step for value in (low, high) if math.isfinite(value) for step in (0, 1)}
    far = {-SCORE_LIMIT, SCORE_LIMIT}  # a search may ask about results that cannot come up
    for target in sorted({-1, 0} | (near | far if board.scored else set()), key=abs):
        bounds = board.score_bounds(target)
        lowest, highest = (_as_result(board, bound) for bound in bounds)
        claim = f"false bounds: score_bounds({target}) gives ({bounds[0]}, {bounds[1]})"
        if lowest > high or highest < low:
            truth = low if low == high else f"at most {high}" if lowest > high else f"at least {low}"
            raise Flaw("bounds", f"{claim}, but the result of perfect play is {truth}", node.position.line)
        if lowest > node.claimed[1] or highest < node.claimed[0]:
            message = f"{claim}, but its answers for other targets and later positions prove {node.claimed}"
            raise Flaw("bounds", message, node.position.line)
        node.claimed = max(lowest, node.claimed[0]), min(highest, node.claimed[1])


def _check_moves_kept(node: _Node, board: Board) -> None:
    kept = by_name(Call("solving_moves")(board))
    ranges = [(child.position.line[-1], _for_mover(node, child, child.proven)) for child in node.children]
    highs = [high for move, (_, high) in ranges if name_of(move) in kept]
    best, (low, _) = max(ranges, key=lambda pair: pair[1][0])
    if highs and max(highs) < low:
        only_sooner = not board.scored and max(highs) * low > 0
        why = "wins sooner or loses later" if only_sooner else "is better"
        message = (
            f"solving_moves() drops every best move: {board.format_move(best)} {why} than all that it keeps"
        )
        raise Flaw("solving_moves", message, node.position.line)


def _as_result(board: Board, score: Any) -> float:
    return score if board.scored else int(score > 0) - int(score < 0)


def _for_mover(node: _Node, child: _Node, values: Range) -> Range:
    return values if child.position.board.turn == node.position.board.turn else (-values[1], -values[0])


def _best(ranges: list[Range]) -> Range:
    return max(low for low, _ in ranges), max(high for _, high in ranges)
