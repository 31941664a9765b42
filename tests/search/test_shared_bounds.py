import itertools
from types import SimpleNamespace

import pytest

from parsearch.parallel.block import Block
from parsearch.search.constants import LOWER, UPPER
from parsearch.search.score import ExactScale
from parsearch.search.sharing.bounds import ENTRY_WORDS, SharedBounds, bucket_count

NODE = SimpleNamespace(key_a=0x123456789ABCDEF, key_b=0x456789ABCD, label=20)


@pytest.fixture
def bounds():
    shared = SharedBounds()
    shared.words = Block.private(1, 1 << 16).bounds
    shared.bucket_mask, shared.worker, shared.job_tag, shared.saw_draw = (
        bucket_count(len(shared.words)) - 1,
        1,
        1,
        False,
    )
    return shared


@pytest.mark.parametrize("value", [0, -1, 1 << 23, ExactScale.TOP, -ExactScale.TOP + 3])
def test_a_bound_answers_only_its_own_question(bounds, value):
    bounds.publish(NODE, value, LOWER, hint=77, work=9)
    bounds.find(NODE)
    assert (bounds.value, bounds.bound) == (value, LOWER)
    bounds.find(SimpleNamespace(**{**vars(NODE), "label": 24}))
    assert (bounds.bound, bounds.hint) == (0, 77)
    bounds.find(SimpleNamespace(**{**vars(NODE), "key_b": 5}))
    assert (bounds.bound, bounds.hint) == (0, 0)


def test_no_mixture_of_two_writes_reads_as_a_third_bound(bounds):
    writes = []
    for value, bound in ((5, LOWER), (-1 << 40, UPPER)):
        place = bounds.publish(NODE, value, bound, hint=1, work=9)
        writes.append(bounds.words[place : place + ENTRY_WORDS].tolist())
    for mixture in itertools.product(*zip(*writes, strict=True)):
        for offset, word in enumerate(mixture):
            bounds.words[place + offset] = word
        bounds.find(NODE)
        assert (bounds.bound != 0) == (list(mixture) in writes)
