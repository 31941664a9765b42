"""The stream, interpreted and compiled, on rings that deaths, overruns and weak orders have torn."""

import itertools

import pytest

from parsearch import Board
from parsearch.compiler.compilation import Compilation
from parsearch.compiler.intrinsics import OwnWords
from parsearch.compiler.machine_code import LoadedCode
from parsearch.compiler.memory import address_of, allocate_words
from parsearch.compiler.structs import memory_of, move_to_memory, struct_of
from parsearch.parallel.block import Block
from parsearch.search.constants import SOLVING
from parsearch.search.entry import LOWER, MAX_WORK, UPPER, pack, split_value, with_mode
from parsearch.search.score import FloatScale, Scale
from parsearch.search.sharing.context import TableSize
from parsearch.search.sharing.seal import salt_of
from parsearch.search.sharing.stream import BACKLOG, COUNT, HEADER_WORDS, Stream

NARROW, WIDE = Scale(scored=False), FloatScale(scored=True)
VALUES = [1, NARROW.WON, -NARROW.MATE, *map(WIDE.of_score, (1, 2, -0.1)), WIDE.INFINITY]
"""Whole wide scores differ in their second words alone."""
ENTRIES = [
    (pack(narrow, LOWER if narrow > 0 else UPPER, with_mode(SOLVING, 0), 4095, MAX_WORK, 1), rest)
    for narrow, rest in map(split_value, VALUES)
]
LOWEST = -(1 << 63)
KEYS = [(0, 0), (0, LOWEST), (LOWEST, 0), (-1, -1)]


class End:
    """One worker's, with keys of two words."""

    stream: "Stream"
    key: "OwnWords"

    def __init__(self, block, place, is_compiled, job=1):
        context = block.context(place, TableSize(0), None)
        self.stream, self.code = Stream(context.entry_rings, context, 2, allocate_words), None
        self.key: OwnWords = allocate_words(2)
        self.stream.begin(salt_of(job), 0)
        if is_compiled:
            move_to_memory(self)
            compilation = Compilation([Board()], False, (__name__, "parsearch.search"))
            compilation.settle([End.use], lambda: struct_of(self))
            self.code = LoadedCode(compilation.finish()), address_of(memory_of(self))

    def use(self, entry, rest):
        if entry == 0:
            return self.stream.receive()
        self.stream.send(entry, rest, self.key)
        return 0

    def run(self, *entry):
        return (
            self.code[0].entry("use")(1 << 20, self.code[1], *entry, 0, 0) if self.code else self.use(*entry)
        )

    def send(self, entry, key):
        self.key[0], self.key[1] = key
        self.run(*entry)

    def receive(self):
        records = [tuple(self.stream.inbox[5 * index : 5 * index + 5]) for index in range(self.run(0, 0))]
        return [(record[1:3], record[3:]) for record in records]

    def drain(self):
        return [record for _ in range(100) for record in self.receive()]


@pytest.fixture(params=["plain", "compiled"])
def pair(request):
    """A writer on the first ring, and a reader."""
    block = Block.private(2, 1 << 13)
    return End(block, 0, request.param == "compiled"), End(block, 1, request.param == "compiled")


def test_records_arrive_once_and_in_order_as_the_ring_wraps(pair):
    writer, reader = pair
    for turn in range(writer.stream.slots):
        records = [(entry, (turn, -turn)) for entry in ENTRIES]
        for record in records:
            writer.send(*record)
        assert (reader.receive(), reader.receive(), writer.receive()) == (records, [], [])


def test_a_reader_that_is_overrun_gets_the_latest(pair):
    writer, reader = pair
    records = [(ENTRIES[0], (number, 0)) for number in range(3 * writer.stream.slots + 1)]
    for record in records:
        writer.send(*record)
    assert reader.drain() == records[-writer.stream.slots :]


def test_no_mixture_of_two_records_reads_as_a_third(pair):
    """A death stops a write after any word, and a processor may show the words and the count in any order."""
    writer, reader = pair
    ring, written = writer.stream.words, {(0,) * 5: []}
    for record in itertools.product(ENTRIES, KEYS):
        ring[COUNT] = 0
        writer.send(*record)
        written[tuple(ring[HEADER_WORDS : HEADER_WORDS + 5])] = [record]
    for old, new in itertools.combinations(written, 2):
        for mixture in set(itertools.product(*zip(old, new, strict=True))):
            for index, word in enumerate(mixture):
                ring[HEADER_WORDS + index] = word
            reader.stream.read[0] = 0
            assert reader.receive() == written.get(mixture, [])


def test_another_jobs_records_are_passed_over(pair):
    writer, reader = pair
    for job in (2, 1, 3):
        writer.stream.begin(salt_of(job), 0)
        writer.send(ENTRIES[0], (job, 0))
    assert reader.drain() == [(ENTRIES[0], (1, 0))]


def test_the_successor_of_a_dead_writer_goes_on_in_its_ring():
    block = Block.private(2, 1 << 13)
    reader = End(block, 1, False)
    for life in range(3):
        End(block, 0, False).send(ENTRIES[life], (life, 0))
        assert reader.drain() == [(ENTRIES[life], (life, 0))]


def test_a_worker_that_joins_late_reads_what_was_sent_just_before():
    block = Block.private(2, 8 << 20)
    writer = End(block, 0, False)
    for number in range(BACKLOG + 10):
        writer.send(ENTRIES[0], (number, 0))
    assert [key[0] for _, key in End(block, 1, False).drain()] == list(range(10, BACKLOG + 10))


def test_every_ring_of_a_large_pool_gets_its_turn():
    block = Block.private(20, 1 << 16)
    ends = [End(block, place, False) for place in range(20)]
    for place, end in enumerate(ends):
        end.send(ENTRIES[0], (place, 0))
    assert sorted(key[0] for _, key in ends[7].drain()) == [place for place in range(20) if place != 7]


def test_a_ring_too_small_for_one_record_carries_nothing():
    block = Block.private(2, 64)
    End(block, 0, False).send(ENTRIES[0], (1, 2))
    assert End(block, 1, False).drain() == [] and not any(block.context(0, TableSize(0), None).bounds)
