"""Many short uses of NumPy give its values, its layouts and its classes of exception."""

import ast
import copy
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from parsearch import HashableArray, InputError
from parsearch.compiler.stops import Stop
from tests.compiler.harness import CompiledMethods
from tests.compiler.test_arrays import Arrays

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.skipif(np.__version__.startswith("1."), reason="compiled code stops at some of these there"),
]

NUMBERS = range(-4, 6)
CAUGHT = "np.exceptions.AxisError", "InputError", "IndexError", "ValueError", "TypeError"
LETTERS = np.array([["X", ".", "O"], [".", "", "X"]])
CORNER = LETTERS[0, 0]


class Stone:
    def __init__(self, height):
        self.height = height


class Many(Arrays):
    def __init__(self):
        super().__init__()
        self.letters, self.pairs = LETTERS.copy(), np.array(["wK", "--", "b", "wK"])
        self.things = np.array([[None, "X", 3], [Stone(1), None, 1.5]], dtype=object)
        self.floats = np.random.default_rng(3).normal(size=(4, 9, 10))
        self.cells, self.rows, self.marks = HashableArray((2, 3)), [[1, 2], [3, 4]], ["X", "O"]


ERRORS = """
self.grid[n, n], self.grid[n][n - 1]
self.grid[n, 0, 0] if n else 0
self.row[n / 1] if n > 0 else self.row["a"] if n else 0
self.grid[[0, n], [1, 2, 3][: n % 3 + 1]]
self.grid[self.mask[:n]] if n in (1, 2, 3) else 0
self.grid[self.row * 0.5] if n else 0
self.grid[:: n]
self.grid[n, 1] = 7; self.grid[0, n] = 8
self.grid[[0, n], 1] = 7
self.grid[[0, n], 1] = [7, 8, 9][: n % 2 + 2]
self.grid[0] = list(range(n))
self.grid[:2] = [[1, 2, 3, 4], [n] * abs(n)]
self.grid[self.mask] = np.arange(n + 2)
self.row += self.grid if n > 0 else self.row[:1] if n else 1
self.row /= 2 if n else 1; self.row[0] = 1
self.grid.diagonal(n)[:1] += 1
self.mask - self.mask[:0] if n > 0 else -self.mask[:0] if n else self.reals & 1
self.row + self.row[:n]
self.row + (None if n else 1), self.row < "a", self.row[0] == "a", self.row[0] == Stone(1), int(self.row[:n])
self.grid.sum(n), self.cube.max(axis=n)
self.row[:n].max(), self.row[:n].argmin()
self.grid[:n].min(axis=0), self.grid[:n].min(axis=1)
bool(self.row[:n])
self.row[:n].item(), self.grid.item(n, n), self.grid.flat[4 * n]
self.grid.reshape(max(n, -1), -1), self.grid.reshape(max(n, -1), 3)
np.zeros((n, 2)), np.eye(2, n)
np.fliplr(self.row) if n > 0 else np.rot90(self.row) if n else np.flip(self.grid, 2)
self.row.diagonal() if n > 0 else np.diag(self.cube) if n else 0
self.grid @ self.row[:n]
np.unravel_index(3 * n, (3, 4)), np.ravel_multi_index((n, self.row[0]), (3, 4))
np.array([[1, 2], [3] * (abs(n) + 1)])
np.concatenate([self.grid[:, :2], self.grid[:, :n]])
np.concatenate([self.row] * n), np.stack([self.row] * n)
np.concatenate((self.row, 1 if n else self.row))
np.concatenate([self.row, self.grid if n else self.row])
np.pad(array=self.row, pad_width=n), np.rot90(m=self.grid, k=n)
self.cells[n, 1], self.cells[1][n]
self.cells[n, n] = 1; self.cells[0] = 1
HashableArray((n, 2)), HashableArray([0] * (n - 1))
"""

