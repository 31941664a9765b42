"""Compiled code does with NumPy's arrays and numbers, and with `HashableArray`, what Python does."""

import copy

import numpy as np
import pytest

from parsearch import Board, GameError, HashableArray, build_tablebase, compiled, search, solve
from tests.compiler.harness import CompiledMethods, Stopped, assert_same
from tests.network.games import random_evaluation
from tests.sampling import slow

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's own, when a narrow int wraps

TABLE = np.array([[3, 1, 4, 1], [5, 9, 2, 6], [5, 3, 5, 8]])
KEYS = np.array([2**64 - 1, 5, 2**63 + 7], dtype=np.uint64)
NUMBERS = range(-3, 6)
STEP = 5 if np.__version__.startswith("1.") else 50  # where NumPy 1 would wrap, compiled code stops


class Arrays(Board):
    def __init__(self):
        chance = np.random.default_rng(1)
        self.turn = 0
        self.grid = np.array([[0, 2, -1, 3], [-3, 0, 1, 2], [2, 2, 0, -2]])
        self.narrow = np.array([[100, -128, 7, 1], [127, 0, -5, 64], [3, 90, -90, 2]], dtype=np.int8)
        self.mask, self.row = self.grid > 0, np.array([2, 0, -1, 2])
        self.cube = chance.integers(0, 3, (2, 3, 4)).astype(np.uint8)
        self.reals = chance.normal(size=(19, 19))

    def legal_moves(self):
        return []

    def play(self, move):
        pass

    def outcome(self):
        return None


def methods_of(game):
    return [name for name in vars(game) if not name.startswith("_")]


class CellArrays(Arrays):
    def __init__(self):
        self.turn, self.line, self.table = (
            0,
            HashableArray([1, 2, None]),
            HashableArray([[1, 2, 3], [4, 5, 1]]),
        )

    def read(self, n):
        return self.line[n], self.table[n, 1], self.table[1][n], self.line[n:], self.table.shape

    def write(self, n):
        self.line[n], self.table[n, 0], self.table[0][n] = "x", 7, 9

    def look_through(self, n):
        return n in self.line, n in self.table[1], self.table.count(n), [min(row) for row in self.table]

    def make(self, n):
        twin = self.table.clone()
        twin[0, 0] = n
        return twin == self.table, twin.tolist(), HashableArray((2, n), fill=1), len(HashableArray([n]))


class Views(Arrays):
    def cells(self, n):
        return self.grid[n, 1], self.narrow[1][n], TABLE[n, n], self.cube[1, n, 0], self.grid.flat[2 * n]

    def slices(self, n):
        return (
            self.grid[:, n],
            self.grid[::-1, n:],
            self.grid[n:, ::2].T,
            self.cube[..., n],
            self.row[:, None],
        )

    def turns(self, n):
        return np.rot90(self.grid, n), np.fliplr(self.grid).diagonal(n), np.diag(self.row, n)

    def shapes(self, n):
        return self.grid.reshape(n, -1), self.grid.T.ravel(), self.grid.size, self.grid.tolist()

    def writes_through_views(self, n):
        self.grid[:, n][0] = 11
        self.grid.ravel()[1] = 12
        self.grid[:, ::2].reshape(-1)[5] = 13
        self.grid.T.ravel()[0] = 14  # a copy
        self.grid.flatten()[2] = 15

    def writes_slices(self, n):
        self.grid[n] = 5
        self.grid[:, 1] = [1, 2, n]
        self.grid[1:] = self.grid[:-1]

    def writes_a_diagonal(self, n):
        (self.grid.diagonal() if n > 0 else self.grid[0])[0] = 9

    def picks(self, n):
        return (
            self.grid[self.grid > n],
            self.grid[[0, n]],
            self.grid[self.row, self.row],
            self.grid[:, self.row],
        )

    def writes_picks(self, n):
        self.grid[self.mask] += 1
        self.grid[[0, 1], [n, 2]] = [7, 8]


