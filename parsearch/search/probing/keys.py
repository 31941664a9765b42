"""A position's exact key in a tablebase. This source runs interpreted, and is compiled with a game."""

from __future__ import annotations

from collections.abc import Callable

from parsearch.board.chance import has_chance
from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import OwnWords, local_copy, looked_up
from parsearch.search.compiling import out_of_line
from parsearch.search.probing.codec import ENTRY_WORDS, FIELD_STEP, LEAF_STEP, home_of
from parsearch.search.probing.tokens import (
    BYTES,
    FIELD,
    LEAF,
    MAX_TOKENS,
    TAG_BITS,
    TAG_MASK,
    Identities,
    Spelling,
    Tokens,
    mixed,
)

MAX_KEY_WORDS = 256
MISSED_SYMBOLS = 1024

_RECENT_TOKENS = 1 << 13


class Keys:
    spelling: Spelling
    tokens: Tokens
    table: OwnWords  # the codec's
    table_mask: int
    recent: OwnWords  # like that, but of whole tokens
    width: int  # of a key, in words
    key: OwnWords
    hash: int
    trial: OwnWords  # the key of the board that `encode` last saw

    may_differ_later: bool  # whether a saved board is to be held to its key
    is_listing: bool  # whether to note what the codec lacks, in these:
    missed: OwnWords
    has_missed: bool
    is_too_large: bool

    def __init__(
        self, spelling: Spelling, identities: Identities, new_words: Callable[[int], OwnWords]
    ) -> None:
        self.spelling, self.tokens = spelling, Tokens(spelling, identities, new_words(MAX_TOKENS))
        self.key, self.trial = new_words(MAX_KEY_WORDS), new_words(MAX_KEY_WORDS)
        self._new_words = new_words
        self.missed = new_words(2 * MISSED_SYMBOLS)
        self.may_differ_later = self.is_listing = self.has_missed = self.is_too_large = False

    def use_codec(self, table: memoryview, width: int) -> None:
        """For Python."""
        self.table, self.table_mask, self.width = table, len(table) // ENTRY_WORDS - 1, width
        self.recent = self._new_words(_RECENT_TOKENS * ENTRY_WORDS)

    def take(self, board: Board) -> bool:
        """Set `key` and `hash`, by the least of the board's images. False if the codec cannot hold it."""
        self.hash = -1
        if not self.consider(board) and not self.is_listing:
            return False
        if self.spelling.uses_images:
            for symmetry in board.symmetries():
                image = local_copy(board)
                image.transform(symmetry)
                self.consider(image)
        return self.hash >= 0

    @out_of_line
    def consider(self, board: Board) -> bool:
        if not self.encode(board):
            return False
        trial_hash = self.hash_of(self.trial, 0)
        if self.hash < 0 or trial_hash < self.hash:
            self.hash = trial_hash
            for index in range(self.width):
                self.key[index] = self.trial[index]
        return True

    def encode(self, board: Board) -> bool:
        holder = asked(local_copy(board)) if self.spelling.needs_copy else board
        self.tokens.spell(holder, holder)
        return self.pack_tokens()

    def pack_tokens(self) -> bool:
        words, recent, trial = self.tokens.words, self.recent, self.trial
        if self.tokens.count > MAX_TOKENS:
            self.is_too_large = True
            return False
        for index in range(self.width):
            trial[index] = 0
        first_word, leaf, is_known = 0, 0, True
        for index in range(self.tokens.count):
            token = words[index]
            if token == FIELD:
                leaf = (leaf | FIELD_STEP - 1) + 1
                continue
            leaf += LEAF_STEP - LEAF_STEP * (token & BYTES)
            entry = (home_of(leaf, token) & _RECENT_TOKENS - 1) * ENTRY_WORDS
            if recent[entry] != leaf or recent[entry + 1] != token:
                is_known &= self.look_up(leaf, token, entry)
                if not (is_known or self.is_listing):
                    return False
            elif recent[entry + 2] == 0:  # most keys have one word, which so stays in a register
                first_word |= recent[entry + 3]
            else:
                trial[recent[entry + 2]] |= recent[entry + 3]
        trial[0] |= first_word
        return is_known

    @out_of_line
    def look_up(self, leaf: int, token: int, recent_entry: int) -> bool:
        """Add the bits of a token's symbols to `trial`. Those in one word are kept for next time."""
        table, tag = self.table, token & TAG_MASK
        word, bits, is_known, is_in_one_word = 0, 0, True, True
        slot, rest = leaf, 1 if tag == LEAF else token >> TAG_BITS
        while rest != 0:
            symbol = token if tag == LEAF else (rest & 255) << TAG_BITS | tag
            slot += tag != LEAF
            if rest & 255 != 0:
                entry = self.entry_of(slot, symbol)
                if table[entry] == 0:
                    self.note_missed(slot, symbol)
                    is_known = False
                elif table[entry + 3] != 0:
                    is_in_one_word &= bits == 0 or word == table[entry + 2]
                    word, bits = table[entry + 2], bits | table[entry + 3]
                    self.trial[word] |= table[entry + 3]
            rest >>= 8
        if is_known and is_in_one_word:
            self.recent[recent_entry], self.recent[recent_entry + 1] = leaf, token
            self.recent[recent_entry + 2], self.recent[recent_entry + 3] = word, bits
        return is_known

    def entry_of(self, slot: int, symbol: int) -> int:
        """Or else the free one where it would be."""
        table, entry = self.table, (home_of(slot, symbol) & self.table_mask) * ENTRY_WORDS
        while (table[entry] != slot or table[entry + 1] != symbol) and table[entry] != 0:
            entry = (entry + ENTRY_WORDS) & self.table_mask * ENTRY_WORDS
        return entry

    def note_missed(self, slot: int, token: int) -> None:
        if self.is_listing:
            place = 2 * (home_of(slot, token) % MISSED_SYMBOLS)
            self.missed[place], self.missed[place + 1], self.has_missed = slot, token, True

    def take_missed(self) -> list[tuple[int, int]]:
        """For Python."""
        places = [place for place in range(0, 2 * MISSED_SYMBOLS, 2) if self.missed[place]]
        symbols = [(self.missed[place], self.missed[place + 1]) for place in places]
        for place in places:
            self.missed[place] = 0
        self.has_missed = False
        return symbols

    def hash_of(self, words: OwnWords, start: int) -> int:
        """Of the key there. Further words of 0 would not change it."""
        bits = 0
        for index in range(self.width - 1, -1, -1):
            bits = mixed(bits ^ words[start + index])
        return bits


def asked(board: Board) -> Board:
    """The same board, with whatever its rules fill in as they go."""
    if board.outcome() is None and not looked_up(has_chance, type(board)):
        for _ in board.legal_moves():
            pass
    return board
