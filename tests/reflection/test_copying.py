"""`clone` against `deepcopy`, and the derived equality and hash, on whatever a board may hold."""

import copy
import enum
import functools
import itertools
import pickle
import random
import threading
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass, field
from fractions import Fraction
from types import SimpleNamespace
from typing import Final

import numpy as np
import pytest

from parsearch import Board, HashableArray, Int8, compiled

Stone = enum.Enum("Stone", "RED BLUE")
Point = namedtuple("Point", "x y")
Size = namedtuple("Size", "x y")


class Piece:
    moved = False

    def __init__(self, *parts):
        self.parts = list(parts)

    def look(self):
        return self.parts


class Slim:
    __slots__ = ("__part", "unset")

    def __init__(self, part):
        self.__part = part


class Forgetful(Piece):
    def __getstate__(self):
        return {"parts": self.parts}


class Row(list):
    pass


@dataclass(frozen=True)
class Frozen:
    part: object


@dataclass(frozen=True, slots=True)
class FrozenSlim:
    part: object


@dataclass
class Hand:
    part: object


class Plain(Board):
    def __init__(self, **attributes):
        vars(self).update(attributes, turn=0)


@compiled
class Game(Plain):
    passes = 0
    taken = ()


HOLDERS = {
    "itself": lambda x: x,
    "rows": lambda x: [[0, x], [1, None], []],
    "tuple": lambda x: (1, (2, [x])),
    "named tuple": lambda x: Point([x], 1),
    "dict": lambda x: {(0, 1): x, "a": [2]},
    "dict by piece": lambda x: {Piece(x): 1, Piece(): 2},
    "set of pieces": lambda x: {Piece(x), Piece(), Piece()},
    "frozenset": lambda x: frozenset({Piece(x)}),
    "deque": lambda x: deque([x, [1]], maxlen=3),
    "defaultdict": lambda x: defaultdict(list, a=[x]),
    "OrderedDict": lambda x: OrderedDict(a=x),
    "list subclass": lambda x: Row([x]),
    "piece": Piece,
    "slots": Slim,
    "own state": Forgetful,
    "frozen": Frozen,
    "frozen with slots": FrozenSlim,
    "dataclass": Hand,
    "namespace": lambda x: SimpleNamespace(x=x),
    "bound method": lambda x: Piece(x).look,
    "array of objects": lambda x: np.array([Piece(x), None]),
}
LEAVES = [
    *(None, 0, -1, -2, 0.5, "a", Stone.RED, Stone.BLUE, Fraction(1, 3), np.int8(7), (1, 2), [1, 2], {1, 2}),
    *(
        Point(1, 2),
        Size(1, 2),
        {1: 2},
        deque([1, 2]),
        Counter("aab"),
        Counter("abb"),
        bytearray(b"ab"),
        {(1, 2)},
    ),
    *(np.array([1, 2]), np.array([[1, 2]]), np.array([np.nan]), HashableArray([1, 2]), random.Random(1)),
]


def changeable_parts(whole):
    parts = {}
    copy.deepcopy(whole, parts)
    kinds = list | dict | set | deque | bytearray | np.ndarray | HashableArray | Piece | Slim | Hand | Board
    return {id(part): part for part in parts.get(id(parts), ()) if isinstance(part, kinds)}


@pytest.mark.parametrize("holder", HOLDERS)
def test_any_content_is_copied_and_compared(holder):
    boards = [Game(x=HOLDERS[holder](leaf)) for leaf in LEAVES]
    for board in boards:
        twin = board.clone()
        assert twin == board == copy.deepcopy(board) and hash(twin) == hash(board)
        ours, theirs = changeable_parts(board), changeable_parts(twin)
        assert len(ours) == len(theirs) and not ours.keys() & theirs.keys()
        assert boards.count(twin) == 1


def tangle(rng):
    board = Plain()
    parts = [board, 1, "a", None, Stone.RED]
    for _ in range(12):
        some = rng.choices(parts, k=rng.randrange(4))
        parts.append(
            rng.choice([list, list, tuple, deque, Slim, Hand, Row, lambda x: dict(enumerate(x))])(some)
        )
    for part in parts:
        if type(part) in (list, deque) and rng.random() < 0.3:
            part.append(rng.choice(parts))
    vars(board).update(zip("abcd", rng.choices(parts, k=4), strict=True))
    return board


def test_aliases_and_cycles_are_as_deepcopy_leaves_them():
    for seed in range(300):
        board = tangle(random.Random(seed))
        twin = board.clone()
        assert pickle.dumps(twin) == pickle.dumps(copy.deepcopy(board)), seed
        assert not changeable_parts(board).keys() & changeable_parts(twin).keys(), seed
        board.__class__ = twin.__class__ = Game
        assert board == twin and hash(board) == hash(twin), seed


