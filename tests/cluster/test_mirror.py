"""Two hosts' shared memory, read and written through the workers' own `SharedBounds`."""

import random
from types import SimpleNamespace

from parsearch.cluster.mirror import Mirror
from parsearch.parallel.block import Block
from parsearch.search.entry import LOWER, UPPER
from parsearch.search.sharing import control
from parsearch.search.sharing.bounds import BUCKET_WORDS, ENTRY, SharedBounds, job_tag, keys_of, unused_words
from parsearch.search.sharing.claims import CLAIM_WORDS, Claims, claimant, eldest_of
from parsearch.search.sharing.exports import list_bound, list_entry

JOB = 5


class Host(SharedBounds):
    def __init__(self, worker, buckets=1 << 12):
        block = Block.private(1, 2 * buckets * BUCKET_WORDS * 8)
        super().__init__(block.bounds, worker)
        self.claims, self.control, self.job_tag = Claims(block.bounds, worker), block.control(0), job_tag(JOB)
        self.mirror, self.table = Mirror(block, range(worker, worker + 1)), unused_words(block.bounds)

    def export(self, node, value, bound=LOWER, work=20):
        list_bound(self.control, self.publish(node, value, bound, 1 << work - 1, False))

    def write_entry(self, place, words, work):
        for offset, word in enumerate(words):
            self.table[place + offset] = word
        list_entry(self.control, place, len(words), work)

    def known(self, node):
        self.find(node)
        return (self.value, self.bound) if self.bound else None

    def tell(self, other):
        other.mirror.absorb(str(self.worker), self.mirror.changes(1000))


def node(name):
    key_a, key_b = keys_of(repr(name).encode())
    return SimpleNamespace(key_a=key_a, key_b=key_b, depth_mode=8, best=3, split=True)


def test_bounds_arrive_whatever_the_sizes_of_the_blocks_and_as_the_ring_wraps():
    chance, sender, receivers = random.Random(1), Host(1), [Host(2, 1 << 11), Host(3, 1 << 14)]
    for _ in range(control.EXPORT_SLOTS - 25):
        sender.export(node("earlier"), 0)
    sender.mirror.changes(1000)
    for turn in range(4):
        facts = {(turn, i): (chance.randrange(-(1 << 40), 1 << 40), UPPER) for i in range(10)}
        for name, fact in facts.items():
            sender.export(node(name), *fact)
        words = sender.mirror.changes(1000)
        for receiver in receivers:
            receiver.mirror.absorb("1", words)
            assert {name: receiver.known(node(name)) for name in facts} == facts
    assert sender.mirror.changes(1000).bounds == b""


def test_an_arriving_bound_replaces_its_nodes_old_one_and_else_the_cheapest():
    sender, receiver = Host(1, buckets=1), Host(2, buckets=1)
    for name, work in enumerate((29, 10, 30, 31)):
        receiver.export(node(name), name, work=work)
    for name in (3, 4):
        sender.export(node(name), 100 + name)
    sender.tell(receiver)
    values = [(receiver.known(node(name)) or [None])[0] for name in range(5)]
    assert values == [0, None, 2, 103, 104]


def test_the_shared_tables_costliest_entries_arrive_in_their_places():
    sender, receiver = Host(1), Host(2)
    for work in range(1, 6):
        sender.write_entry(10 * work, (work, -work), work)
    sender.write_entry(100, (7, 8, 9), work=1)
    receiver.mirror.absorb("1", sender.mirror.changes(most_words=6))
    arrived = {place: word for place, word in enumerate(receiver.table) if word}
    assert arrived == {40: 4, 41: -4, 50: 5, 51: -5, 100: 7, 101: 8, 102: 9}


def test_a_smaller_table_drops_the_entries_beyond_its_end():
    sender, receiver = Host(1), Host(2, buckets=1)
    sender.write_entry(0, (1, 2), work=9)
    sender.write_entry(len(receiver.table) - 1, (3, 4), work=9)
    sender.tell(receiver)
    assert [word for word in receiver.table if word] == [1, 2]


def test_a_torn_bound_is_not_believed():
    sender, receiver = Host(1, buckets=1), Host(2, buckets=1)
    sender.export(node(0), 7)
    sender.words[CLAIM_WORDS + ENTRY] += 1
    sender.tell(receiver)
    assert receiver.known(node(0)) is None


def test_a_newcomer_gets_the_jobs_bounds_so_far():
    veteran, newcomer = Host(1), Host(2)
    veteran.export(node("ours"), 7)
    veteran.job_tag += 1
    veteran.export(node("another job's"), 8)
    veteran.mirror.changes(1000)
    newcomer.mirror.absorb("1", veteran.mirror.recap(JOB))
    assert newcomer.known(node("ours")) == (7, LOWER)
    assert newcomer.known(node("another job's")) is None


def test_rival_claims_end_the_same_everywhere():
    first, second = Host(1), Host(2)
    first.claims.make(node(0), 4), second.claims.make(node(0), 5)
    first.claims.make(node(1), 0), second.claims.make(node(1), 6)
    crossing = first.mirror.changes(1000), second.mirror.changes(1000)
    second.mirror.absorb("1", crossing[0]), first.mirror.absorb("2", crossing[1])
    for host in (first, second):
        assert [eldest_of(host.claims.on(node(name))) for name in (0, 1)] == [4, 6]


def test_a_release_or_a_death_clears_only_that_hosts_claims():
    peer, here = Host(1), Host(2)
    for name in range(3):
        peer.claims.make(node(name), 0)
    peer.tell(here)
    here.claims.make(node(0), 4)
    peer.claims.release(node(0)), peer.claims.release(node(1))
    peer.tell(here)
    assert [claimant(here.claims.on(node(name))) for name in range(3)] == [2, 0, 1]
    here.mirror.forget("1")
    assert [claimant(here.claims.on(node(name))) for name in range(3)] == [2, 0, 0]
