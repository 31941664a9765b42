import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest

from parsearch.compiler.memory import allocate_words
from parsearch.parallel.block import Block
from parsearch.search.constants import SOLVING
from parsearch.search.entry import LOWER, UPPER, with_mode
from parsearch.search.score import ExactScale, Scale
from parsearch.search.sharing.bounds import BOUND_WORDS, ENTRY, REST, SharedBounds
from parsearch.search.sharing.context import TableSize
from parsearch.search.sharing.seal import keys_of, seal_of


def extreme_values():
    values = {0, 1, (1 << 23) - 1, 1 << 23, 1 << 24, 1 << 55, 1 << 56, 1 << 62}
    for scale in (Scale(scored=True), ExactScale(scored=True)):
        values |= {scale.WON, scale.MATE - 3, scale.MATE, scale.MATE + 3, scale.INFINITY}
        values |= {convert(x) for convert in (scale.of_score, scale.of_result) for x in (5e-324, 1, math.inf)}
    return sorted(values | {-value for value in values})


VALUES = extreme_values()


def node(name="a node", depth=SOLVING):
    key_a, key_b = keys_of(name.encode())
    return SimpleNamespace(key_a=key_a, key_b=key_b, depth_mode=with_mode(depth, 0), best=77)


@pytest.fixture
def bounds():
    return SharedBounds(Block.private(1, 256).context(0, TableSize(0), None), allocate_words)  # one bucket


def written(bounds, node, value, bound):
    """Where `publish` puts a bound into empty memory, and the words. The memory is left empty."""
    bounds.publish(node, value, bound, nodes=500, saw_draw=False, is_for_hosts=False)
    place = bounds.bucket_of(node.key_a)
    words = bounds.words[place : place + BOUND_WORDS].tolist()
    put(bounds, place, [0] * BOUND_WORDS)
    return place, words


def put(bounds, place, words):
    for offset, word in enumerate(words):
        bounds.words[place + offset] = word


def known(bounds, node):
    bounds.find(node)
    return (bounds.value, bounds.bound) if bounds.bound else None


@pytest.mark.parametrize("value", VALUES)
def test_a_bound_answers_only_its_own_question(bounds, value):
    bounds.publish(node(), value, LOWER, nodes=500, saw_draw=True, is_for_hosts=False)
    assert known(bounds, node()) == (value, LOWER) and bounds.saw_draw
    assert (known(bounds, node(depth=6)), bounds.move) == (None, 77)
    assert (known(bounds, SimpleNamespace(**{**vars(node()), "key_b": 5})), bounds.move) == (None, 0)


def test_a_first_write_that_is_torn_after_any_word_reads_as_absent(bounds):
    for value, bound in itertools.product(VALUES, (LOWER, UPPER, LOWER | UPPER)):
        place, words = written(bounds, node(), value, bound)
        for count in range(BOUND_WORDS + 1):
            torn = words[:count] + [0] * (BOUND_WORDS - count)
            put(bounds, place, torn)
            assert known(bounds, node()) == ((value, bound) if torn == words else None)
        put(bounds, place, [0] * BOUND_WORDS)


@pytest.mark.parametrize("other", ["a node", "another node"])
def test_no_mixture_of_two_writes_reads_as_a_third_bound(bounds, other):
    """A processor may show one worker's words to another in any order, so every mixture is tried."""
    ours, theirs = node(), node(other)
    for first, second in itertools.product(VALUES, repeat=2):
        (place, old), (_, new) = written(bounds, ours, first, LOWER), written(bounds, theirs, second, LOWER)
        for mixture in itertools.product(*zip(old, new, strict=True)):
            put(bounds, place, mixture)
            whole = {tuple(old): (first, LOWER), **({tuple(new): (second, LOWER)} if ours == theirs else {})}
            assert known(bounds, ours) == whole.get(mixture)
        put(bounds, place, [0] * BOUND_WORDS)


def test_the_seal_is_the_same_in_64_bits(bounds):
    rows = [written(bounds, node(), value, UPPER)[1] for value in VALUES]
    array = np.array(rows, np.int64)
    assert seal_of(array[:, ENTRY], array[:, REST]).tolist() == [
        seal_of(row[ENTRY], row[REST]) for row in rows
    ]
