"""A solve learns its move order as it goes, from the nodes that it proves.

A node that reaches beta teaches the value 1. One that does not teaches less, and the less the smaller its
subtree was among those of its ply. So of several moves that all cut off, the one with the short proof comes
first. Workers send each other their lessons, which keeps their orders alike, and so their lines transposing.
"""

from __future__ import annotations

from parsearch.compiler.intrinsics import OwnWords, float_bits, float_of_bits, local_words, words_from
from parsearch.compiler.memory import WORD, allocate_words
from parsearch.search.backend import SurveyingPly
from parsearch.search.compiling import out_of_line
from parsearch.search.entry import PROVING
from parsearch.search.node import Node
from parsearch.search.score import Scale, float_order
from parsearch.search.sharing.stream import ENTRY, KEY, LESSON, REST, Stream
from parsearch.search.solving.hint import HINT_WORDS, Hint
from parsearch.search.solving.order_network import ROW, OrderNetwork, logistic
from parsearch.search.traits import Traits

MOST_MOVES = 1024  # as many as the table takes notes on

_MOVER, _HINT, _INPUTS = range(3)  # the words of a note

# The words of `knowledge`. The network's rows follow.
_LESSONS, _OF_EVALUATION, _OF_MOVE_VALUE, _ROWS = 0, 8, 8 + HINT_WORDS, 8 + 2 * HINT_WORDS

_PLIES = 256  # later ones count as the last
_SIZES, _SAMPLES = 0, _PLIES  # the rows of `by_ply`
_MANY_SAMPLES = 500
_COUNTED_PLIES = 64

_SMALL, _SMALL_A_LESSON = 20, 8  # of the subtrees with fewer nodes than the first, one in so many teaches
_EARLY_PACE, _EARLY_LESSONS = 6.0, 50_000  # the steps are that much larger at first, and half so by then


class LearningNode(Node, SurveyingPly):
    is_surveyed: bool  # whether its moves were played and ordered, and those that end the game are gone
    listed: int  # the moves that it had before
    has_key: bool  # from its parent's survey
    last_win: int  # the code of the move that last won at once at this ply


