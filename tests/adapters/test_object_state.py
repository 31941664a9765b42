import collections
import dataclasses
import enum
import os
import subprocess
import sys

import numpy as np

from parsearch.adapters.object_state import key_of
from parsearch.reflection.copying import deep_copy


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@dataclasses.dataclass
class Piece:
    place: object


@dataclasses.dataclass(slots=True)
class Slotted:
    place: object


class Stack(list):
    pass


def different_values():
    shared = [1]
    return [
        *(None, 0, 1, 1.0, True, "1", b"1", [1], (1,), {1}, {1: 1}, {1: 2}, {}, [], ()),
        *([[1], [1]], [shared, shared], [[1, 1]], ["tuple", [1]], ("tuple", [1])),
        *(np.zeros(4), np.zeros((2, 2)), np.zeros(4, int), np.ones(4), np.int64(1)),
        *(np.array([[1], None], dtype=object), np.array([[2], None], dtype=object)),
        *(Colour.RED, Colour.BLUE, Piece(1), Piece(2), Slotted(1), Slotted(2), Stack([1]), Stack([2])),
        *(collections.deque([1]), collections.deque([2]), collections.Counter("a"), collections.Counter("b")),
        *(bytearray(b"1"), bytearray(b"2"), range(1), range(2), Piece, Slotted, min, max),
        *(lambda: 1, lambda: 2),
    ]


def test_keys_tell_values_apart_and_survive_a_copy():
    keys = list(map(key_of, different_values()))
    assert len(set(keys)) == len(keys)
    assert keys == [key_of(deep_copy(value)) for value in different_values()]


def test_a_copy_shares_nothing_and_keeps_its_cycles():
    piece = Piece([np.zeros(2), {"a": [1]}, ([2],)])
    piece.place.append(piece)
    before, twin = key_of(piece), deep_copy(piece)
    assert twin.place[3] is twin
    twin.place[0][0] = twin.place[1]["a"][0] = twin.place[2][0][0] = 9
    assert key_of(piece) == before != key_of(twin)


def test_keys_are_alike_in_other_processes():
    code = "from parsearch.adapters.object_state import key_of; print(key_of([set('abcdef'), None]))"
    environment = {**os.environ, "PYTHONHASHSEED": "5"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert int(printed) == key_of([set("fedcba"), None])
