"""A compiled position's keys: for the table, and for other workers."""

from __future__ import annotations

from parsearch.backends.native.program import TAIL_WORDS
from parsearch.backends.native.stack import StackNode
from parsearch.backends.native.words import MULTIPLIER, absorb, copy_words, digest, mix
from parsearch.board.protocol import Board
from parsearch.compiler.encoding import WHOLE
from parsearch.compiler.intrinsics import (
    OwnWords,
    local_copy,
    pack_move,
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


class KeyedNode(StackNode):
    hash: int
    symmetry: int
    key: OwnWords
    tail: OwnWords  # the digest that `hash_of` last made of a board's tail

    def spare_board(self) -> Board:
        """For the game's own code while the search is further down: what it adds would soon be freed."""
        return self.board.clone() if self.sizes.has_addresses else self.board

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

    def in_image(self, move: int) -> int:
        if self.traits.has_symmetries and self.keyed and self.symmetry != _NO_SYMMETRY and not self.is_chance:
            return pack_move(self.board.transform_move(unpack_move(move), self.symmetry))
        return move