class Arithmetic(Arrays):
    def wraps(self, n):
        self.narrow += 100
        return self.narrow[0, n] * self.narrow[0, 0], self.narrow * n, abs(self.narrow), -self.cube

    def does_not_fit(self, n):
        self.narrow[0, 0] = STEP * n

    def promotes(self, n):
        return self.narrow + self.cube, self.grid / n, self.grid // n, self.row % n, self.mask * 0.5

    def masks(self, n):
        return ~self.mask | (self.narrow < 100 * n), np.where(self.mask, self.grid, n), n in self.grid

    def in_place_keeps_the_dtype(self, n):
        self.grid *= 2 if n > 0 else 0.5

    def bounds(self, n):
        return np.clip(self.grid, -1, n), np.sign(self.grid), np.array_equal(self.grid, self.grid + n)

    def single_precision(self, n):
        return self.reals[n].astype(np.float32) * np.float32(0.1) + np.float32(n)

    def powers(self, n):
        return self.reals[0] ** 2, abs(self.reals[0, 0]) ** (n / 3), self.narrow**2

    def top_bits(self, n):
        return KEYS[n] ^ KEYS[1], KEYS[n] < KEYS[2], KEYS >> KEYS[1], int(KEYS[n])


class Reductions(Arrays):
    def whole(self, n):
        return self.narrow.sum(), self.narrow[n].max(), np.argmin(self.grid[n]), np.count_nonzero(self.mask)

    def along(self, n):
        return self.cube.sum(n), self.cube.argmax(axis=n), self.cube.all(n), self.cube.mean(n)

    def floats(self, n):
        return self.reals.sum(), self.reals[:, n].sum(), self.reals.T.sum(axis=n % 2), self.reals[n].prod()

    def products(self, n):
        return self.grid @ self.row, self.narrow @ self.narrow.T, np.trace(self.grid, n)

    def finds(self, n):
        cells = list(zip(*np.where(self.grid > n), strict=True))
        return cells, np.flatnonzero(self.mask), [self.grid[tuple(at)] for at in np.argwhere(self.grid < n)]


class Making(Arrays):
    def filled(self, n):
        return np.zeros((2, n), dtype=np.int8), np.full(2, n), np.ones_like(self.mask), np.arange(1, 9, n + 1)

    def from_lists(self, n):
        return (
            np.array([[1, n], [2, 3]]),
            np.array([n, 0.5]),
            np.array([each for each in self.row if each > n]),
        )

    def joined(self, n):
        return np.roll(self.grid, n, axis=1), np.pad(self.grid, 1), np.concatenate([self.row, [0] * n])

    def ordered(self, n):
        return np.sort(self.grid[n]), np.unique(self.grid), np.diff(self.row), np.isin(self.row, [n, 0])

    def copies(self, n):
        twin, deep = self.grid.copy(), copy.deepcopy(self.grid)
        twin[0, 0] = deep[0, 1] = n
        return twin, deep, self.reals[0].astype(int), self.narrow.tobytes()


class Numbers(Arrays):
    def as_keys(self, n):
        return {0: "a", 2: "b"}.get(self.row[n]), (self.row[n], 1) in {(2, 1)}, self.row[n] in range(2)

    def as_indices(self, n):
        items, index = [1, 2, 3, 4], self.row[n]
        return items[index], items.pop(index), items[:index], [0] * index, list(range(index))

    def in_pythons_functions(self, n):
        return (
            sum(self.narrow[n]),
            max(self.row),
            round(self.reals[0, n]),
            sum(self.reals[n]),
            self.row.item(n),
        )

    def added_to_a_list(self, n):
        items = [n, 1, 2, 3]
        items += self.row
        return items

    def of_either_class(self, n):
        either = self.grid if n > 0 else self.reals[0]
        return either.sum(), either.shape, isinstance(either.max(), np.integer)


