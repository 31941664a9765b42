"""Random game graphs: layers of a few places, so that lines keep meeting, and scores full of ties.

A node is a place with a mover, and has the index `2 * place + turn`. Its scores are levels, small ints that
a scale turns into the game's own. A position is a node and one of three facings, which only rename its moves.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from tests.oracle.features import has_cycles, shortest_cycle

MOST_PLACES = 48
MOST_EDGES = 4
FACINGS = 3
TOP_LEVEL = 4
LAST_LAYER = 12  # with `plies_to_end`, a game that ends in layer n has the margin LAST_LAYER - n


class Edge(NamedTuple):
    place: int
    swaps_turn: bool
    twist: int  # added to the facing
    reversible: bool
    noisy: bool
    duplicated: bool
    move_value: int
    needed: bool = True  # one of `solving_moves`


class Node(NamedTuple):
    outcome: int | None
    evaluation: int
    forcing: bool
    worth_storing: bool
    has_images: bool
    edges: tuple[Edge, ...]
    bounds: tuple[int, int] | None = None


@dataclass(frozen=True)
class Graph:
    features: frozenset
    layers: int
    width: int
    nodes: tuple[Node, ...] = ()

    @property
    def is_impartial(self):
        return not self.features.isdisjoint({"colour_swap", "impartial_key"})

    def layer_of(self, index):
        return index // 2 // self.width

    def with_nodes(self, nodes):
        """In an impartial game the second mover gets the first one's nodes."""
        if self.is_impartial:
            nodes = [nodes[index & ~1] for index in range(len(nodes))]
        return replace(self, nodes=tuple(nodes))


def target_of(index, edge):
    return 2 * edge.place + (index & 1 ^ edge.swaps_turn)


def move_number(slot, facing):
    """Facings give the same numbers to different edges, so a move that is mapped back wrongly is wrong."""
    return (slot + 2 * facing) % (2 * FACINGS)


def random_graph(features, chance):
    if "long_lines" in features:
        layers, width = MOST_PLACES // 2, 2
    elif has_cycles(features):
        layers, width = chance.randint(2, 6), 4 if "cycle_4" in features else chance.choice((2, 2, 2, 4))
    else:
        width = chance.choice((2, 4, 4, 6))
        layers = chance.randint(6, min(LAST_LAYER - 1, MOST_PLACES // width))
    graph = Graph(features, layers, width)
    maker = _NodeMaker(graph, chance)
    return graph.with_nodes([maker.node(index) for index in range(2 * layers * width)])


def varied(graph, chance):
    """The same game under another setting: other evaluations, or other rules at some of its nodes."""
    maker = _NodeMaker(graph, chance)
    if chance.random() < 0.3:
        return graph.with_nodes([node._replace(evaluation=maker.evaluation()) for node in graph.nodes])
    return graph.with_nodes(
        [maker.node(index) if chance.random() < 0.3 else node for index, node in enumerate(graph.nodes)]
    )


def _finished(outcome):
    return Node(outcome, evaluation=0, forcing=False, worth_storing=True, has_images=False, edges=())


class _NodeMaker:
    """Its odds differ from graph to graph: some are drawish, some noisy, some full of cycles."""

    def __init__(self, graph, chance):
        self.graph, self.features, self.chance = graph, graph.features, chance
        self.is_long = "long_lines" in graph.features
        self.spread = chance.choice((1, 2, TOP_LEVEL, TOP_LEVEL))
        self.is_blind = chance.random() < 0.3  # like a game with no evaluate()
        self.end_odds = 0.01 if self.is_long else chance.choice((0.02, 0.08, 0.16))
        self.extra_turn_odds = chance.choice((0.15, 0.35, 0.5))
        self.draw_odds = chance.choice((0, 0.2, 0.5))
        self.noise_odds = 0.85 if self.is_long else chance.choice((0.15, 0.3, 0.6))
        # Where early draws lie beside open lines, a score of 0 is often nearly a proof.
        self.early_draw_odds = 0.25 if self.is_blind and not self.is_long else 0
        self.cycle_odds = chance.choice((0.3, 0.45, 0.6)) if has_cycles(self.features) else 0
        self.edge_counts = (1, 1, 2) if self.is_long else (1, 2, 2, 3, 3, MOST_EDGES)
        if (
            has_cycles(self.features) and chance.random() < 0.5
        ):  # with few ways out, repetitions decide the result
            self.edge_counts, self.cycle_odds = (1, 2, 2), 0.7
            self.noise_odds, self.draw_odds, self.early_draw_odds = chance.choice((0.3, 0.7)), 0, 0

    def happens(self, feature, odds):
        return feature in self.features and self.chance.random() < odds

    def evaluation(self):
        return 0 if self.is_blind else self.chance.randint(-self.spread, self.spread)

    def node(self, index):
        chance, layer = self.chance, self.graph.layer_of(index)
        if layer == self.graph.layers - 1 or (layer > 0 and chance.random() < self.end_odds):
            return _finished(self.outcome(layer))
        if layer > 0 and chance.random() < self.early_draw_odds:
            return _finished(0)
        edges = tuple(self.edge(index) for _ in range(chance.choice(self.edge_counts)))
        return Node(
            outcome=None,
            evaluation=self.evaluation(),
            forcing=self.happens("is_forcing", self.noise_odds)
            and all(self.may_be_noisy(index, edge.place) for edge in edges),
            worth_storing=not self.happens("worth_storing", 0.3),
            has_images=chance.random() < 0.85,
            edges=edges,
        )

    def outcome(self, layer):
        if self.chance.random() < self.draw_odds:
            return 0
        size = LAST_LAYER - layer if "plies_to_end" in self.features else self.chance.randint(1, self.spread)
        return self.chance.choice((-size, size))

    def may_be_noisy(self, index, place):
        """Quiescence may go round in circles only where a rule ends them."""
        return "endless" not in self.features or self.graph.layer_of(2 * place) > self.graph.layer_of(index)

    def edge(self, index):
        chance = self.chance
        stays = chance.random() < self.cycle_odds
        place, swaps_turn = self.destination(index, stays)
        return Edge(
            place=place,
            swaps_turn=swaps_turn,
            twist=chance.randrange(FACINGS) if self.happens("rotations", 0.2 if stays else 1) else 0,
            reversible=stays or self.happens("reversible_plies", 0.4),
            noisy=self.happens("noisy_moves", self.noise_odds) and self.may_be_noisy(index, place),
            duplicated=self.happens("duplicate_moves", 0.25),
            move_value=chance.randrange(3) if "move_value" in self.features else 0,
        )

    def destination(self, index, stays):
        """Some moves skip a layer, so that a position comes up at different plies."""
        graph, chance = self.graph, self.chance
        here, turn = divmod(index, 2)
        skips = "plies_to_end" not in self.features and not self.is_long and chance.random() < 0.2
        layer = min(graph.layer_of(index) + (0 if stays else 1 + skips), graph.layers - 1)
        if stays and shortest_cycle(self.features) == 4:
            swaps_turn = "turnless_key" in self.features or not self.happens(
                "extra_turns", self.extra_turn_odds
            )
            return layer * graph.width + (here + 1) % 4, swaps_turn
        place = layer * graph.width + chance.randrange(graph.width)
        swaps_turn = not self.happens("extra_turns", self.extra_turn_odds)
        if "turnless_key" in self.features:  # odd places are the second player's
            place = place & ~1 | turn ^ swaps_turn
        if place == here and not swaps_turn and shortest_cycle(self.features) > 1:
            return place ^ 1, True
        return place, swaps_turn
