"""The compiled board stack: one record a ply, copied to descend."""

from __future__ import annotations

from parsearch.backends.native.program import MAX_MOVES, STACK_MOVES, Sizes
from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import (
    OwnWords,
    copy_record,
    local_copy,
    neighbour,
    numeric,
    shift_in_zeros,
    whole,
    words_from,
    words_of,
)
from parsearch.compiler.structs import inline
from parsearch.search.backend import Node
from parsearch.search.constants import (
    BY_EXPERIENCE,
    CODES,
    MAX_PV,
    NEEDED_TO_SOLVE,
    NOISY,
    SHUFFLED,
    move_code,
)
from parsearch.search.score import Scale, float_order
from parsearch.search.sharing.bounds import MASK_48, MASK_62
from parsearch.search.traits import Traits

MOVE_WORDS = 2  # a move and its rank

_NO_SYMMETRY = -(1 << 62)
_ODD_A, _ODD_B = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93

# A rank is: move_value, 26 bits for killers and history, 10 that keep equal moves in their first order.
_VALUE_LIMIT = (1 << 25) - 1
_KILLER = 1 << 24
_LAST = -(1 << 62)


class NativeNode(Node):
    """A test of `traits` stands on its own line, so that its branch is dropped before it is typed."""

    traits: Traits
    scale: Scale
    sizes: Sizes

    board: Board
    move: int
    moves: OwnWords
    first_move: int  # how many moves the nodes above hold
    picked: int  # the index that already holds its move
    usual_work: int  # of the subtrees at this ply, lately
    has_descended: bool  # lets a fault be traced to its position
    history_plies: int  # positions on record before this one
    hash: int
    symmetry: int
    key: OwnWords
    pv_length: int
    pv: OwnWords

    def __init__(self, traits: Traits, scale: Scale, sizes: Sizes) -> None:
        self.traits, self.scale, self.sizes = traits, scale, sizes
        self.board, self.key, self.pv = inline(sizes.board), inline(sizes.key), inline(MAX_PV)

    def parent(self) -> NativeNode:
        return neighbour(self, -1)

    def child(self) -> NativeNode:
        return neighbour(self, 1)

    def descend(self) -> NativeNode:
        child = self.play_on_copy()
        child.mover = child.board.turn + 0
        if child.mover & ~1:
            raise ValueError
        return child

    def play_on_copy(self) -> NativeNode:
        child = self.child()
        child.ply = self.ply + 1
        if self.traits.repeats:
            child.history_plies = self.history_plies + 1
        child.first_move = self.first_move + self.count
        child.moves = words_from(self.moves, self.count * MOVE_WORDS)
        self.has_descended = True
        copy_record(child.board, self.board)
        child.board.play(self.move)
        return child

    def ascend(self) -> None:
        self.has_descended = False

    def result(self) -> int | None:
        outcome = self.board.outcome()
        if outcome is None:
            return None
        result = numeric(outcome, "outcome")
        return self.scale.of_result(self.held(result) if self.traits.scored else _not_nan(result))

    def evaluate(self) -> int:
        return self.scale.of_score(self.held(numeric(self.board.evaluate(), "evaluate")))

    def held(self, score: float) -> float:
        if not self.scale.holds(score):
            raise ValueError
        return score

    def value_bounds(self, alpha: int) -> tuple[int, int]:
        lowest, highest = self.board.score_bounds(self.scale.to_target(alpha))
        return self.scale.of_bounds(_not_nan(lowest), _not_nan(highest))

    def is_forcing(self) -> bool:
        return bool(self.board.is_forcing())

    def worth_storing(self) -> bool:
        return bool(self.board.worth_storing())

    def reversible_plies(self) -> int:
        return whole(self.board.reversible_plies(), "reversible_plies")

    def count_occurrences(self, nearest: int) -> int:
        count, board_hash = 1, self.hash_on_path()
        for back in range(nearest, min(self.reversible, self.history_plies) + 1):
            earlier = neighbour(self, -back)
            if earlier.hash_on_path() == board_hash:
                count += self.traits.hash_is_injective or same_words(
                    words_of(earlier.board), words_of(self.board), self.sizes.state
                )
        return count

    def hash_on_path(self) -> int:
        if self.path_hash == 0:
            self.path_hash = self.hash_of(self.board)
        return self.path_hash

    def hash_of(self, board: Board) -> int:
        """A hash whose high bits are good. It is injective if the game's own is."""
        if self.traits.hash_is_injective:
            return whole(board.__hash__(), "__hash__") * _ODD_A
        return self.hash_of_key(words_of(board))

    def hash_of_key(self, words: OwnWords) -> int:
        if self.traits.hash_is_injective:
            return words[0]
        bits = 0
        for index in self.sizes.words_to_hash:
            bits = (bits ^ shift_in_zeros(bits, 32) ^ words[index]) * _ODD_A
        return bits

    def identify(self, use_symmetry: bool) -> bool:
        self.symmetry = _NO_SYMMETRY
        self.take_key(self.board, self.hash_of(self.board))
        if self.traits.has_symmetries:  # noqa: SIM102
            if use_symmetry:
                for symmetry in self.board.symmetries():
                    image = local_copy(self.board)
                    image.transform(symmetry)
                    image_hash = self.hash_of(image)
                    if image_hash < self.hash:
                        self.symmetry = symmetry
                        self.take_key(image, image_hash)
        return True

    def take_key(self, board: Board, board_hash: int) -> None:
        self.hash = board_hash
        if self.traits.hash_is_injective:
            self.key[0] = board_hash
        else:
            copy_words(self.key, words_of(board), self.sizes.key)

    def key_by_position(self, salt: int) -> bool:
        first, second = _digest(salt, self.key, self.sizes.key)
        self.key_a, self.key_b = first & MASK_62, second & MASK_48
        return True

    def key_by_path(self, salt: int) -> None:
        above = self.parent()
        first, second = (above.key_a, above.key_b) if above.ply > 0 else (salt, 0)
        if above.by_position:  # its keys may be its image's, where the moves from here on mean others
            first, second = above.own_digest(salt)
        first, second = _absorb(first, second, above.move)
        self.key_a, self.key_b = first & MASK_62, second & MASK_48

    def own_digest(self, salt: int) -> tuple[int, int]:
        if self.traits.hash_is_injective:
            return _absorb(salt, ~salt, self.hash_of(self.board))
        return _digest(salt, words_of(self.board), self.sizes.state)

    def generate(self, kind: int) -> None:
        if self.ply > 0:
            self.list_moves(kind)
            if self.count == 0 and kind != NOISY:
                raise ValueError
        self.picked = -1

    def list_moves(self, kind: int) -> None:
        if self.first_move > STACK_MOVES - MAX_MOVES:
            raise ValueError
        moves, count = self.moves, 0
        if kind == NOISY:
            for noisy in self.board.noisy_moves():
                count = _append(moves, count, whole(noisy, "noisy_moves"))
            self.count = count
            return
        if self.traits.has_solving_moves:  # noqa: SIM102
            if kind == NEEDED_TO_SOLVE:
                for needed in self.board.solving_moves():
                    count = _append(moves, count, whole(needed, "solving_moves"))
                self.count = count
                return
        for legal in self.board.legal_moves():
            count = _append(moves, count, whole(legal, "legal_moves"))
        self.count = count

    def rank(self, start: int, method: int, history: OwnWords) -> None:
        if self.ply == 0 or self.count - start < 2:
            return
        moves, side, board = self.moves, self.mover * CODES, self.board
        if (
            self.sizes.is_small
        ):  # a copy can stay in registers, so that what all moves share is worked out once
            board = local_copy(self.board)
        for index in range(start, self.count):
            move = moves[index * MOVE_WORDS]
            if method == SHUFFLED:
                # The history's first word belongs to no move, and holds the seed.
                rank = _absorb(history[0], self.entered, move)[0] >> 8
            else:
                rank = _rank_of(numeric(board.move_value(move), "move_value")) << 36 | MAX_MOVES - 1 - index
                if method == BY_EXPERIENCE:
                    code = move_code(move)
                    killer = 2 * (code == self.killer) + (code == self.second_killer)
                    rank |= (killer * _KILLER | history[side + code]) << 10
            moves[index * MOVE_WORDS + 1] = rank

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
        if self.traits.has_symmetries:  # noqa: SIM102
            if self.keyed and self.symmetry != _NO_SYMMETRY:
                return whole(self.board.transform_move(move, self.symmetry), "transform_move")
        return move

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