SEQUENCES = """
np.array([(k, 0) for k in range(n)])
np.array([(k, 0) for k in range(n)], dtype=np.int8)
np.array([(k, 0) for k in range(n)])[:, 0]
[a + b for a, b in np.array([(k, 1) for k in range(n)])]
np.asarray([self.row for _ in range(n)]), np.array([[[k, 1]] for k in range(n)])
np.sum([k for k in range(n)]), np.prod([2] * n), np.any([True] * n), np.all([0] * n)
np.count_nonzero([1] * n)
np.max([k for k in range(n)]), np.argmax([k for k in range(n)])
np.isin(self.row, list(range(n))), np.array_equal([1] * n, [1, 1])
np.array_equal(self.rows, [[1, 2], [3, n]])
np.unique([1] * n), np.sort([1] * n), np.flatnonzero([1] * n), np.argwhere([(1, 0)] * n), np.cumsum([1] * n)
np.array_equal(self.rows, [[1, 2], [3] * n]), np.array_equal([self.row, n], self.row)
np.concatenate((self.row.astype(np.uint16), self.narrow[0], self.row.astype(np.float32)))
np.vstack([(k, 1) for k in range(n)])
np.array([[]] * n, dtype=int), np.shape(self.rows), np.size([1] * n), np.ndim(self.rows)
rows = [None] * 2; rows[0] = [0, n]; rows[1] = [1, 1]; return np.array(rows), np.copy(rows).sum()
either = self.rows if n > 0 else self.row; return np.copy(either), np.sum(either), np.flip(either)
np.ones([abs(n), 1]), np.zeros([2] * (n % 3 + 1), dtype=int), np.full([1, 2], n)
self.grid.reshape([2, -1] if n else [12]), np.zeros(np.array([2, abs(n)])), np.zeros(tuple([2] * (n % 3 + 1)))
list(np.ndindex(2, abs(n))), np.unravel_index(abs(n), [3, 4]), np.tile(self.row, [2, 1])
np.hstack((False, self.row > n)), np.hstack([n, self.row, 0.5]), np.hstack((np.int8(n), self.narrow[0]))
np.hstack((self.grid, self.grid[:, :n])), np.hstack(self.grid), np.vstack((n, 1))
np.vstack((self.row, self.grid))
np.column_stack((self.row, self.grid.T, self.row)), np.column_stack(np.where(self.grid > n))
np.column_stack((n, 1))
np.stack((self.row, self.row * 0.5), n), np.stack([self.grid, self.narrow], axis=n)
np.stack([self.grid.T, self.grid.T], n), np.dstack((self.grid.T, self.grid.T))
np.dstack([self.row, self.row])
np.concatenate((self.cube.T, self.cube.T), n), np.concatenate((self.grid, self.row), axis=None)
np.append(self.row, n), np.append(n, self.grid), np.append([], self.row)
np.append(self.grid, [self.row], axis=n)
np.sum(n), np.max(self.row[0]), np.any(n), np.atleast_1d(n), np.atleast_2d(self.row), self.row[0].sum()
"""

