"""Random questions about a game, each small enough to be answered in milliseconds."""

import math
from typing import NamedTuple

from tests.oracle.features import ply_limit
from tests.oracle.graphs import FACINGS, LAST_LAYER
from tests.oracle.minimax import State

UNLIMITED_NODES = 10**9  # such a search ends only because its result is proven

_KINDS = {"depth": 8, "solve": 4, "weak": 3, "nodes": 3, "unlimited": 1, "depth_or_nodes": 1, "stopped": 1}
_KINDS |= {"selective": 4}
_ENDLESS_KINDS = ("depth", "depth", "depth_or_nodes")


class Question(NamedTuple):
    kind: str
    edition: int
    start: State
    played: tuple[int, ...]  # the edges from `start` to the root, which make the game's history
    options: dict  # for `search` or `solve`; `nodes` in a solve stops it early

    @property
    def is_solve(self):
        return self.kind in ("solve", "weak", "stopped")

    @property
    def reach(self):
        """The depth of the tree that it may take to answer. A limit on nodes keeps any tree small."""
        return 1 if self.kind == "nodes" else self.options.get("depth", math.inf)

    def root(self, minimax):
        state = self.start
        for slot in self.played:
            state = minimax.steps(state)[slot].state
        return state


def random_questions(editions, count, most_nodes, chance):
    """Their roots lie close together, so that each meets what those before it left in the table."""
    edition, question = 0, None
    for _ in range(count):
        if chance.random() < 0.4:
            edition = chance.randrange(len(editions))
        minimax = editions[edition].minimax
        echo = _echo(question._replace(edition=edition), minimax, chance) if question else None
        if echo and chance.random() < 0.5 and minimax.tree_size(echo.root(minimax), echo.reach) <= most_nodes:
            question = echo
        else:
            question = _random_question(edition, minimax, most_nodes, chance)
        yield question


def _echo(question, minimax, chance):
    """The last question, about a root that only just differs. Its tree is full of entries that nearly fit."""
    graph, start = minimax.graph, question.start
    played, root = [], start
    for slot in question.played:  # under another setting, the same moves may not all be there
        if minimax.outcome(root) is None and slot < len(minimax.steps(root)):
            played.append(slot)
            root = minimax.steps(root)[slot].state
    options = question.options | {"seed": chance.randrange(100)}
    change = chance.choice(("image", "move", *["history"] * 3 * bool(minimax.draw_at)))
    if change == "image":
        facing = chance.randrange(FACINGS) if "rotations" in graph.features else 0
        start = start._replace(index=start.index ^ graph.is_impartial, facing=facing)
    elif change == "history":
        for _ in range(20):
            start = _random_start(graph, graph.layer_of(root.index), chance)
            played, other = _random_walk(minimax, start, chance)
            if other.index == root.index and other != root:
                break
    else:
        if minimax.outcome(root) is None:
            played.append(chance.randrange(len(minimax.steps(root))))
        if options.get("depth", 0) > 1:
            options["depth"] -= 1
    echo = question._replace(start=start, played=tuple(played), options=options)
    return echo if minimax.outcome(echo.root(minimax)) is None else None


def _random_question(edition, minimax, most_nodes, chance):
    graph = minimax.graph
    if "endless" in graph.features:
        kind = chance.choice(_ENDLESS_KINDS)
    else:
        (kind,) = chance.choices(list(_KINDS), list(_KINDS.values()))
    least_depth = 1 if kind in ("depth", "depth_or_nodes", "nodes", "selective") else math.inf
    for attempt in range(1000):  # later layers have smaller trees
        start = _random_start(graph, min(attempt // 2, graph.layers - 1), chance)
        played, root = _random_walk(minimax, start, chance)
        if minimax.tree_size(root, least_depth) <= most_nodes:
            break

    options = {"seed": chance.randrange(100)}
    if kind in ("depth", "depth_or_nodes", "selective"):
        depth = chance.randint(1, min(graph.layers + 3, LAST_LAYER))
        while minimax.tree_size(root, depth) > most_nodes:
            depth -= 1
        options["depth"] = depth
    if kind in ("nodes", "depth_or_nodes", "stopped"):
        options["nodes"] = int(2 ** chance.uniform(1, 7 if kind == "stopped" else 9))
    if kind == "unlimited":
        options["nodes"] = UNLIMITED_NODES
    if kind == "selective" or (kind in ("nodes", "unlimited") and chance.random() < 0.5):
        options["selective"] = True
    if kind == "weak" or (kind == "stopped" and chance.random() < 0.3):
        options["weak"] = True
    question = Question(kind, edition, start, played, options)
    if chance.random() < 0.25:
        options |= {"all_moves": True} if question.is_solve else {"multipv": chance.choice((2, 3, 9))}
    return question


def _random_start(graph, layer, chance):
    place = layer * graph.width + chance.randrange(graph.width)
    turn = place & 1 if "turnless_key" in graph.features else chance.randrange(2)
    facing = chance.randrange(FACINGS) if "rotations" in graph.features else 0
    limit = ply_limit(graph.features)
    clock = max(0, limit - chance.choice((1, 2, 3, 4, 5, 6, 8, 12, 24, 24))) if limit else 0  # as in a FEN
    return State(2 * place + turn, facing, clock)


def _random_walk(minimax, state, chance):
    """It likes moves that can be repeated, and now and then goes on into a finished game."""
    played = []
    for _ in range(chance.choice((0, 1, 2, 3, 4, 6) if minimax.draw_at else (0, 0, 1, 2))):
        if minimax.outcome(state) is not None:
            break
        steps = minimax.steps(state)
        (slot,) = chance.choices(range(len(steps)), [6 if step.state.earlier else 1 for step in steps])
        if minimax.outcome(steps[slot].state) is None or chance.random() < 0.03:
            played.append(slot)
            state = steps[slot].state
    return tuple(played), state