def same_words(first: OwnWords, second: OwnWords, count: int) -> bool:
    difference = 0
    for index in range(count):
        difference |= first[index] ^ second[index]
    return difference == 0


def copy_words(target: OwnWords, source: OwnWords, count: int) -> None:
    for index in range(count):
        target[index] = source[index]


def _append(moves: OwnWords, count: int, move: int) -> int:
    if count >= MAX_MOVES:
        raise ValueError
    moves[count * MOVE_WORDS] = move
    return count + 1


def _not_nan(number: float) -> float:
    if number != number:
        raise ValueError
    return number


def _rank_of(value: float) -> int:
    """A float keeps 17 bits of its fraction. Its rank does not compare with an int's."""
    if isinstance(value, float):
        return float_order(_not_nan(value)) >> 35
    return max(-_VALUE_LIMIT, min(int(value), _VALUE_LIMIT))


def _digest(salt: int, words: OwnWords, count: int) -> tuple[int, int]:
    first, second = salt, ~salt
    for index in range(count):
        first, second = _absorb(first, second, words[index])
    return first, second


def _absorb(first: int, second: int, word: int) -> tuple[int, int]:
    """Mix a word into a 128-bit digest."""
    first = _scramble(first ^ word)
    second = _scramble(second + first)
    return _scramble(first + second), second


def _scramble(bits: int) -> int:
    bits = (bits ^ shift_in_zeros(bits, 32)) * _ODD_B
    bits = (bits ^ shift_in_zeros(bits, 32)) * _ODD_B
    return bits ^ shift_in_zeros(bits, 32)