SPLICES = """
np.insert(self.row, n, 9), np.insert(self.row, n, [7, 8]), np.insert(self.grid, n, 1.5)
np.insert(self.grid, n, 9, axis=1), np.insert(self.grid.T, n, [7, 8, 9], axis=0)
np.insert(self.grid, 1, [7, 8, 9], axis=n), np.insert(self.grid, [1], [[7], [8], [9]], axis=n)
np.insert(self.row, [n, 0, 1], [7, 8, 9]), np.insert(self.grid, (0, n), 5, axis=1)
np.insert(self.cube, 1, self.row[:2], axis=n)
np.delete(self.row, n), np.delete(self.grid, 2 * n), np.delete(self.row, slice(n, None, 2))
np.delete(self.grid, n, 1), np.delete(self.grid.T, n, axis=0), np.delete(self.grid, [n], axis=1)
np.delete(self.grid, [0, 2], n), np.delete(self.grid.T, (0, 2), n), np.delete(self.cube, [0, 1], 2)
np.delete(self.row, np.where(self.row > n)), np.delete(self.row, self.row > n), np.delete(self.row, [0] * n)
np.delete(self.row, np.argwhere(self.row > n))
np.take(self.grid, 3 * n), self.grid.take([0, n]), np.take(self.row, self.grid.T)
np.take(self.grid, 1, n), np.take(self.grid.T, [1, 1], axis=n), np.take(self.cube.T, 1, n)
np.repeat(self.row, n), self.grid.T.repeat(2, n % 2), np.repeat(n, 2), np.repeat(self.row, [1, 0, n, 2])
np.tile(self.row, n), np.tile(self.grid.T, (n, 1)), np.tile(self.grid, (2, 1, n)), np.tile(n, 2)
np.roll(self.grid, (n, 1), (0, 1)), np.roll(self.cube.T, n, (0, 2)), np.roll(self.grid.T, (n, 1))
np.pad(self.cube.T, 1), np.pad(self.grid.T, ((0, 1), (abs(n), 0)), constant_values=n)
np.triu(self.grid, n), np.tril(self.grid.T, n), np.triu(self.row), np.tril(self.cube, n), np.triu(self.mask)
np.split(self.grid, abs(n) + 1, 1)
np.convolve(self.row, [1] * n), np.convolve(self.mask[0], np.ones(2), "valid")
np.convolve(self.row, np.arange(abs(n) + 1), mode="same")
np.convolve(self.row, np.arange(abs(n) + 1), "valid")
np.outer(self.row, [1, n]), np.bincount(self.row + n), np.bincount(self.mask[0], minlength=n)
np.unique(self.grid[:n], return_counts=True), np.identity(abs(n)), np.eye(2, 3, n, int)
self.floats[0, 0].tobytes(), self.pairs.tobytes(), self.letters.T.tobytes(), self.mask.tobytes()
np.fill_diagonal(self.grid, n); made = np.empty((2, 2), int); made.fill(n); return made
np.floor(self.reals[n]), np.ceil(self.reals[0, n]), np.round(self.grid / 2), np.isinf(self.row / n)
np.full(2, -np.inf).max() < n, np.isnan(np.sqrt(self.row)), np.isnan(self.row[:0].mean()), np.isfinite(n)
"""

AXES = """
self.cube.T, self.cube.transpose(1, n, 0) if n in (2, -1, 3) else np.transpose(self.cube, [0, 2, 1])
self.cube.swapaxes(n, 0), np.moveaxis(self.cube, n, 1), np.swapaxes(self.grid, 0, n)
np.expand_dims(self.grid, n), np.squeeze(self.cube[:1, :, :n]), self.cube[:1].squeeze(0)
np.flip(self.cube, (0, 2)), np.flip(self.cube), np.rot90(self.cube, n), np.rot90(self.cube, n, axes=(2, 1))
self.cube.diagonal(n), np.diagonal(self.cube, n, 2, 1), np.trace(self.cube, n)
self.cube.trace(axis1=1, axis2=2)
self.cube.swapaxes(n, 1) + 1, np.zeros_like(self.cube.swapaxes(n, 2))
np.moveaxis(self.cube, 0, n).astype(int)
self.cube.T * self.row[:2], self.cube.T + self.grid.T[:, :, None]
self.cube.T[:, :n] + self.cube.T.copy()[:, :n]
np.moveaxis(self.cube, 0, n) + np.moveaxis(self.cube, 0, n).copy()[:1]
self.cube.T[:, :1] + self.row[:3, None]
self.cube.T.sum(n), self.cube.T.argmax(n), np.moveaxis(self.cube, 0, 2).any(n)
np.count_nonzero(self.cube.T, n)
self.cube.sum((0, 2)), self.cube.T.max(axis=(2, 1)), self.cube.all((0, 1, 2)), self.grid.sum((n,))
self.cube.sum(n, keepdims=True), self.cube.min(keepdims=True), self.cube.T.any((2, 0), keepdims=True)
self.grid.argmax(n, keepdims=True), np.count_nonzero(self.row, keepdims=True), self.row.sum(keepdims=False)
self.cube.T.cumsum(n), np.cumsum(self.reals[:4].T, n % 2), self.mask.cumsum(), np.sort(self.cube.T, n)
self.floats.T.sum(), self.floats.swapaxes(n, 1).sum(), (self.floats.swapaxes(n, 0) * 0.1).mean()
self.floats.T.sum(n), self.floats.swapaxes(0, 1).sum(n), self.floats.swapaxes(2, 1).mean(n)
self.cube = self.cube.swapaxes(n, 1); twin = self.clone(); twin.cube.ravel()[0] = 9; return twin.cube
made = self.cube.T + 1; made.ravel()[0] = made.T.ravel()[1] = made.reshape(-1, 2)[2, 0] = n + 9; return made
self.cube.T[self.cube.T > n], self.cube.T[[0, 1], 1], np.argwhere(self.cube.T > n)
np.diff(self.cube.T, axis=n)
"""

