"""A compiled node's moves or events, which lie on one stack of words, and their order."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from parsearch.backends.native.keys import KeyedNode
from parsearch.backends.native.program import MAX_MOVES, STACK_MOVES
from parsearch.backends.native.set_order import end_trial, other_orders
from parsearch.backends.native.stack import EVENT_WORDS, MOVE_WORDS, not_nan
from parsearch.backends.native.words import absorb, scramble
from parsearch.board.chance import HEAVIEST, LIGHTEST, MOST_EVENTS
from parsearch.compiler.intrinsics import (
    OwnWords,
    arena_mark,
    float_bits,
    float_of_bits,
    local_copy,
    numeric,
    pack_move,
    take_order_status,
    unpack_move,
    words_from,
)
from parsearch.compiler.library.primitives import variables_commute
from parsearch.search.compiling import out_of_line
from parsearch.search.constants import BY_EXPERIENCE, CODES, NEEDED_TO_SOLVE, NOISY, SHUFFLED, move_code
from parsearch.search.score import float_order

# A rank is: move_value, 26 bits for killers and history, 10 that keep equal moves in their first order.
_VALUE_LIMIT = (1 << 25) - 1
_KILLER = 1 << 24
_LAST_IN_ORDER = (1 << 10) - 1
_LAST = -(1 << 62)

# A scan finds the next move soonest where few are left, or where a cutoff is still likely.
_SCANNED_MOVES, _SCANNED_PICKS = 64, 2
_HEAP_WAYS = 8


class ListingNode(KeyedNode):
    picked: int  # the index that already holds its move
    heap_from: int  # the index from which the moves are a heap; 0 if they are none

    def is_out_of_room(self) -> bool:
        return self.first_move > STACK_MOVES - MAX_MOVES

    def list_events(self) -> bool:
        if self.is_out_of_room():
            raise ValueError
        count = _list_in_every_order(_list_events_into, self.moves, self.board.chances, EVENT_WORDS)
        self.is_chance = count > 0
        if self.is_chance:
            self.count = count
        return self.is_chance

    def pick_event(self, row: int) -> None:
        self.move = self.moves[row * EVENT_WORDS]

    def number(self, row: int, column: int) -> float:
        return float_of_bits(self.moves[row * EVENT_WORDS + 1 + column])

    def set_numbers(self, row: int, weight: float, low: float, high: float) -> None:
        words = words_from(self.moves, row * EVENT_WORDS)
        words[1], words[2], words[3] = float_bits(weight), float_bits(low), float_bits(high)

    def generate(self, kind: int) -> None:
        if self.ply > 0:
            self.list_moves(kind)
            if self.count == 0 and kind != NOISY:
                raise ValueError
        self.picked = -1

    def list_moves(self, kind: int) -> None:
        if self.is_out_of_room():
            raise ValueError
        if self.traits.has_quiescence and kind == NOISY:
            self.count = _list_in_every_order(_list_into, self.moves, self.board.noisy_moves, MOVE_WORDS)
        elif self.traits.has_solving_moves and kind == NEEDED_TO_SOLVE:
            self.count = _list_into(self.moves, self.board.solving_moves)  # any choice of them will do
        else:
            self.count = _list_in_every_order(_list_into, self.moves, self.board.legal_moves, MOVE_WORDS)

    def rank(self, start: int, method: int, history: OwnWords) -> None:
        if self.ply == 0 or self.count - start < 2:
            return
        if method == SHUFFLED:
            for index in range(start, self.count):
                bits, _ = absorb(history[0], self.entered, self.move_at(index))  # that word holds the seed
                self.moves[index * MOVE_WORDS + 1] = bits >> 8
        elif method == BY_EXPERIENCE:
            gains = words_from(history, self.mover * CODES)
            self.add_killers(gains, _KILLER)  # for the time of the loop, so that a move takes one look-up
            self.rank_by_value(start, gains)
            self.add_killers(gains, -_KILLER)
        else:
            self.rank_by_value(start, None)

    def add_killers(self, gains: OwnWords, bonus: int) -> None:
        gains[self.killer] += 2 * bonus
        gains[self.second_killer] += bonus

    def rank_by_value(self, start: int, gains: OwnWords | None) -> None:
        moves, board = self.moves, self.board
        if self.sizes.is_small:  # a copy can stay in registers, so that what moves share is worked out once
            board = local_copy(self.board)
        for index in range(start, self.count):
            move = moves[index * MOVE_WORDS]
            value = numeric(board.move_value(unpack_move(move)))
            rank = _rank_of(value) << 36 | max(0, _LAST_IN_ORDER - index)
            moves[index * MOVE_WORDS + 1] = rank if gains is None else rank | gains[move_code(move)] << 10
        take_order_status()  # a guess may depend on anything

    def reorder(self, ranks: OwnWords, start: int) -> None:
        for index in range(self.count):
            self.moves[index * MOVE_WORDS + 1] = ranks[start + index]
        self.picked = -1

    def promote(self, start: int, code: int) -> bool:
        for index in range(start, self.count):
            if move_code(self.in_image(self.move_at(index))) == code:
                self.bring_forward(index, start)
                return True
        return False

    def pick(self, index: int) -> None:
        if self.picked != index:
            if self.count - index > _SCANNED_MOVES and index >= _SCANNED_PICKS:
                self.pick_from_heap(index)
            else:
                self.bring_forward(self.best_among(index, self.count), index)
                self.heap_from = 0
        self.move = self.move_at(index)

    def best_among(self, start: int, end: int) -> int:
        best, best_rank = start, self.rank_at(start)
        for other in range(start + 1, end):
            rank = self.rank_at(other)
            best, best_rank = (other, rank) if rank > best_rank else (best, best_rank)
        return best

    @out_of_line
    def pick_from_heap(self, index: int) -> None:
        """The heap grows from the end of the list, so that each move taken from it lands at `index`."""
        if self.heap_from != index:
            for parent in range(self.count - 1 - (self.count - index) // _HEAP_WAYS, self.count):
                self.sift_down(parent, index)
        self.bring_forward(self.count - 1, index)
        self.heap_from = index + 1
        self.sift_down(self.count - 1, index + 1)

    def sift_down(self, parent: int, start: int) -> None:
        last = self.count - 1
        while (end := last - _HEAP_WAYS * (last - parent)) > start:
            child = self.best_among(max(start, end - _HEAP_WAYS), end)
            if self.rank_at(child) <= self.rank_at(parent):
                return
            self.swap(child, parent)
            parent = child

    def rank_at(self, index: int) -> int:
        return self.moves[index * MOVE_WORDS + 1]

    def preview(self, index: int) -> None:
        self.move = self.move_at(index)

    def move_at(self, index: int) -> int:
        return self.moves[index * MOVE_WORDS]

    def bring_forward(self, index: int, place: int) -> None:
        self.swap(index, place)
        self.picked = place

    def swap(self, index: int, place: int) -> None:
        moves, old, new = self.moves, index * MOVE_WORDS, place * MOVE_WORDS
        moves[old], moves[new] = moves[new], moves[old]
        moves[old + 1], moves[new + 1] = moves[new + 1], moves[old + 1]

    def put_rank(self, index: int, rank: int) -> None:
        self.moves[index * MOVE_WORDS + 1] = rank

    def postpone(self, index: int) -> None:
        self.moves[index * MOVE_WORDS + 1] = _LAST - self.postponed
        if self.heap_from == index + 1:  # the lowest rank may stand as its last leaf
            self.heap_from = index
        self.picked = -1

    def move_value(self) -> float:
        value = float(numeric(self.board.move_value(unpack_move(self.move))))
        take_order_status()  # a guess may depend on anything
        return value

    def move_code(self) -> int:
        return move_code(self.move)

    def table_code(self) -> int:
        return move_code(self.in_image(self.move))


def count_moves(hook: Callable[[], Iterable[Any]]) -> int:
    count = 0
    for _ in hook():
        count += 1
    return count


def _list_into(moves: OwnWords, hook: Callable[[], Iterable[Any]]) -> int:
    variables_commute()  # the order of the moves changes no score
    count, since = 0, arena_mark()
    for move in hook():
        if count >= MAX_MOVES:
            raise ValueError
        moves[count * MOVE_WORDS] = pack_move(move, since)
        count += 1
    return count


def _list_in_every_order(list_into: Callable[..., int], words: OwnWords, hook: Any, step: int) -> int:
    """The order of the moves or events changes no score, so only which they are must be the same."""
    count = list_into(words, hook)
    if status := take_order_status():
        usual = _digest_of_set(words, count, step)
        for _ in other_orders():
            end_trial(status, _digest_of_set(words, list_into(words, hook), step) == usual)
    return count


def _digest_of_set(words: OwnWords, count: int, step: int) -> int:
    total = count
    for row in range(count):
        weight = words[row * step + 1] if step == EVENT_WORDS else 0
        total += scramble(scramble(words[row * step] + 1) + weight)
    return total


def _list_events_into(words: OwnWords, hook: Callable[[], Any]) -> int:
    variables_commute()
    count, since, offered = 0, arena_mark(), hook()
    if offered is not None:
        for event, given in offered:
            weight = float(numeric(given))
            if count >= MOST_EVENTS or not LIGHTEST <= weight <= HEAVIEST:
                raise ValueError
            words[count * EVENT_WORDS], words[count * EVENT_WORDS + 1] = (
                pack_move(event, since),
                float_bits(weight),
            )
            count += 1
    return count


def _rank_of(value: float) -> int:
    """A float keeps 17 bits of its fraction. Its rank does not compare with an int's."""
    if isinstance(value, float):
        return float_order(not_nan(value)) >> 35
    return max(-_VALUE_LIMIT, min(int(value), _VALUE_LIMIT))
