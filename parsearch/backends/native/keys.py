"""A compiled position's keys: for the table, and for other workers."""

from __future__ import annotations

from parsearch.backends.native.program import TAIL_WORDS
from parsearch.backends.native.stack import StackNode
from parsearch.backends.native.words import MULTIPLIER, absorb, copy_words, digest, mix
from parsearch.board.protocol import Board
from parsearch.compiler.encoding import WHOLE
from parsearch.compiler.intrinsics import (
    OwnWords,
    arena_mark,
    local_copy,
    local_words,
    mark_tail,
    pack_cells,
    pack_move,
    shift_in_zeros,
    stream,
    unpack_move,
    whole,
    words_from,
    words_of,
    write_tail,
)
from parsearch.search.score import SCORE_LIMIT
from parsearch.search.sharing.seal import MASK_48, MASK_62

_NO_SYMMETRY = -(1 << 62)
_TURN = 3  # bits, by which a word of inputs is rotated against the one under it


class KeyedNode(StackNode):
    hash: int
    symmetry: int
    key: OwnWords
    rest_of_key: OwnWords  # of the board that `hash_of` last saw
    cells: OwnWords  # likewise, packed, where the key has their digest

    def spare_board(self) -> Board:
        """For the game's own code while the search is further down: what it adds would soon be freed."""
        return self.board.clone() if self.sizes.has_addresses else self.board

    def hash_of(self, board: Board, mode: int = WHOLE) -> int:
        """A hash whose high bits are good. It is injective if the game's own is."""
        if self.traits.hash_is_injective:
            return whole(board.__hash__()) * MULTIPLIER
        if self.sizes.digests_cells:
            self.update_digest_of_cells(board)
        else:
            pack_cells(board, self.rest_of_key)
        if self.sizes.has_tail:
            size, tail = write_tail(board, mode), words_from(self.rest_of_key, self.sizes.cells_in_key)
            tail[0], tail[1] = digest(size, ~size, stream(), (size + 7) >> 3)
        return mix(mix(0, words_of(board), self.sizes.state), self.rest_of_key, self.sizes.rest_of_key)

    def update_digest_of_cells(self, board: Board) -> None:
        """As in Zobrist hashing, each word has its own share in it, so only those that changed cost time."""
        cells = local_words(self.sizes.packed)
        pack_cells(board, cells)
        for index in range(self.sizes.packed):
            if cells[index] != self.cells[index]:
                old, new = _share_of(index, self.cells[index]), _share_of(index, cells[index])
                self.rest_of_key[0] ^= old[0] ^ new[0]
                self.rest_of_key[1] ^= old[1] ^ new[1]
                self.cells[index] = cells[index]

    def hash_of_key(self, words: OwnWords) -> int:
        return words[0] if self.traits.hash_is_injective else mix(0, words, self.sizes.key)

    def identify(self, use_symmetry: bool, is_solving: bool) -> None:
        self.symmetry, board = _NO_SYMMETRY, self.board
        if self.traits.has_lead and is_solving:
            board = local_copy(self.board)
            self.lead = whole(board.reset_lead())
            if abs(self.lead) > SCORE_LIMIT:
                raise ValueError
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
            copy_words(words_from(self.key, self.sizes.state), self.rest_of_key, self.sizes.rest_of_key)

    def read_inputs(self, target: OwnWords) -> None:
        """The key's words, which in a large board lie over each other, and then bits for the tail."""
        count, state = self.traits.input_words - TAIL_WORDS * self.sizes.has_tail, words_of(self.board)
        for index in range(self.traits.input_words):
            target[index] = 0
        pack_cells(self.board, target)
        for index in range(self.sizes.state):
            word, place = state[index], self.sizes.packed + index
            word = -word << 8 if -256 < word < 0 else word  # or nearly all of its bits would be on
            turn = place // count * _TURN & 63
            target[place % count] ^= word << turn | shift_in_zeros(word, -turn & 63)
        if self.sizes.has_tail:
            mark_tail(self.board, words_from(target, count))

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
        self.hash_of(self.board)
        return digest(first, second, self.rest_of_key, self.sizes.rest_of_key)

    def in_image(self, move: int) -> int:
        if self.traits.has_symmetries and self.keyed and self.symmetry != _NO_SYMMETRY and not self.is_chance:
            if not self.traits.has_move_images:  # then a stored move serves only the image that it came from
                return move ^ self.symmetry * MULTIPLIER
            since = arena_mark()
            return pack_move(self.board.transform_move(unpack_move(move), self.symmetry), since)
        return move


def _share_of(index: int, word: int) -> tuple[int, int]:
    return absorb(index * MULTIPLIER, ~index, word)