TEXTS = """
self.letters[n, 1], self.letters[1][n], LETTERS[n], self.pairs[n], self.letters.flat[n], self.letters.item(n)
self.letters[0, n] = "OX"; self.pairs[n] = "long"
self.letters[1] = self.marks[n % 2]; self.pairs[:2] = ["a", ""]
self.letters[self.letters == "."] = self.pairs[n]; self.letters[:, 0] = self.pairs[:2]; self.pairs.fill("\\0")
self.letters == self.marks[n % 2], self.letters != "", "X" == self.letters, self.letters == self.letters[::-1]
self.letters == n, self.grid == "X", self.letters == None, self.grid != None, self.letters == "\\0"
self.pairs < "c"
self.letters[0] == ["X", ".", self.marks[n % 2]], self.letters[n] == self.pairs[:3]
np.where(self.letters == "."), np.argwhere(self.letters), np.count_nonzero(self.letters), self.letters.all(1)
np.where(self.letters == ".", self.marks[n % 2], self.letters), np.where(self.row > n, self.pairs, "x")
self.letters.any(), self.marks[n % 2] in self.letters[1], "Z" not in self.letters, bool(self.letters[1, n:])
self.letters.T, np.fliplr(self.letters).diagonal(), np.rot90(self.letters, n), self.letters.reshape(-1)
self.letters.tolist(), [list(row) for row in self.letters], list(self.letters.flat), len(set(self.pairs))
len(self.pairs)
twin = copy.deepcopy(self.letters); twin[0, 0] = "O"; return twin, np.array_equal(twin, LETTERS)
np.full((2, abs(n)), "."), np.full(2, "ab", dtype=str), np.zeros(2, "U1"), np.empty((1, 2), dtype="<U2")
np.ones(1, str)
np.array(["a", self.pairs[n]]), np.array([list("ab"), ["c", "d"]]), np.array(self.marks, dtype=str)
np.array(["abc"], "U2")
self.pairs.astype("U1"), self.letters.astype(str), self.letters.astype(bool)
np.array(["1", "2"]).astype(int) + n
np.unique(self.letters), np.sort(self.pairs), np.isin(self.letters, ["X", "O"])
np.full_like(self.letters, "no")
np.concatenate((self.pairs, self.letters[0])), np.pad(self.letters, 1, constant_values="#")
np.delete(self.pairs, n)
{"X": 1, "O": -1}.get(self.letters[0, n]), {CORNER: 1}.get(self.letters[0, n]), {"X": 1}[CORNER]
CORNER in self.marks
self.letters[0, n].lower(), self.letters[0, 0] + self.pairs[n], f"{self.letters[0, n]}"
CORNER == self.marks[n % 2]
self.things[n, 1], self.things[0].tolist(), self.things == None, self.things != "X"
self.things[0] == [None, "X", n]
self.things[0, n] = (n, 1); self.things[1, 0].height += 1
self.things[1, 1:] = Stone(n); self.things[0, 0] = self.row[0]
np.full((2, 2), None), np.empty(2, dtype=object), np.zeros(2, object), np.array([None, n], dtype=object)
self.things.any()
twin = self.clone(); twin.things[1, 0].height = n; return self.things[1, 0].height
np.count_nonzero(self.things), self.letters.copy()
made = np.full(3, self.row[0], object); made[1:] = self.row[1]; return made
self.row.astype(object), None in self.things
"""


