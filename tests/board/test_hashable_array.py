import copy
import pickle
import random

import pytest

from parsearch import Board, HashableArray, InputError, solve


@pytest.mark.parametrize("shape", [(7,), (3, 4)])
def test_the_hash_and_equality_follow_every_write(shape):
    chance, array, hashes = random.Random(1), HashableArray(shape), {}
    for _ in range(2000):
        index = tuple(chance.randrange(-size, size) for size in shape)
        value = chance.choice((-2, -1, 0, 1))
        if len(shape) == 1:
            array[index[0]] = value
        elif chance.random() < 0.5:
            array[index] = value
        else:
            array[index[0]][index[1]] = value
        assert array[index if len(shape) == 2 else index[0]] == value
        rebuilt = HashableArray(array.tolist())
        assert array == rebuilt and hash(array) == hash(rebuilt)
        hashes[repr(array)] = hash(array)
    assert len(set(hashes.values())) == len(hashes)


@pytest.mark.parametrize(
    "copier", [HashableArray.clone, copy.copy, copy.deepcopy, lambda array: pickle.loads(pickle.dumps(array))]
)
def test_a_copy_is_equal_and_independent(copier):
    array = HashableArray((2, 2), fill=".")
    twin = copier(array)
    assert twin == array and hash(twin) == hash(array)
    twin[0, 1] = "X"
    assert twin != array
    assert array.tolist() == [[".", "."], [".", "."]]


def test_the_shape_counts():
    assert HashableArray((2, 3)) != HashableArray((3, 2)) != HashableArray(6)
    assert (len(HashableArray((2, 3))), len(HashableArray((2, 3))[0])) == (2, 3)


def test_count_works_on_an_array_and_on_a_row():
    assert HashableArray([1, 0, 1]).count(1) == 2
    assert HashableArray([[1, 0], [1, 1]])[1].count(1) == 2


@pytest.mark.parametrize("index", [(2, 0), (0, 3), (-3, 0), (0, -4)])
def test_an_index_never_spills_into_another_row(index):
    array = HashableArray((2, 3))
    with pytest.raises(IndexError):
        array[index]
    with pytest.raises(IndexError):
        array[index[0]][index[1]] = 1


@pytest.mark.parametrize("shape", [0, (2, 0), (2, 2, 2), [[1], [1, 2]], [], 2.5])
def test_bad_shapes(shape):
    with pytest.raises(InputError):
        HashableArray(shape)


def test_a_refused_write_changes_nothing():
    array = HashableArray((2, 2))
    with pytest.raises(TypeError):
        array[0, 0] = []
    with pytest.raises(TypeError, match=r"\[row, column\]"):
        array[0] = 1
    assert array == HashableArray((2, 2))


class Tally(HashableArray):
    total = 0


@pytest.mark.parametrize(
    "copier", [Tally.clone, copy.copy, copy.deepcopy, lambda array: pickle.loads(pickle.dumps(array))]
)
def test_a_subclass_keeps_its_attributes(copier):
    array = Tally(2)
    array.total, array.log = 3, [1]
    twin = copier(array)
    assert (twin, twin.total) == (array, 3)
    twin.log.append(2)
    assert twin != array


def test_a_search_sees_what_a_subclass_keeps():
    class Race(Board):
        def __init__(self):
            self.cells, self.turn = Tally(1), 0

        def legal_moves(self):
            return [1, 2]

        def play(self, move):
            self.cells.total += move
            self.cells[0] += 1
            self.turn ^= 1

        def outcome(self):
            return -1 if self.cells.total >= 6 else 0 if self.cells[0] > 8 else None

    assert solve(Race(), workers=1).outcome == "loss"