def test_an_attribute_may_change_its_shape():
    row = [0]
    board = Plain(**{"grid": [[0], [0]], "not a name\n": 1})
    for grid in ([[0], [0]], [row, row], [[row], row], [[0], 5], 5, [[0], [Piece()]]):
        board.grid = grid
        assert pickle.dumps(board.clone()) == pickle.dumps(copy.deepcopy(board))
    assert board.clone().grid[1][0] is not board.grid[1][0]


@pytest.mark.parametrize("base", [Plain, Game])
def test_a_board_has_its_say_in_copying(base):
    class Stateful(base):
        def __getstate__(self):
            return {"turn": 1}

    class Own(base):
        def __deepcopy__(self, memo):
            return Own(mark=True)

    assert vars(Stateful(lock=threading.Lock()).clone()) == {"turn": 1}
    assert Own().clone().mark
    with pytest.raises(TypeError, match="lock"):
        base(lock=threading.Lock()).clone()


def test_deepcopy_may_be_written_with_the_derived_clone():
    class Own(Game):
        def __deepcopy__(self, memo):
            return self.clone()

    assert copy.deepcopy(Own(x=[1])).x == [1]


@pytest.mark.parametrize("options", [{}, {"frozen": True}, {"slots": True}, {"frozen": True, "slots": True}])
def test_a_board_that_is_a_dataclass(options):
    @compiled
    @dataclass(**options)
    class Record(Board):
        men: list[set[str]] = field(default_factory=lambda: [set(), set()])
        turn: int = 0

    board = Record()
    twin = board.clone()
    assert twin == board and hash(twin) == hash(board) and board != Record(turn=1)
    twin.men[0].add("a1")
    assert twin != board and board == Record()


def test_order_defaults_and_zero_counts_make_no_difference():
    piece = Piece()
    piece.moved = False
    first = Game(a={-1: [1], -2: [1]}, b=Counter(x=0), c=piece, passes=0, taken=tuple([]))  # noqa: C409
    second = Game(c=Piece(), b=Counter(), a={-2: [1], -1: [1]})
    assert first == second and hash(first) == hash(second)
    second.later = None
    assert first != second and second != first


def test_it_matters_which_of_two_look_alikes_a_place_holds():
    hands = [Hand(0), Hand(0)]
    assert Game(hands=hands, active=hands[0]) != Game(hands=hands, active=hands[1])


def test_a_web_of_pieces_that_know_their_board():
    board = Game(cells={place: Piece(place) for place in range(30)})
    for cell in board.cells.values():
        cell.board, cell.neighbours = board, set(board.cells.values())
    twin = board.clone()
    assert twin.cells[3].board is twin and twin == board and hash(twin) == hash(board)
    twin.cells[3].neighbours.remove(twin.cells[4])
    assert twin != board


def test_a_final_table_is_shared_with_what_it_holds():
    @compiled
    class Sided(Board):
        sides: Final[list]

        def __init__(self, side):
            self.sides = [object(), object()]
            self.cells = [self.sides[side]]

    board = Sided(0)
    twin = board.clone()
    assert twin.sides is board.sides and twin.cells[0] is board.sides[0]
    assert board == Sided(0) != Sided(1)


@pytest.mark.parametrize(
    "cells", [[], [1, 2], [[1], [2]], [[1]] * 2, [[], [1]], [[[1]], [[2]]], [HashableArray(2)], np.zeros(2)]
)
def test_cells_of_a_declared_width_are_copied_at_any_depth(cells):
    @compiled
    class Narrow(Plain):
        cells: list[Int8]

    board = Narrow(cells=cells, alias=cells)
    twin = board.clone()
    assert twin == board and twin.alias is twin.cells
    ours, theirs = changeable_parts(board), changeable_parts(twin)
    assert len(ours) == len(theirs) and not ours.keys() & theirs.keys()


def test_equality_and_the_hash_agree_on_equal_values_of_other_types():
    forms = [1, 1.0, [1], [True], [[1]], [[1.0]], [[1], 1], [(1,)], {1}, frozenset({1}), (1,), [], [[]]]
    for first, second in itertools.product(forms, repeat=2):
        are_equal = Game(x=first) == Game(x=second)
        assert are_equal == (first == second), (first, second)
        assert not are_equal or hash(Game(x=first)) == hash(Game(x=second))


def test_a_cached_property_counts_only_by_its_value():
    class Lazy(Game):
        @functools.cached_property
        def cells(self):
            return [0]

    fresh, used = Lazy(), Lazy()
    assert used.cells and fresh == used and hash(fresh) == hash(used) and "cells" not in vars(fresh)
    used.cells[0] = 1
    assert fresh != used