BUILT_TEXTS = """
self.letters[0, 0] = n; self.pairs[0] = 25 * n; self.pairs[1] = n > 0; self.letters[1] = self.row[:3]
self.letters[0, 0] = f"{n}x"; self.pairs[0] = "-" * n; return self.letters == str(n), "".join(self.letters[0])
np.full(2, str(abs(n))), np.full(2, str(n), "U2"), np.where(self.mask, str(abs(n)), "")
np.array(list(str(n)))
"""

PLANES = """
convolve2d(self.grid, self.narrow[:2, : n % 4 + 1]), convolve2d(self.mask, np.eye(3, dtype=np.uint8), "valid")
convolve2d(self.grid.T, np.arange(6).reshape(3, 2), mode="same")
convolve2d(self.mask, np.ones((2, 1)), "same")
convolve2d(self.narrow, self.narrow[:2, :2], "valid"), convolve2d(self.row, [[1, n]])
"""


def forms_in(group):
    """A line is some statements, or some expressions. Those are tried apart, as one may raise."""
    for line in group.strip().splitlines():
        last = ast.parse(line).body[-1]
        if ";" in line or not isinstance(last, ast.Expr):
            yield line
        else:
            parts = last.value.elts if isinstance(last.value, ast.Tuple) else [last.value]
            yield from (f"return {ast.unparse(part)}" for part in parts)


def board_with(forms, **more_names):
    """They become `form_0(self, n)` and so on."""
    source = "class Game(Many):\n"
    for number, form in enumerate(forms):
        handlers = "".join(f"except {name}:\n    return {name!r}\n" for name in CAUGHT)
        method = f"def form_{number}(self, n):\n" + textwrap.indent(f"try:\n    {form}\n{handlers}", "    ")
        source += textwrap.indent(method, "    ")
    names = {"Many": Many, "Stone": Stone, "LETTERS": LETTERS, "CORNER": CORNER, "__name__": __name__}
    names |= {"np": np, "copy": copy, "HashableArray": HashableArray, "InputError": InputError}
    exec(compile(source, "game.py", "exec"), names := names | more_names)
    return names["Game"]()


def assert_all_same(group, **names):
    forms = list(forms_in(group))
    methods = [f"form_{number}" for number in range(len(forms))]
    compiled = CompiledMethods(board_with(forms, **names), methods, level=0)
    for method, form in zip(methods, forms, strict=True):
        assert [compiled.compare(method, n) for n in NUMBERS] == ["same"] * len(NUMBERS), form


@pytest.mark.parametrize("group", ["ERRORS", "SEQUENCES", "SPLICES", "AXES", "TEXTS", "BUILT_TEXTS"])
def test_each_form_gives_what_numpy_gives(group):
    assert_all_same(globals()[group])


def test_letters_are_not_compared_with_bytes():
    compiled = CompiledMethods(board_with(['return self.letters == b"X"']), ["form_0"], level=0)
    assert compiled.compare("form_0", 0).reason is Stop.GIVES_UP


def test_planes_are_convolved_as_by_scipy():
    pytest.importorskip("scipy")
    script = (  # in a new process, since the library looks for SciPy only when it is loaded
        "from scipy.signal import convolve2d; from tests.compiler import test_array_forms as forms; "
        "forms.assert_all_same(forms.PLANES, convolve2d=convolve2d)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