class LearnedOrder:
    traits: Traits
    scale: Scale
    stream: Stream
    network: OrderNetwork
    evaluation: Hint
    move_value: Hint
    knowledge: OwnWords  # all that a book keeps
    by_ply: OwnWords
    finished: OwnWords  # subtrees at each ply, in whatever order, for a `Race`
    notes: OwnWords  # on the children of the node that is being surveyed
    inputs: OwnWords  # of the lesson at hand
    is_on: bool
    is_counting: bool  # those
    small_subtrees: int
    listeners: int  # the other workers. Each hears one lesson in so many, and so as many as it has itself
    unsent: int

    def __init__(self, traits: Traits, scale: Scale, stream: Stream) -> None:
        self.traits, self.scale, self.stream, self.network = traits, scale, stream, OrderNetwork(traits)
        self.evaluation, self.move_value = Hint(), Hint()
        self.is_counting, self._finished = False, allocate_words(_COUNTED_PLIES)
        self.forget()

    # For Python

    def forget(self) -> None:
        self.is_on, self.small_subtrees, self.unsent = False, 0, 0
        self._memory: memoryview | None = None

    def begin(self, listeners: int) -> None:
        self.is_on, self.is_counting, self.listeners = False, False, listeners

    def has_learned(self) -> bool:
        return self._memory is not None

    def turn_on(self) -> None:
        if self._memory is None:
            self.load(bytes(WORD * _ROWS) + self.network.first_weights())
        self.is_on = True

    def load(self, knowledge: bytes) -> None:
        self.knowledge = self._memory = words = allocate_words(len(knowledge) // WORD)
        words.cast("B")[:] = knowledge
        self.evaluation.words, self.move_value.words = words[_OF_EVALUATION:], words[_OF_MOVE_VALUE:]
        self.network.rows = words[_ROWS:]
        self.by_ply, self.inputs = allocate_words(2 * _PLIES), allocate_words(self.stream.size.key)
        self.notes = allocate_words(MOST_MOVES * (_INPUTS + self.traits.input_words))

    def saved(self) -> bytes:
        return bytes(self._memory or b"")

    def take_finished(self) -> list[int]:
        """The count of subtrees at each ply, since the last call."""
        counts = self._finished.tolist() if self.is_counting else []
        self.finished = self._finished = allocate_words(_COUNTED_PLIES)
        self.is_counting = True
        return counts

    # For the search

    def takes(self, node: LearningNode) -> bool:
        """Whether its moves are to be surveyed."""
        return self.is_on and node.depth_mode == PROVING and node.count <= MOST_MOVES

    def note_finished(self, node: LearningNode, has_cut_off: bool, nodes: int) -> None:
        if node.ply == 0 or node.depth_mode != PROVING:
            return
        if self.is_counting and node.ply < _COUNTED_PLIES:
            self.finished[node.ply] += 1
        if node.is_surveyed:
            self.learn(node, has_cut_off, nodes)

    def note_on(self, index: int) -> OwnWords:
        return words_from(self.notes, index * (_INPUTS + self.traits.input_words))

    def take_note(self, index: int, node: LearningNode, child: LearningNode) -> None:
        note = self.note_on(index)
        note[_MOVER], note[_HINT] = child.mover, float_bits(self.hinted_value(node, child))
        child.read_inputs(words_from(note, _INPUTS))

    def rank_moves(self, node: LearningNode) -> None:
        """From the notes on its children."""
        network, own_inputs, sums = self.network, local_words(self.traits.input_words), local_words(ROW)
        node.read_inputs(own_inputs)
        network.add_up(sums, 1 - node.mover, own_inputs)
        for index in range(node.count):
            note = self.note_on(index)
            hint, inputs = float_of_bits(note[_HINT]), words_from(note, _INPUTS)
            if note[_MOVER] == node.mover:
                value = hint + network.value(node.mover, inputs)
            else:
                value = -hint - network.value_beside(sums, own_inputs, 1 - node.mover, inputs)
            node.rank_child(index, float_order(value) >> 18)

    def asks_evaluation(self) -> bool:
        return self.traits.may_look_ahead and self.evaluation.helps()

    def hinted_value(self, node: LearningNode, child: LearningNode) -> float:
        """What the game's own guesses add to the child's value."""
        value = 0.0
        if self.asks_evaluation():
            value += self.evaluation.log_odds(self.evaluation_of(child))
        if self.traits.has_move_values and self.move_value.helps():
            value += _sign_of(node, child) * self.move_value.log_odds(node.move_value())
        return value

    def evaluation_of(self, node: LearningNode) -> float:
        return self.scale.difference(node.evaluate(), 0)

    @out_of_line
    def learn(self, node: LearningNode, has_cut_off: bool, nodes: int) -> None:
        if nodes < _SMALL:
            self.small_subtrees += 1
            if self.small_subtrees % _SMALL_A_LESSON != 0:
                return
        node.read_inputs(self.inputs)
        target = 1.0 if has_cut_off else logistic(self.excess_size(node.ply, nodes))
        value = self.take_step(node.mover, self.inputs, target)
        if self.traits.may_look_ahead or self.traits.has_move_values:
            self.weigh_hints(node, value, target)
        self.unsent += 1
        if self.stream.has_readers() and self.unsent >= self.listeners:
            self.unsent = 0
            self.stream.send(LESSON, float_bits(target) & ~1 | node.mover, self.inputs)

    def weigh_hints(self, node: LearningNode, value: float, target: float) -> None:
        """By what they add to the network's `value`, so that they fade as it learns what they know."""
        evaluation = self.evaluation_of(node) if self.traits.may_look_ahead else 0.0
        guess = node.parent().move_value() if self.traits.has_move_values else 0.0
        sign = _sign_of(node.parent(), node)
        value += self.evaluation.log_odds(evaluation) + sign * self.move_value.log_odds(guess)
        self.evaluation.learn(evaluation, target - logistic(value))
        self.move_value.learn(guess, sign * (target - logistic(value)))

    @out_of_line
    def take_lessons(self) -> None:
        """Those among the records that the stream has just received."""
        for index in range(self.stream.received):
            record = self.stream.record(index)
            if record[ENTRY] == LESSON:
                self.take_step(record[REST] & 1, words_from(record, KEY), float_of_bits(record[REST]))

    @out_of_line
    def take_step(self, mover: int, inputs: OwnWords, target: float) -> float:
        self.knowledge[_LESSONS] += 1
        pace = 1 + _EARLY_PACE * _EARLY_LESSONS / (_EARLY_LESSONS + self.knowledge[_LESSONS])
        return self.network.learn(mover, inputs, target, pace)

    def excess_size(self, ply: int, nodes: int) -> float:
        """The log of a subtree's size over the usual one, which follows it."""
        words, ply, size = self.by_ply, min(ply, _PLIES - 1), _log(nodes + 1)
        words[_SAMPLES + ply] = samples = min(words[_SAMPLES + ply] + 1, _MANY_SAMPLES)
        usual = float_of_bits(words[_SIZES + ply])
        usual += (size - usual) / samples
        words[_SIZES + ply] = float_bits(usual)
        return size - usual


def _sign_of(parent: LearningNode, child: LearningNode) -> float:
    """It turns a number from the parent's view to the child's."""
    return 1.0 if child.mover == parent.mover else -1.0


def _log(number: int) -> float:
    """Natural, along straight lines between the powers of two."""
    return (float_bits(float(number)) - float_bits(1.0)) * (0.693 / (1 << 52))
