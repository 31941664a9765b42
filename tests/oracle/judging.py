"""Holds an answer against what docs/searching.md promises."""

import math
import random

from tests.oracle.graphs import LAST_LAYER
from tests.oracle.minimax import DRAW, sign
from tests.oracle.notations import score_of

_CLASSES = {"win": 1, "loss": -1, "draw": 0, None: 0}
_WHOLE_PV_NODES = 200  # in a larger tree, a solve may stop looking for the rest of its line


class Wrong(Exception):
    """The arguments are the promise that is broken, and the facts."""


def _expect(promise, got, wanted):
    if got != wanted:
        raise Wrong(promise, f"got {got}, wanted {wanted}")


def _expect_at_most(promise, low, high):
    if not low <= high:
        raise Wrong(promise, f"{low} is above {high}")


class Judge:
    """For one question. Moves are compared as the slots of their edges, and worths in the game's scale."""

    def __init__(self, edition, boards, question, has_book=False):
        self.has_book = has_book
        self.minimax, self.scale, self.graph = edition.minimax, edition.scale, edition.graph
        self.boards, self.question, self.options = boards, question, question.options
        self.root = question.root(self.minimax)
        self.board = boards.at(question.start, question.played)
        self.weak = question.options.get("weak", False)

    def check(self, answer, ask_fresh_engine):
        """Raises `Wrong`. The fresh engine decides only what the docs leave open but call repeatable."""
        self.is_unfinished = answer.bounds is not None
        if self.minimax.outcome(self.root) is not None:
            self._check_finished_game(answer)
            return
        for line in answer.lines:
            self._check_pv(line)
            self._check_proof(line, is_best=line is answer.lines[0] and answer.bounds is None)
        kind = self.question.kind
        if answer.bounds is not None:
            _expect("only a stopped solve has bounds", kind, "stopped")
            self._check_bounds(*answer.bounds)
        elif kind in ("depth", "depth_or_nodes"):
            depth = self.options["depth"] if kind == "depth" else answer.depth
            if depth > 0:
                self._check_values(answer, depth)
                self._check_choice(answer, depth, ask_fresh_engine)
        elif kind not in ("nodes", "selective"):
            _expect("a finished search has proved every line", all(x.outcome for x in answer.lines), True)
            self._check_values(answer, math.inf)
            if kind in ("solve", "weak"):
                self._check_choice(answer, math.inf, ask_fresh_engine)

    # Values

    def _in_scale(self, worth):
        kind, size = worth
        if self.weak:
            return kind, 0
        return kind, score_of(size, self.scale) if self.minimax.scored or kind == 0 else size

    def _move_worths(self, depth):
        return [self._in_scale(worth) for worth in self.minimax.move_worths(self.root, depth)]

    def _claimed_worth(self, line):
        kind = _CLASSES[line.outcome]
        if line.outcome and (self.weak or not self.minimax.scored):
            _expect("a proven score is the sign", line.score, kind)
        if self.weak:
            return kind, 0
        if kind and not self.minimax.scored:
            if line.plies is None:  # from a weak solve's proof, which says only "at some time"
                may_lack = self.has_book or self.is_unfinished
                _expect("only a book or an unfinished solve proves a win without its plies", may_lack, True)
                return kind, -kind * math.inf
            return kind, -kind * line.plies
        return kind, line.score

    def _check_finished_game(self, answer):
        (line,) = answer.lines
        _expect("a finished game has no move", (line.move, line.pv), (None, ()))
        _expect("a finished game is proven", line.outcome is None, False)
        _expect("the value", self._claimed_worth(line), self._in_scale(self.minimax.worth(self.root, 0)))

    def _check_values(self, answer, depth):
        worths, slots = self._move_worths(depth), self._root_order()
        count = len(slots) if self.options.get("all_moves") else self.options.get("multipv", 1)
        claimed = [self._claimed_worth(line) for line in answer.lines]
        _expect("the value", claimed, sorted((worths[slot] for slot in slots), reverse=True)[:count])
        chosen = self._slots(answer)
        _expect("the move has the value", [worths[slot] for slot in chosen], claimed)
        for slot in chosen:
            _expect_at_most("each line has a move of its own", chosen.count(slot), slots.count(slot))

    def _check_proof(self, line, is_best):
        """A win is at least as good as claimed, a loss at least as bad, and a draw is a draw."""
        if line.outcome is None:
            _expect("only a proof has plies", line.plies, None)
            return
        claimed, worths = self._claimed_worth(line), self._move_worths(math.inf)
        truth = worths[self.board.slot_of(line.move)]
        _expect("what is proven is true", _CLASSES[line.outcome], truth[0])
        if line.outcome != "loss":
            _expect_at_most("what is proven is true", claimed, truth)
        if line.outcome != "win":
            _expect_at_most("what is proven is true", max(worths) if is_best else truth, claimed)
        is_early = self.is_unfinished and line.plies is None
        if "plies_to_end" in self.graph.features and claimed[0] and not (self.weak or is_early):
            plies = LAST_LAYER - abs(line.score) - self.graph.layer_of(self.root.index)
            _expect("the plies follow from the margin", line.plies, plies)

    def _check_bounds(self, lowest, highest):
        kind, size = self.minimax.worth(self.root, math.inf)
        truth = score_of(size, self.scale) if self.minimax.scored else kind
        if self.weak:  # its bounds may be margins or signs
            truth, lowest, highest = kind, lowest and sign(lowest), highest and sign(highest)
        _expect_at_most("a stopped solve's bounds hold", -math.inf if lowest is None else lowest, truth)
        _expect_at_most("a stopped solve's bounds hold", truth, math.inf if highest is None else highest)

    # The choice among equal moves

    def _slots(self, answer):
        return [self.board.slot_of(line.move) for line in answer.lines]

    def _root_order(self):
        edges = self.graph.nodes[self.root.index].edges
        slots = [*range(len(edges)), *(slot for slot, edge in enumerate(edges) if edge.duplicated)]
        random.Random(self.options["seed"]).shuffle(slots)
        return sorted(slots, key=lambda slot: -edges[slot].move_value)

    def _check_choice(self, answer, depth, ask_fresh_engine):
        if not self._is_choice_open(answer, depth):
            _expect("the tie rule", self._slots(answer), self._by_tie_rule(depth, len(answer.lines)))
        elif self.question.kind != "depth_or_nodes" and not (self.has_book and depth == math.inf):
            ours, theirs = (
                [(self.board.slot_of(line.move), line.outcome) for line in each.lines]
                for each in (answer, ask_fresh_engine())
            )
            _expect("a fresh engine's move", ours, theirs)

    def _is_choice_open(self, answer, depth):
        """A move that proves a draw goes before its equals, and a solve may deepen as far as it likes."""
        if depth == math.inf:
            return bool(self.minimax.draw_at)
        may_have_proved_draw = len(answer.lines) > 1 or answer.lines[0].score == 0
        return may_have_proved_draw and DRAW in self.minimax.move_worths(self.root, math.inf)

    def _by_tie_rule(self, last_depth, count):
        """For each line, the move that it had at the depth before, or else the first in the root's order."""
        order, chosen = self._root_order(), []
        for depth in [math.inf] if last_depth == math.inf else range(1, last_depth + 1):
            worths, before, chosen = self._move_worths(depth), chosen, []
            for rank in range(count):
                left = [place for place in range(len(order)) if place not in chosen]
                best = max(worths[order[place]] for place in left)
                equals = [place for place in left if worths[order[place]] == best]
                chosen.append(before[rank] if before and before[rank] in equals else equals[0])
        return [order[place] for place in chosen]

    # The expected line

    def _check_pv(self, line):
        """It is legal from first to last. In a solve without a horizon, each of its moves is perfect."""
        _expect("the pv starts with the move", line.pv[:1], (line.move,))
        is_perfect = self.question.kind == "solve" and not self.minimax.draw_at
        board, state = self.boards.at(self.question.start, self.question.played), self.root
        for ply, move in enumerate(line.pv):
            _expect("the pv ends with the game", self.minimax.outcome(state), None)
            try:
                slot = board.slot_of(move)
            except ValueError:
                raise Wrong("the pv is legal", f"not at ply {ply} of {line.pv}") from None
            if is_perfect and ply > 0:
                worths = self.minimax.move_worths(state, math.inf)
                _expect("a solve's pv is perfect", worths[slot], max(worths))
            board.play(move)
            state = self.minimax.steps(state)[slot].state
        is_small = self.minimax.tree_size(self.root, math.inf) <= _WHOLE_PV_NODES if is_perfect else False
        if is_small and not self.has_book:  # a book's line ends where the book does
            _expect("a small solve's pv ends the game", self.minimax.outcome(state) is None, False)
