"""Graphs as bytes, which a board holds in a field. So one compiled class can play every graph."""

from tests.oracle.graphs import LAST_LAYER, MOST_EDGES, MOST_PLACES, TOP_LEVEL

# A node's cells, followed by those of its edges
OUTCOME, EVALUATION, LOWEST, HIGHEST, FLAGS, EDGE_COUNT, FIRST_EDGE = range(7)
PLACE, TWIST, MOVE_VALUE, EDGE_FLAGS, EDGE_CELLS = range(5)

FORCING, WORTH_STORING, HAS_IMAGES = 1, 2, 4
SWAPS_TURN, REVERSIBLE, NOISY, DUPLICATED, NEEDED = 1, 2, 4, 8, 16

NODE_CELLS = FIRST_EDGE + MOST_EDGES * EDGE_CELLS
GRAPH_CELLS = 2 * MOST_PLACES * NODE_CELLS
ZERO = 64  # the cell for level 0
RUNNING = 0  # in place of an outcome


def cells_of(graphs):
    """Always of one size, since another would be another compile."""
    return b"".join(map(_graph_cells, graphs)).ljust(2 * GRAPH_CELLS, b"\0")


def _graph_cells(graph):
    top = LAST_LAYER if "plies_to_end" in graph.features else TOP_LEVEL
    return b"".join(_node_cells(node, top) for node in graph.nodes).ljust(GRAPH_CELLS, b"\0")


def _node_cells(node, top):
    lowest, highest = node.bounds or (-top, top)
    cells = [
        RUNNING if node.outcome is None else ZERO + node.outcome,
        ZERO + node.evaluation,
        ZERO + lowest,
        ZERO + highest,
        FORCING * node.forcing | WORTH_STORING * node.worth_storing | HAS_IMAGES * node.has_images,
        len(node.edges),
    ]
    for edge in node.edges:
        flags = SWAPS_TURN * edge.swaps_turn | REVERSIBLE * edge.reversible | NOISY * edge.noisy
        flags |= DUPLICATED * edge.duplicated | NEEDED * edge.needed
        cells += edge.place, edge.twist, edge.move_value, flags
    return bytes(cells).ljust(NODE_CELLS, b"\0")
