"""The compiled board stack: one record a ply, copied to descend."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from parsearch.backends.native.network import NativeNetwork
from parsearch.backends.native.program import MAX_MOVES, NULL_MOVE, STACK_MOVES, TAIL_WORDS, Sizes
from parsearch.backends.native.set_order import end_trial, in_every_order, other_orders, play_in_every_order
from parsearch.backends.native.words import MULTIPLIER, absorb, copy_words, digest, mix, same_words, scramble
from parsearch.board.chance import HEAVIEST, LIGHTEST, MOST_EVENTS
from parsearch.board.protocol import Board
from parsearch.compiler.encoding import FOR_REPETITION, WHOLE
from parsearch.compiler.intrinsics import (
    OwnWords,
    arena_mark,
    arena_release,
    copy_board,
    float_bits,
    float_of_bits,
    local_copy,
    neighbour,
    numeric,
    pack_move,
    stream,
    take_order_status,
    unpack_move,
    whole,
    words_from,
    words_of,
    write_tail,
)
from parsearch.compiler.structs import inline
from parsearch.network.weights import expected_score
from parsearch.search.constants import (
    BY_EXPERIENCE,
    CODES,
    MAX_PV,
    NEEDED_TO_SOLVE,
    NOISY,
    SHUFFLED,
    move_code,
)
from parsearch.search.node import Node
from parsearch.search.score import SCORE_LIMIT, Scale, float_at, float_order
from parsearch.search.sharing.bounds import MASK_48, MASK_62
from parsearch.search.traits import Traits

MOVE_WORDS = 2  # a move and its rank
EVENT_WORDS = 2 * MOVE_WORDS  # an event and its numbers

_NO_SYMMETRY = -(1 << 62)

# A rank is: move_value, 26 bits for killers and history, 10 that keep equal moves in their first order.
_VALUE_LIMIT = (1 << 25) - 1
_KILLER = 1 << 24
_LAST_IN_ORDER = (1 << 10) - 1
_LAST = -(1 << 62)


class NativeNode(Node):
    traits: Traits
    scale: Scale
    sizes: Sizes

    network: NativeNetwork
    board: Board
    move: int
    moves: OwnWords
    first_move: int  # how many moves the nodes above hold
    picked: int  # the index that already holds its move
    usual_work: int  # of the subtrees at this ply, lately
    has_descended: bool  # lets a fault be traced to its position
    history_plies: int  # positions on record before this one
    arena: int  # how much of it was in use before the child
    hash: int
    symmetry: int
    key: OwnWords
    tail: OwnWords  # the digest that `hash_of` last made of a board's tail
    tail_on_path: OwnWords
    pv_length: int
    pv: OwnWords

    def __init__(self, traits: Traits, scale: Scale, sizes: Sizes, network: NativeNetwork) -> None:
        self.traits, self.scale, self.sizes, self.network = traits, scale, sizes, network
        self.board, self.key, self.pv = inline(sizes.board, is_board=True), inline(sizes.key), inline(MAX_PV)
        self.tail = self.tail_on_path = inline(TAIL_WORDS * sizes.has_tail)

    def parent(self) -> NativeNode:
        return neighbour(self, -1)

    def child(self) -> NativeNode:
        return neighbour(self, 1)

    def descend(self) -> NativeNode:
        child = self.play_on_copy()
        child.mover = whole(child.board.turn)
        if child.mover & ~1:
            raise ValueError
        return child

    def descend_by_null_move(self) -> bool:
        self.move, self.count = NULL_MOVE, 0
        child = self.copy_to_child()
        has_passed = bool(child.board.play_null_move())
        take_order_status()  # a guess may depend on anything
        if not has_passed:
            self.ascend()
            return False
        child.mover = whole(child.board.turn)
        if child.mover != 1 - self.mover:
            raise ValueError
        return True

    def play_on_copy(self) -> NativeNode:
        child = self.copy_to_child()
        play_in_every_order(child.board, self.board, self.move)
        return child

    def copy_to_child(self) -> NativeNode:
        child = self.child()
        child.ply = self.ply + 1
        if self.traits.repeats:
            child.history_plies = self.history_plies + 1
        if self.sizes.has_network:
            child.network = self.network
        taken = 2 * self.count + 2 if self.traits.has_chance and self.is_chance else self.count
        child.first_move, child.moves = self.first_move + taken, words_from(self.moves, taken * MOVE_WORDS)
        self.has_descended = True
        if self.sizes.uses_arena:
            self.arena = arena_mark()
        copy_board(child.board, self.board)
        return child

    def ascend(self) -> None:
        self.has_descended = False
        arena_release(self.arena)

    def result(self) -> int | None:
        outcome = in_every_order(self.board.outcome)
        if outcome is None:
            return None
        result = numeric(outcome)
        return self.scale.of_result(self.held(result) if self.traits.scored else _not_nan(result))

    def evaluate(self) -> int:
        if self.sizes.has_network:
            score = self.network.score(self.board, self.prior())
            if self.traits.has_chance:
                return self.scale.of_score(
                    expected_score(score, min(self.network.unit(), float_at(self.scale.MATE)))
                )
            return self.scale.of_score(score)
        return self.own_evaluation()

    def prior(self) -> int:
        if not self.network.has_prior():
            return 0
        return self.network.prior(_not_nan(numeric(in_every_order(self.board.evaluate))))

    def own_evaluation(self) -> int:
        return self.scale.of_score(self.held(numeric(in_every_order(self.board.evaluate))))

    def held(self, score: float) -> float:
        if not self.scale.holds(score):
            raise ValueError
        return score

    def value_bounds(self, alpha: int) -> tuple[int, int]:
        lowest, highest = self.board.score_bounds(self.scale.to_target(alpha))
        return self.scale.of_bounds(_not_nan(numeric(lowest)), _not_nan(numeric(highest)))

    def is_forcing(self) -> bool:
        return bool(in_every_order(self.board.is_forcing))

    def count_noisy_moves(self) -> int:
        count = 0
        for _ in self.board.noisy_moves():
            count += 1
        take_order_status()
        return count

    def worth_storing(self) -> bool:
        return bool(self.board.worth_storing())

    def reversible_plies(self) -> int:
        return whole(in_every_order(self.board.reversible_plies))

    def count_occurrences(self, nearest: int) -> int:
        count = 1
        for back in range(nearest, min(self.reversible, self.history_plies) + 1):
            count += self.is_same_position(neighbour(self, -back))
        return count

    def is_same_position(self, earlier: NativeNode) -> bool:
        if self.sizes.own_equality:
            return bool(earlier.spare_board() == self.board)
        if earlier.hash_on_path() != self.hash_on_path():
            return False
        return self.traits.hash_is_injective or (
            same_words(words_of(earlier.board), words_of(self.board), self.sizes.state)
            and same_words(earlier.tail_on_path, self.tail_on_path, TAIL_WORDS * self.sizes.has_tail)
        )

    def spare_board(self) -> Board:
        """For the game's own code while the search is further down: what it adds would soon be freed."""
        return self.board.clone() if self.sizes.has_addresses else self.board

    def hash_on_path(self) -> int:
        if self.path_hash == 0:
            board = self.spare_board() if self.traits.hash_is_injective else self.board
            self.path_hash = self.hash_of(board, FOR_REPETITION)
            copy_words(self.tail_on_path, self.tail, TAIL_WORDS * self.sizes.has_tail)
        return self.path_hash

    def hash_of(self, board: Board, mode: int = WHOLE) -> int:
        """A hash whose high bits are good. It is injective if the game's own is."""
        if self.traits.hash_is_injective:
            return whole(board.__hash__()) * MULTIPLIER
        bits = mix(0, words_of(board), self.sizes.state)
        if self.sizes.has_tail:
            size = write_tail(board, mode)
            self.tail[0], self.tail[1] = digest(size, ~size, stream(), (size + 7) >> 3)
            bits = mix(bits, self.tail, TAIL_WORDS)
        return bits

    def hash_of_key(self, words: OwnWords) -> int:
        return words[0] if self.traits.hash_is_injective else mix(0, words, self.sizes.key)

    def identify(self, use_symmetry: bool, is_solving: bool) -> None:
        self.symmetry, board = _NO_SYMMETRY, self.board
        if self.traits.has_lead and is_solving:
            board = local_copy(self.board)
            self.lead = _lead_in_range(whole(board.reset_lead()))
        self.take_key(board, self.hash_of(board))
        if self.traits.has_symmetries and use_symmetry:
            for symmetry in board.symmetries():
                image = local_copy(board)
                image.transform(symmetry)
                image_hash = self.hash_of(image)
                if image_hash < self.hash:
                    self.symmetry = symmetry
                    self.take_key(image, image_hash)

    def take_key(self, board: Board, board_hash: int) -> None:
        """Of the board that `hash_of` last saw."""
        self.hash = board_hash
        if self.traits.hash_is_injective:
            self.key[0] = board_hash
        else:
            copy_words(self.key, words_of(board), self.sizes.state)
            copy_words(words_from(self.key, self.sizes.state), self.tail, TAIL_WORDS * self.sizes.has_tail)

    def key_by_position(self, salt: int) -> bool:
        first, second = digest(salt, ~salt, self.key, self.sizes.key)
        self.key_a, self.key_b = first & MASK_62, second & MASK_48
        return True

    def key_by_path(self, salt: int) -> None:
        above = self.parent()
        first, second = (above.key_a, above.key_b) if above.ply > 0 else (salt, 0)
        if above.by_position:  # its keys may be its image's, where the moves from here on mean others
            first, second = above.own_digest(salt)
        first, second = absorb(first, second, above.move)
        self.key_a, self.key_b = first & MASK_62, second & MASK_48

    def own_digest(self, salt: int) -> tuple[int, int]:
        if self.traits.hash_is_injective:
            return absorb(salt, ~salt, self.hash_of(self.spare_board()))
        first, second = digest(salt, ~salt, words_of(self.board), self.sizes.state)
        if not self.sizes.has_tail:
            return first, second
        self.hash_of(self.board)
        return digest(first, second, self.tail, TAIL_WORDS)

    def is_out_of_room(self) -> bool:
        return self.first_move > STACK_MOVES - MAX_MOVES

    def list_events(self) -> bool:
        if self.is_out_of_room():
            raise ValueError
        count = _list_events_into(self.moves, self.board)
        if status := take_order_status():
            usual = _digest_of_events(self.moves, count)
            for _ in other_orders():
                end_trial(
                    status, _digest_of_events(self.moves, _list_events_into(self.moves, self.board)) == usual
                )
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
            self.count = _list_in_every_order(self.moves, self.board.noisy_moves)
        elif self.traits.has_solving_moves and kind == NEEDED_TO_SOLVE:
            self.count = _list_into(self.moves, self.board.solving_moves)  # any choice of them will do
        else:
            self.count = _list_in_every_order(self.moves, self.board.legal_moves)

    def rank(self, start: int, method: int, history: OwnWords) -> None:
        if self.ply == 0 or self.count - start < 2:
            return
        moves, side, board = self.moves, self.mover * CODES, self.board
        if self.sizes.is_small:  # a copy can stay in registers, so that what moves share is worked out once
            board = local_copy(self.board)
        for index in range(start, self.count):
            move = moves[index * MOVE_WORDS]
            if method == SHUFFLED:
                # The history's first word belongs to no move, and holds the seed.
                rank = absorb(history[0], self.entered, move)[0] >> 8
            else:
                value = numeric(board.move_value(unpack_move(move)))
                rank = _rank_of(value) << 36 | max(0, _LAST_IN_ORDER - index)
                if method == BY_EXPERIENCE:
                    code = move_code(move)
                    killer = 2 * (code == self.killer) + (code == self.second_killer)
                    rank |= (killer * _KILLER | history[side + code]) << 10
            moves[index * MOVE_WORDS + 1] = rank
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
        moves = self.moves
        if self.picked != index:
            best, best_rank = index, moves[index * MOVE_WORDS + 1]
            for other in range(index + 1, self.count):
                rank = moves[other * MOVE_WORDS + 1]
                best, best_rank = (other, rank) if rank > best_rank else (best, best_rank)
            self.bring_forward(best, index)
        self.move = moves[index * MOVE_WORDS]

    def preview(self, index: int) -> None:
        self.move = self.move_at(index)

    def move_at(self, index: int) -> int:
        return self.moves[index * MOVE_WORDS]

    def bring_forward(self, index: int, place: int) -> None:
        moves, old, new = self.moves, index * MOVE_WORDS, place * MOVE_WORDS
        moves[old], moves[new] = moves[new], moves[old]
        moves[old + 1], moves[new + 1] = moves[new + 1], moves[old + 1]
        self.picked = place

    def postpone(self, index: int) -> None:
        self.moves[index * MOVE_WORDS + 1] = _LAST - self.postponed
        self.picked = -1

    def in_image(self, move: int) -> int:
        if self.traits.has_symmetries and self.keyed and self.symmetry != _NO_SYMMETRY and not self.is_chance:
            return pack_move(self.board.transform_move(unpack_move(move), self.symmetry))
        return move

    def move_value(self) -> float:
        value = float(numeric(self.board.move_value(unpack_move(self.move))))
        take_order_status()  # a guess may depend on anything
        return value

    def move_code(self) -> int:
        return move_code(self.move)

    def table_code(self) -> int:
        return move_code(self.in_image(self.move))

    def clear_pv(self) -> None:
        self.pv_length = 0

    def extend_pv(self) -> None:
        child = self.child()
        self.pv_length = min(child.pv_length + 1, MAX_PV)
        self.pv[0] = self.move
        copy_words(words_from(self.pv, 1), child.pv, self.pv_length - 1)


