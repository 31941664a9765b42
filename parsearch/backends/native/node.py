"""A compiled node: its place on the stack, its keys and its moves, and here what the game says of it."""

from __future__ import annotations

from parsearch.backends.native.move_lists import count_moves
from parsearch.backends.native.network import NativeNetwork
from parsearch.backends.native.program import Sizes, sent_words
from parsearch.backends.native.repetition import RepeatingNode
from parsearch.backends.native.saving import SavingNode
from parsearch.backends.native.set_order import in_every_order
from parsearch.backends.native.stack import not_nan
from parsearch.backends.native.surveyed_children import SurveyingNode
from parsearch.backends.native.words import copy_words
from parsearch.compiler.intrinsics import OwnWords, numeric, take_order_status, words_from
from parsearch.compiler.structs import inline
from parsearch.network.weights import expected_score
from parsearch.search.compiling import out_of_line
from parsearch.search.constants import MAX_PV
from parsearch.search.score import Scale, float_at
from parsearch.search.traits import Traits


class NativeNode(RepeatingNode, SavingNode, SurveyingNode):
    scale: Scale
    pv_length: int
    pv: OwnWords

    def __init__(self, traits: Traits, scale: Scale, sizes: Sizes, network: NativeNetwork) -> None:
        self.traits, self.scale, self.sizes, self.network = traits, scale, sizes, network
        self.board, self.pv = inline(sizes.board, is_board=True), inline(MAX_PV)
        self.key = inline(sent_words(traits, sizes))
        self.rest_of_key = self.rest_on_path = inline(sizes.rest_of_key)
        self.cells = inline(sizes.packed * sizes.digests_cells)

    def result(self) -> int | None:
        outcome = in_every_order(self.board.outcome)
        if outcome is None:
            return None
        result = numeric(outcome)
        return self.scale.of_result(self.held(result) if self.traits.scored else not_nan(result))

    def evaluate(self) -> int:
        if not self.sizes.has_network:
            return self.own_evaluation()
        scale, score = self.scale, self.network.score(self.board, self.static_input())
        if self.traits.has_chance:
            return scale.of_score(expected_score(score, min(self.network.unit(), float_at(scale.MATE))))
        return scale.of_score(score)

    def static_input(self) -> int:
        if not self.network.reads_static():
            return 0
        return self.network.static_input(not_nan(numeric(in_every_order(self.board.evaluate))))

    def evaluator(self) -> NativeNetwork:
        return self.network

    def own_evaluation(self) -> int:
        return self.scale.of_score(self.held(numeric(in_every_order(self.board.evaluate))))

    def held(self, score: float) -> float:
        if not self.scale.holds(score):
            raise ValueError
        return score

    def value_bounds(self, alpha: int) -> tuple[int, int]:
        lowest, highest = self.board.score_bounds(self.scale.to_target(alpha))
        return self.scale.of_bounds(not_nan(numeric(lowest)), not_nan(numeric(highest)))

    def is_forcing(self) -> bool:
        return bool(in_every_order(self.board.is_forcing))

    @out_of_line
    def count_noisy_moves(self) -> int:
        count = count_moves(self.board.noisy_moves)
        take_order_status()
        return count

    def worth_storing(self) -> bool:
        return bool(self.board.worth_storing())

    def clear_pv(self) -> None:
        self.pv_length = 0

    def extend_pv(self) -> None:
        child = self.child()
        self.pv_length = min(child.pv_length + 1, MAX_PV)
        self.pv[0] = self.move
        copy_words(words_from(self.pv, 1), child.pv, self.pv_length - 1)