class FromLists(Arrays):
    def maybe_empty(self, n):
        return np.array([(each, 0) for each in range(n)])

    def rows_that_were_none(self, n):
        rows = [None] * 2
        rows[0] = rows[1] = [n, 1]
        return np.copy(rows if n > 0 else self.row)

    def shape_as_a_list(self, n):
        grown, either = [2], [n, 1] if n > 1 else [3]
        if n > 2:
            grown.append(n)
        return np.ones([n, 1]), np.ones(grown), np.ones(either)

    def spliced(self, n):
        return np.delete(np.insert(self.row, n, 9), 3), np.hstack((n, self.row))


class Letters(Arrays):
    def __init__(self):
        self.turn, self.cells, self.names = 0, np.array([list("X.O"), list("..X")]), np.array(["wK", "b"])
        self.things = np.array([None, 2], dtype=object)

    def cut_to_the_width(self, n):
        self.cells[0, n], self.names[0] = self.names[n % 2], "long"

    def compared(self, n):
        return np.argwhere(self.cells == self.cells[0, n]), "O" in self.cells[n], self.things == n

    def as_texts(self, n):
        return set(self.cells[n]), isinstance(self.cells[0, n], str), self.cells[0, n] is None

    def past_the_edge(self, n):
        try:
            return self.cells[1, n]
        except IndexError:
            return self.things[0]


class Kept(Arrays):
    def __init__(self):
        super().__init__()
        self.same, self.turned = self.row, np.rot90(TABLE.copy())

    def one_array_in_two_attributes(self, n):
        self.row[n] = 9
        return self.same[0]

    def a_view_is_kept(self, n):
        self.turned = np.rot90(self.turned, n)
        self.turned[0, 1] = 77

    def a_clone_has_no_views(self, n):
        self.grid = self.grid[::-1]
        twin = self.clone()
        twin.grid.ravel()[n] = 9
        return twin.grid


@pytest.mark.parametrize(
    "game",
    [
        CellArrays,
        Views,
        Arithmetic,
        slow(Reductions),
        slow(Making),
        slow(Numbers),
        slow(FromLists),
        Letters,
        Kept,
    ],
)
def test_compiled_code_does_what_python_does(game):
    # The optimiser is slow, and is kept where it could reorder sums or mistake one view for another.
    assert_same(game(), methods_of(game), NUMBERS, level=3 if game in (Reductions, Views) else 0)


@compiled
class Noughts(Board):
    def __init__(self):
        self.turn, self.cells, self.last = 0, np.full((2, 3), "."), "none"

    def legal_moves(self):
        return np.flatnonzero(self.cells == ".").tolist()

    def play(self, move):
        self.cells.flat[move] = "XO"[self.turn]
        self.last, self.turn = self.cells[0, 0], 1 - self.turn

    def outcome(self):
        if (self.cells == "OX"[self.turn]).all(axis=0).any():
            return -1
        return None if "." in self.cells else 0


@pytest.mark.slow
def test_a_network_reads_letters_alike_in_compiled_code(unoptimised):
    options = {"depth": 2, "workers": 1, "evaluation": random_evaluation(Noughts())}
    fast, plain = (search(Noughts(), compile=each, **options) for each in (True, False))
    assert fast.compiled
    assert fast.score == plain.score != 0


@pytest.mark.slow
def test_a_tablebase_of_letters_is_the_same_plain_and_compiled(unoptimised):
    fast, plain = (build_tablebase(Noughts(), workers=1, compile=each) for each in (True, False))
    board = Noughts()
    board.play(0)
    assert len(fast) == len(plain) > 100
    assert fast.probe(board).plies == plain.probe(board).plies
    assert fast.probe(board).score == solve(board, workers=1, compile=False).score


class ToldApart(Letters):
    def by_class(self, n):
        return type(self.cells[0, n]) is str

    def by_instance(self, n):
        return isinstance(self.cells[0, n], np.generic)

    def by_repr(self, n):
        return str(list(self.cells[n]))

    def by_attribute(self, n):
        return hasattr(self.cells[0, n], "item")

    def by_identity(self, n):
        return self.cells[0, n] is self.names[1]