def _list_into(moves: OwnWords, hook: Callable[[], Iterable[Any]]) -> int:
    count = 0
    for move in hook():
        if count >= MAX_MOVES:
            raise ValueError
        moves[count * MOVE_WORDS] = pack_move(move)
        count += 1
    return count


def _list_in_every_order(moves: OwnWords, hook: Callable[[], Iterable[Any]]) -> int:
    """The order of the moves changes no score, so only which they are must be the same."""
    count = _list_into(moves, hook)
    if status := take_order_status():
        usual = _digest_of_set(moves, count)
        for _ in other_orders():
            end_trial(status, _digest_of_set(moves, _list_into(moves, hook)) == usual)
    return count


def _digest_of_set(moves: OwnWords, count: int) -> int:
    total = count
    for index in range(count):
        total += scramble(moves[index * MOVE_WORDS] + 1)
    return total


def _list_events_into(words: OwnWords, board: Board) -> int:
    count, offered = 0, board.chances()
    if offered is not None:
        for event, given in offered:
            weight = float(numeric(given))
            if count >= MOST_EVENTS or not LIGHTEST <= weight <= HEAVIEST:
                raise ValueError
            words[count * EVENT_WORDS], words[count * EVENT_WORDS + 1] = pack_move(event), float_bits(weight)
            count += 1
    return count


def _digest_of_events(words: OwnWords, count: int) -> int:
    total = count
    for at in range(0, count * EVENT_WORDS, EVENT_WORDS):
        total += scramble(scramble(words[at] + 1) + words[at + 1])
    return total


def _not_nan(number: float) -> float:
    if number != number:
        raise ValueError
    return number


def _lead_in_range(lead: int) -> int:
    if abs(lead) > SCORE_LIMIT:
        raise ValueError
    return lead


def _rank_of(value: float) -> int:
    """A float keeps 17 bits of its fraction. Its rank does not compare with an int's."""
    if isinstance(value, float):
        return float_order(_not_nan(value)) >> 35
    return max(-_VALUE_LIMIT, min(int(value), _VALUE_LIMIT))
