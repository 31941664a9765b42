"""Unpruned minimax on a graph, by the rules of docs/games.md. It calls neither the engine nor a board.

A worth is (class, size) for the mover, and orders like a tuple. The class is 1 for a win, -1 for a loss, and
0 for a draw or a heuristic score. The size is a level, or in an unscored game the plies to the end, negated
for a win. Results are remembered by the whole state and depth, which is all that they depend on.
"""

import functools
import math
from typing import NamedTuple

from tests.oracle.features import draw_at, ply_limit
from tests.oracle.graphs import FACINGS, target_of

QUIET_PLIES = 16
DRAW = (0, 0)


class State(NamedTuple):
    index: int
    facing: int = 0
    clock: int = 0  # reversible plies, where a limit makes them matter
    earlier: tuple = ()  # the positions of this layer so far, sorted; no line returns to an earlier layer


class Step(NamedTuple):
    state: State
    swaps_turn: bool


def sign(number):
    return (number > 0) - (number < 0)


class Minimax:
    """A depth of 0 is the horizon, a negative one is within quiescence, and `math.inf` is the end."""

    def __init__(self, graph):
        self.graph = graph
        self.scored = "scored" in graph.features
        self.draw_at, self.ply_limit = draw_at(graph.features), ply_limit(graph.features)
        self.steps = functools.cache(self._steps)
        self.worth = functools.cache(self._worth)
        self.tree_size = functools.cache(self._tree_size)
        self._worth_if_ended_by = functools.cache(self._ended_by)

    def outcome(self, state):
        outcome = self.graph.nodes[state.index].outcome
        if outcome is None and self.draw_at:
            repeated = 1 + state.earlier.count((state.index, state.facing)) >= self.draw_at
            if repeated or (self.ply_limit and state.clock >= self.ply_limit):
                return 0
        return outcome

    def move_worths(self, state, depth):
        """The worth of each edge, in a search of `state` to `depth`."""
        return [self._backed_up(step, self.worth(step.state, depth - 1)) for step in self.steps(state)]

    def _steps(self, state):
        graph, steps = self.graph, []
        for edge in graph.nodes[state.index].edges:
            index, earlier = target_of(state.index, edge), ()
            if self.draw_at and graph.layer_of(index) == graph.layer_of(state.index):
                earlier = tuple(sorted((*state.earlier, (state.index, state.facing))))
            clock = state.clock + 1 if self.ply_limit and edge.reversible else 0
            after = State(index, (state.facing + edge.twist) % FACINGS, clock, earlier)
            steps.append(Step(after, edge.swaps_turn))
        return steps

    def _worth(self, state, depth):
        outcome = self.outcome(state)
        if outcome is not None:
            return sign(outcome), outcome if self.scored else 0
        if depth == math.inf and "endless" in self.graph.features:
            # Whoever can force a result can do so without passing a node twice.
            return self._worth_if_ended_by(state, len(self.graph.nodes))
        steps, may_stand = self._choices(state, depth)
        worths = [self._backed_up(step, self.worth(step.state, depth - 1)) for step in steps]
        if may_stand:
            worths.append((0, self.graph.nodes[state.index].evaluation))
        return max(worths)

    def _choices(self, state, depth):
        """The moves to try, and whether the mover may take the evaluation instead."""
        node = self.graph.nodes[state.index]
        if depth <= -QUIET_PLIES:
            return [], True
        if depth > 0 or node.forcing:
            return self.steps(state), False
        return [step for step, edge in zip(self.steps(state), node.edges, strict=True) if edge.noisy], True

    def _ended_by(self, state, plies):
        if self.outcome(state) is not None:
            return self.worth(state, 0)
        if plies == 0:
            return DRAW
        return max(self._backed_up(s, self._worth_if_ended_by(s.state, plies - 1)) for s in self.steps(state))

    def _backed_up(self, step, worth):
        kind, size = worth
        if not self.scored:
            size -= kind
        return (-kind, -size) if step.swaps_turn else (kind, size)

    def _tree_size(self, state, depth):
        """The nodes that a search with no pruning and no table visits."""
        if self.outcome(state) is not None:
            return 1
        return 1 + sum(self.tree_size(step.state, depth - 1) for step in self._choices(state, depth)[0])