def test_what_could_tell_a_letter_from_a_str_is_refused():
    for name in methods_of(ToldApart):
        with pytest.raises(GameError, match=r"could tell a text|left to chance"):
            CompiledMethods(ToldApart(), [name])


class Unknowable(Arrays):
    def sum_of_a_window(self, n):
        return self.reals[1:5, 1:9].sum()

    def product_by_blas(self, n):
        return self.reals[0] @ self.reals[1]

    def exact_in_any_order(self, n):
        halves = self.grid * 0.5
        return halves[1:, 1:].sum(), halves @ self.row


def test_floats_are_added_only_where_numpys_rounding_is_known():
    methods = CompiledMethods(Unknowable(), methods_of(Unknowable))
    assert isinstance(methods.compare("sum_of_a_window", 0), Stopped)
    assert isinstance(methods.compare("product_by_blas", 0), Stopped)
    assert methods.compare("exact_in_any_order", 0) == "same"


REALS = np.random.default_rng(2).normal(size=(12, 30))
WINDOW, MIRRORED, SPARSE_ROW = REALS[1:, 3:20], REALS.T[::-1], REALS[0, ::2]
TURNED_CUBE = REALS.reshape(4, 3, 30).transpose(2, 0, 1)


class ConstantViews(Arrays):
    def __init__(self):
        super().__init__()
        self.window = WINDOW

    def clone(self):
        twin = super().clone()
        twin.window = WINDOW
        return twin

    def summed(self, n):
        return WINDOW.sum() if n == 0 else MIRRORED.sum() if n == 1 else self.window.mean()

    def made_from(self, n):
        products = (
            (WINDOW * n).sum(),
            (MIRRORED * 0.1).sum(),
            (MIRRORED + n).sum(axis=0),
            self.window.copy().sum(),
        )
        return (
            products,
            SPARSE_ROW.sum(),
            WINDOW[n].sum(),
            MIRRORED[2, n],
            WINDOW.ravel().sum(),
            WINDOW.argmax(),
        )

    def made_from_a_cube(self, n):
        return (TURNED_CUBE * 0.1).sum() if n else (TURNED_CUBE > 0).sum() + TURNED_CUBE[5, 1, 2]


def test_a_constant_view_is_not_summed_like_its_copy():
    assert WINDOW.sum() != WINDOW.copy().sum() or MIRRORED.sum() != MIRRORED.copy().sum()
    methods = CompiledMethods(ConstantViews(), ["summed", "made_from"], level=0)
    assert all(isinstance(methods.compare("summed", n), Stopped) for n in range(3))
    assert {methods.compare("made_from", n) for n in range(3)} == {"same"}
    methods = CompiledMethods(ConstantViews(), ["made_from_a_cube"], level=0)
    assert {methods.compare("made_from_a_cube", n) for n in range(2)} == {"same"}


class WithView(Arrays):
    def __init__(self):
        super().__init__()
        self.top = self.grid[0]

    def probe(self, n):
        self.grid[0, 0] = n
        return self.top[0]


def test_two_attributes_that_share_cells_are_an_error():
    with pytest.raises(GameError, match=r"WithView\.top holds a view of the same cells as WithView\.grid"):
        CompiledMethods(WithView()).run("probe", 1)


class Mistakes(Arrays):
    def __init__(self):
        super().__init__()
        self.halves = np.ones(3, np.float16)

    def other_dtype(self, n):
        return self.halves == 1

    def unstable(self, n):
        return np.argsort(self.row)

    def digits(self, n):
        return round(self.reals[0, 0], 2)


def test_what_cannot_be_the_same_is_refused_with_a_cure():
    with pytest.raises(GameError) as refusal:
        CompiledMethods(Mistakes(), methods_of(Mistakes))
    for cure in "use such a dtype, or lists", 'kind="stable"', "round(float(x), n)":
        assert cure in str(refusal.value)
