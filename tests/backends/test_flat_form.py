"""The quick key and the quick hash, against the forms that they stand in for."""

import collections
import dataclasses
import enum
import itertools
import random
from typing import Final, NamedTuple

import numpy as np
import pytest

from parsearch import Board, Derived, HashableArray, compiled
from parsearch.backends.plain.flat_form import FlatForm
from parsearch.board.compiled import _loose_form as loose_form
from parsearch.board.compiled import form_of_position
from parsearch.reflection.constants import constants_of
from parsearch.reflection.fingerprint import ContentNames
from parsearch.reflection.form import Form


class Colour(enum.Enum):
    RED, BLUE = 0, 1


class Rank(enum.IntEnum):
    LOW, HIGH = 0, 1


class Square(NamedTuple):
    file: object


@dataclasses.dataclass(frozen=True)
class Card:
    rank: object


class Piece:
    kind = 0

    def __init__(self, kind=None):
        if kind is not None:
            self.kind = kind


KING, DECK = Piece(1), (Piece(1), Piece(1))


@compiled
class Holder(Board):
    deck: Final[tuple]
    count: Derived[int]
    second = 0

    def __init__(self, first, second, count):
        self.deck, self.turn, self.count, self.first, self.second = DECK, 0, count, first, second

    def outcome(self):
        return 1 if self.first is KING else None


VALUES = [0, 1, 8, True, 1.0, -0.0, float("nan"), None, "a", b"a", b"again", Colour.RED, Rank.HIGH, Piece]
VALUES += [np.int8(1), np.int64(1), np.bool_(True), range(2), KING, *DECK]
OF_VALUES = [tuple, frozenset, set, dict.fromkeys, collections.Counter, lambda x: Square(tuple(x))]
OF_VALUES += [lambda x: Card(tuple(x)), lambda x: collections.OrderedDict.fromkeys(x)]
OF_ANY = [list, list, tuple, collections.deque, lambda x: dict(enumerate(x)), lambda x: Piece(*x[:1])]
OF_BITS = [
    list,
    list,
    bytearray,
    np.array,
    lambda x: np.array([x], np.int8),
    lambda x: HashableArray([[0, *x]]),
]


def random_board(seed, count=0):
    rng, made = random.Random(seed), [board := Holder(None, None, count)]
    values = rng.sample(VALUES, 2)

    def part(levels):
        size, kind = rng.randrange(3), rng.randrange(5 if levels else 4)
        if kind < 2:
            return rng.choice(made if kind and rng.random() < 0.5 else values)
        if kind == 2:
            made.append(rng.choice(OF_VALUES)(rng.choices(values, k=size)))
        elif kind == 3:
            made.append(rng.choice(OF_BITS)(rng.choices((0, 1), k=size)))
        else:
            made.append(rng.choice(OF_ANY)([part(levels - 1) for _ in range(size)]))
        return made[-1]

    board.first = part(2)
    if rng.random() < 0.5:
        board.second = part(1)
    else:
        del board.second
    return board


BOARDS = range(3000)


def flat_form(root):
    flat = FlatForm(Holder, ContentNames(constants_of(Holder)))
    flat.begin(Holder(root, 0, 0))
    return flat


each_root = pytest.mark.parametrize("root", [[["x"]], {0}], ids=["simple root", "other root"])


@each_root
def test_boards_with_one_flat_form_have_one_form(root):
    names, forms, flat = ContentNames(constants_of(Holder)), {}, flat_form(root)
    for seed in BOARDS:
        board = random_board(seed)
        data, form = flat.of(board), form_of_position(board, Form(board, names))
        assert data == flat.of(random_board(seed, count=1))
        assert data is None or forms.setdefault(data, form) == form
    assert 0.9 * len(forms) < len(set(forms.values())) and len(BOARDS) / 4 < len(forms)


@each_root
def test_shared_rows_count(root):
    flat, row = flat_form(root), [0]
    parts = [([row, row], [0]), ([row, [0]], row), ([[0], row], row), ([[0], [0]], [0])]
    assert len({flat.of(Holder(*each, 0)) for each in parts}) == len(parts)


def test_the_order_of_a_set_does_not():
    flat = flat_form({0})
    for members in ([0, 8, 16], [Square(0), Square(8), Card(0), Colour.RED, (0, 8)]):
        assert len({flat.of(Holder(set(each), 0, 0)) for each in itertools.permutations(members)}) == 1


def test_equal_boards_have_one_hash():
    boards = [random_board(seed, count=seed) for seed in BOARDS]
    alike = collections.defaultdict(list)
    for board in boards:
        alike[form_of_position(board, loose_form(board))].append(board)
    assert all(len(set(map(hash, group))) == 1 and group[0] == group[-1] for group in alike.values())
    assert len(set(map(hash, boards))) > len(alike) / 3
