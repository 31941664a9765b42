"""A shared node, and whether a cutoff is likely there. A move searched beside the one that cuts is wasted."""

from __future__ import annotations

from parsearch.search.constants import SOLVING
from parsearch.search.entry import depth_of
from parsearch.search.graph_history import PathNode

CROWD = 6
"""So many workers lose more by treading on each other in a small subtree than by speculating."""

_PLACES = 62  # in a word of bits. All later ones count as this one
_LIKELY_CUTOFFS = 3  # the moves of a cut node that may each well cut off
_LARGE_MOVE_NODES = 70_000  # for each further worker
_LARGE_FOR_HOSTS = 3_000_000  # who hear of each other's claims late


class SharedNode(PathNode):
    shared: bool  # whether other workers can see this node, under the two keys
    split: bool  # whether they can see its children too
    by_position: bool  # whether the keys stand for the position, or for the path to it
    key_a: int
    key_b: int
    is_cut_node: bool  # whether one of the first moves is expected to cut off
    may_postpone: bool  # whether the current move should wait if it is another worker's
    postponed: int  # moves that were made to wait
    postponed_places: int  # a bit for the place that each had in the order
    restarts: int  # how often this worker dropped its first move to follow another's

    # For `Waste`
    is_ahead: bool  # whether the current move comes before one that was postponed
    move_began: int
    ahead_nodes: int


def first_place(node: SharedNode) -> int:
    """That of the current move in the node's order, before any was postponed."""
    if not node.shared:
        return node.searched
    places, earlier = node.postponed_places, node.searched - (node.count - node.postponed)
    if earlier < 0:
        return node.searched + node.postponed
    for _ in range(earlier):
        places &= places - 1
    return (places & -places).bit_length() - 1 if places != 0 else _PLACES


def note_postponed(node: SharedNode) -> None:
    place = node.searched + node.postponed
    node.postponed_places |= 1 << place if place < _PLACES else 0
    node.postponed += 1


def child_is_cut_node(parent: SharedNode, child: SharedNode) -> bool:
    """Knuth and Moore's node types: a move that should fail low leaves the opponent a cutoff to find.

    Only a cut node's first moves should fail high, and those leave a cutoff to find if the mover stays.
    """
    should_fail_high = parent.is_cut_node and parent.searched < _LIKELY_CUTOFFS
    return child.beta - child.alpha == 1 and should_fail_high == (child.mover == parent.mover)


def moves_together(node: SharedNode, nodes: int, workers: int, has_peers: bool) -> int:
    """How many of the node's moves all workers search together, where it has taken so many nodes by now.

    In a solve, a later move cuts off about once in 30 below a cut node's first move, and once in 7 elsewhere.
    Large moves have such safe nodes below them, and small ones have no room for all the workers.
    """
    if depth_of(node.depth_mode) != SOLVING:
        return _LIKELY_CUTOFFS if node.is_cut_node else 1
    usual = 2 if node.is_cut_node and workers < CROWD else 1
    large = _LARGE_FOR_HOSTS if has_peers else _LARGE_MOVE_NODES * (workers - 1)
    if node.beta - node.alpha > 1 or nodes <= large * node.searched:
        return usual
    is_below_eldest = node.ply > 0 and node.parent().is_cut_node and node.parent().searched == 0
    return 2 if is_below_eldest and not node.is_cut_node else usual + 4
