import random
from types import SimpleNamespace

import pytest

from parsearch.search.sharing.node_types import first_place, note_postponed


@pytest.mark.parametrize("count", [1, 2, 7, 40, 90])
def test_a_postponed_move_keeps_its_place_for_reductions(count):
    chance = random.Random(count)
    for _ in range(50):
        node = SimpleNamespace(shared=True, count=count, searched=0, postponed=0, postponed_places=0)
        waiting = list(range(count))
        while waiting:
            place = waiting.pop(0)
            assert min(first_place(node), 62) == min(place, 62)
            if node.searched < count - node.postponed and chance.random() < 0.4:
                note_postponed(node)
                waiting.append(place)
            else:
                node.searched += 1
