"""A random game: a graph with true `score_bounds` and `solving_moves`, under each of its settings."""

import math
from typing import NamedTuple

from tests.oracle.features import draw_at, has_cycles
from tests.oracle.graphs import LAST_LAYER, TOP_LEVEL, Graph, random_graph, target_of, varied
from tests.oracle.minimax import Minimax, State, sign

_MOST_STATES = 1500  # histories multiply, and a graph with too many cycles cannot be solved unpruned


class Edition(NamedTuple):
    """The game under one choice of settings. Its board carries `graphs`, and plays the one at `rules`."""

    graphs: tuple[Graph, ...]
    rules: int
    scale: str
    minimax: Minimax

    @property
    def graph(self):
        return self.graphs[self.rules]


def random_editions(features, scale, chance):
    """The first, and for each kind of changing setting one that differs from it in that alone."""
    graph = _solvable(lambda: random_graph(features, chance), chance)
    graphs = (graph,)
    if "changing_rules" in features:
        graphs += (_solvable(lambda: varied(graph, chance), chance),)
    editions = [Edition(graphs, rules, scale, Minimax(each)) for rules, each in enumerate(graphs)]
    if "changing_table" in features:
        other = _solvable(lambda: varied(graph, chance), chance)
        editions.append(Edition((other, *graphs[1:]), 0, scale, Minimax(other)))
    if "changing_scale" in features:
        editions.append(editions[0]._replace(scale="tens"))
    return editions


def _solvable(make_graph, chance):
    graph = make_graph()
    while draw_at(graph.features) and _has_too_many_states(graph):
        graph = make_graph()
    if graph.features.isdisjoint({"score_bounds", "solving_moves"}):
        return graph
    return _with_solving_hooks(graph, chance)


def _has_too_many_states(graph):
    minimax = Minimax(graph)
    waiting = [State(index) for index in range(len(graph.nodes))]
    seen = set(waiting)
    while waiting and len(seen) <= _MOST_STATES:
        state = waiting.pop()
        if minimax.outcome(state) is None:
            new = {step.state._replace(clock=0) for step in minimax.steps(state)} - seen
            seen |= new
            waiting += new
    return len(seen) > _MOST_STATES


def _with_solving_hooks(graph, chance):
    ranges, minimax, nodes = _result_ranges(graph), Minimax(graph), []
    for index, node in enumerate(graph.nodes):
        if node.outcome is None and "score_bounds" in graph.features:
            is_known = chance.random() < 0.8
            node = node._replace(bounds=_loosened(graph, *ranges[index], chance) if is_known else None)
        if node.outcome is None and "solving_moves" in graph.features:
            may_skip = _skippable(minimax, ranges, index, chance)
            needed = [not (skippable and chance.random() < 0.6) for skippable in may_skip]
            edges = (edge._replace(needed=need) for edge, need in zip(node.edges, needed, strict=True))
            node = node._replace(edges=tuple(edges))
        nodes.append(node)
    return graph.with_nodes(nodes)


def _skippable(minimax, ranges, index, chance):
    graph = minimax.graph
    edges = graph.nodes[index].edges
    if has_cycles(
        graph.features
    ):  # which move is perfect may depend on the history, so skip only what never is
        return [_edge_range(graph, ranges, index, edge)[1] < ranges[index][0] for edge in edges]
    worths = minimax.move_worths(State(index), math.inf)
    kept = chance.choice([slot for slot, worth in enumerate(worths) if worth == max(worths)])
    return [slot != kept for slot in range(len(edges))]


def _top_result(graph):
    if "scored" not in graph.features:
        return 1
    return LAST_LAYER if "plies_to_end" in graph.features else TOP_LEVEL


def _result_ranges(graph):
    """For each node, the lowest and highest result under perfect play, whatever the history."""
    top = _top_result(graph)
    ranges = [(-top, top)] * len(graph.nodes)
    for _ in range(
        3 if has_cycles(graph.features) else 1
    ):  # true after any number of passes, and tighter with each
        for index, node in reversed(list(enumerate(graph.nodes))):
            if node.outcome is None:
                lows, highs = zip(*(_edge_range(graph, ranges, index, e) for e in node.edges), strict=True)
                ranges[index] = max(lows), max(highs)
            else:
                result = node.outcome if "scored" in graph.features else sign(node.outcome)
                ranges[index] = result, result
    return ranges


def _edge_range(graph, ranges, index, edge):
    low, high = ranges[target_of(index, edge)]
    if edge.reversible:  # it may repeat a position, or reach the limit
        low, high = min(low, 0), max(high, 0)
    return (-high, -low) if edge.swaps_turn else (low, high)


def _loosened(graph, low, high, chance):
    top = _top_result(graph)
    low, high = max(-top, low - chance.choice((0, 0, 1, 2))), min(top, high + chance.choice((0, 0, 1, 2)))
    if "scored" in graph.features:
        return low, high
    return -TOP_LEVEL if low < 0 else low, TOP_LEVEL if high > 0 else high  # a win may have any size
