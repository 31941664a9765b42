"""The shared table's own machine code, on slots that two writers have torn."""

import itertools

import pytest

from parsearch import Board
from parsearch.backends.native.program import Sizes
from parsearch.backends.native.shared_table import SharedTable
from parsearch.compiler.compilation import Compilation
from parsearch.compiler.intrinsics import OwnWords
from parsearch.compiler.machine_code import LoadedCode
from parsearch.compiler.memory import address_of, allocate_words
from parsearch.compiler.structs import memory_of, move_to_memory, struct_of
from parsearch.search.constants import SOLVING
from parsearch.search.entry import LOWER, MAX_WORK, UPPER, pack, split_value, with_mode
from parsearch.search.score import FloatScale, Scale
from parsearch.search.sharing.control import CONTROL_WORDS

SCALE = Scale(scored=False)
ENTRIES = [
    pack(sign * value, bound, with_mode(SOLVING, 0), 4095, MAX_WORK, 15)
    for value in (1, SCALE.WON, SCALE.MATE - 3, SCALE.MATE, SCALE.INFINITY)
    for sign, bound in ((1, LOWER), (-1, UPPER))
]
WIDE = FloatScale(scored=True)
# Whole scores differ in their second words alone.
WIDE_ENTRIES = [
    (pack(narrow, LOWER, with_mode(SOLVING, 0), 4095, MAX_WORK, 15), rest)
    for narrow, rest in map(split_value, (0, *map(WIDE.of_score, (1, 2, -1, 0.1)), WIDE.INFINITY))
]
LOWEST = -(1 << 63)


class OneSlot:
    table: "SharedTable"
    key: "OwnWords"

    def __init__(self, key_words, wide=False):
        slot_words = key_words + 1 + wide
        sizes = Sizes(key_words, key_words, key_words, wide)
        self.table = SharedTable(sizes, allocate_words(slot_words), allocate_words(CONTROL_WORDS))
        self.key: OwnWords = allocate_words(key_words)
        move_to_memory(self)
        compilation = Compilation([Board()], False, (__name__, "parsearch.backends"))
        compilation.settle([OneSlot.use], lambda: struct_of(self))
        self.code = LoadedCode(compilation.finish())

    def use(self, bits, entry, rest):
        if entry != 0:
            self.table.write(bits, self.key, entry, rest)
        return self.table.read(bits, self.key)

    def run(self, key, entry=0, rest=0):
        """Write `entry` if there is one, and read the key's with its second word, or None."""
        for index, word in enumerate(key):
            self.key[index] = word
        bits = key[0] if len(key) == 1 else hash(repr(key))
        found = self.code.entry("use")(1 << 20, address_of(memory_of(self)), bits, entry, rest, 0)
        return (found, self.table.rest) if found else None

    def words_after(self, key, entry):
        assert self.run(key, *entry) == entry
        return tuple(self.table.words)


@pytest.mark.parametrize("keys", [[(0,), (LOWEST,), (-1,)], [(0, 0), (0, LOWEST), (LOWEST, 0), (-1, -1)]])
@pytest.mark.parametrize("wide", [False, True])
def test_a_torn_slot_reads_as_absent(keys, wide):
    slot, entries = OneSlot(len(keys[0]), wide), WIDE_ENTRIES if wide else [(entry, 0) for entry in ENTRIES]
    slot.table.salt = 0x123456789ABCDEF
    writes = {slot.words_after(*write): write for write in itertools.product(keys, entries)}
    empty = (0,) * len(slot.table.words)
    for old, new in itertools.combinations([empty, *writes], 2):
        for mixture in itertools.product(*zip(old, new, strict=True)):
            for index, word in enumerate(mixture):
                slot.table.words[index] = word
            written_key, entry = writes.get(mixture, (None, 0))
            assert [slot.run(key) for key in keys] == [entry if key == written_key else None for key in keys]


def test_another_jobs_entry_reads_as_absent():
    slot = OneSlot(1)
    slot.words_after((5,), (ENTRIES[0], 0))
    slot.table.salt += 1
    assert slot.run((5,)) is None
