"""Two hosts' shared memory, read and written through the workers' own `SharedBounds` and `Stream`."""

import random
from types import SimpleNamespace

from parsearch.cluster.mirror import Mirror
from parsearch.compiler.memory import allocate_words
from parsearch.parallel.block import Block
from parsearch.search.entry import LOWER, UPPER, pack
from parsearch.search.sharing import stream
from parsearch.search.sharing.bounds import SharedBounds, job_tag
from parsearch.search.sharing.claims import Claims, claimant, eldest_of
from parsearch.search.sharing.context import TableSize
from parsearch.search.sharing.seal import keys_of, salt_of

JOB = 5


class Host(SharedBounds):
    def __init__(self, worker, size=1 << 18, key_words=1):
        context = Block.private(1, size).context(0, TableSize(0), worker)
        super().__init__(context, allocate_words)
        self.claims, self.mirror, self.job_tag = Claims(context.bounds, worker), Mirror(context), job_tag(JOB)
        self.entries = stream.Stream(context.entry_rings, context, key_words, allocate_words)
        for each in (self.stream, self.entries):
            each.begin(salt_of(JOB), 0)

    def export(self, node, value, bound=LOWER, work=20):
        self.publish(node, value, bound, 1 << work - 1, False, is_for_hosts=True)

    def send_entry(self, key, work):
        self.entries.send(pack(1, LOWER, 8, 3, work, 0), 0, [key] * self.entries.size.key)

    def received_keys(self):
        size = self.entries.size.whole
        return [self.entries.inbox[size * index + stream.KEY] for index in range(self.entries.receive())]

    def known(self, node):
        self.take_news()
        self.find(node)
        return (self.value, self.bound) if self.bound else None

    def tell(self, other):
        other.mirror.absorb(str(self.worker), self.mirror.changes(1000))


def node(name):
    key_a, key_b = keys_of(repr(name).encode())
    return SimpleNamespace(key_a=key_a, key_b=key_b, depth_mode=8, best=3, split=True)


def test_bounds_arrive_whatever_the_sizes_of_the_blocks_and_as_the_ring_wraps():
    chance, sender, receivers = random.Random(1), Host(1), [Host(2, 1 << 17), Host(3, 1 << 20)]
    for _ in range(sender.stream.slots - 25):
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
    assert sender.mirror.changes(1000).bounds == ()


def test_an_arriving_bound_replaces_its_nodes_old_one_and_else_the_cheapest():
    sender, receiver = Host(1), Host(2)
    receiver.bucket_mask = 0
    for name, work in enumerate((29, 10, 30, 31)):
        receiver.export(node(name), name, work=work)
    for name in (3, 4):
        sender.export(node(name), 100 + name)
    sender.tell(receiver)
    values = [(receiver.known(node(name)) or [None])[0] for name in range(5)]
    assert values == [0, None, 2, 103, 104] and receiver.is_foreign


def test_the_costliest_entries_arrive_in_their_order_and_are_not_sent_back():
    sender, receiver = Host(1), Host(2)
    for key, work in enumerate((7, 1, 9, 2, 8)):
        sender.send_entry(key, work)
    receiver.mirror.absorb("1", sender.mirror.changes(most_words=3 * sender.entries.size.whole))
    assert receiver.received_keys() == [0, 2, 4]
    assert receiver.mirror.changes(1000).entries == ()


def test_a_small_ring_takes_what_it_can():
    sender, receivers = Host(1), [Host(2, 1 << 10), Host(3, 1 << 7)]
    for key in range(20):
        sender.send_entry(key, work=key)
    changes = sender.mirror.changes(1000)
    for receiver in receivers:
        receiver.mirror.absorb("1", changes)
    assert [receiver.received_keys() for receiver in receivers] == [[16, 17, 18, 19], []]


def test_another_games_entries_and_a_torn_bound_are_not_believed():
    sender, receiver = Host(1, key_words=2), Host(2)
    sender.send_entry(1, work=9)
    sender.export(node(0), 7)
    sender.stream.words[stream.HEADER_WORDS + stream.ENTRY] += 1
    sender.tell(receiver)
    assert receiver.known(node(0)) is None and receiver.received_keys() == []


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
