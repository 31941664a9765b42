"""What compiles gives Python's answer and leaves Python's board, or stops where Python raises."""

import operator

import pytest

from parsearch import Board, UInt64, compiled
from parsearch.compiler.stops import Stop
from tests.compiler.harness import CompiledMethods, assert_same
from tests.compiler.snippets import board_with
from tests.parallel.processes import run

NUMBERS = (-7, -2, -1, 0, 1, 2, 3, 70)
TOPICS = {
    "numbers": [
        "return n // 3, n % 3, 7 // n, divmod(n, -2), n**2, int(n / 2), n >> 1",
        "return (n > 0) - (n < 0), ~n, 0 < n < 3, abs(n).bit_length(), n.bit_count()",
        "return 2**-n, 21 * 10.0 ** (n - 30), round(n / 4), n / 3 // 0.25, math.sqrt(n)",
        "return 1 << n % 5 - 1",
        "return (n > 0) is True, (n > 0) is (n > 1), n is self.SIZE, n == 1.0, max(n, 0.5), min(n, True)",
        "self.flag = n\nreturn self.flag + 1",
        "banned = 2 if n == 3 else None\nreturn [t for t in range(4) if t != banned]",
    ],
    "ints beyond 64 bits": [
        "return (n * 0x9E3779B97F4A7C15 & MASK) >> 58",
        "bits = 1 << 100 | 1 << abs(n)\nreturn bits & -bits, bits.bit_length(), bits // 7, bits % (3 << 70)",
        "self.row.insert(n << 62, 0)\nreturn round(n / 2 if n % 2 else n)",
        "return (n << 90) // -(1 << 65 | 12345), n * 3**50 % 1000003",
    ],
    "lengths that Python refuses": [
        "return len(range(-n << 56, (1 << 63) - 1)), bool(range(-n << 56, (1 << 63) - 1))",
        "return len(Claims(n)), len(Claims(n > 0))",
        "return 5 if Claims(n << 60) else 6",
        "return len(Claims(n if n < 2 else 0.5))",
        "return not Believes(n > 0 if n < 2 else n)",
    ],
    "functions": [
        "return scaled(n) + scaled(n, extra=1) * scaled(*(n, 5)) + doubled(n) + triangle(n)",
        "return self.other + self.SIZE + self.size() + type(self).SIZE + super().other + Rank(n) * 2",
        "if DEBUG:\n    print(n)\nif n < 0:\n    raise ValueError(f'bad {n}')\nreturn n",
        "if n > 0:\n    found = n\nreturn found",
        "count = 0\ndef visit(k):\n    nonlocal count\n    count += 1\n"
        "    return k > 0 and visit(k - 2)\nreturn visit(n), count",
        "for k in self.row:\n    pass\nlast = lambda: k\nk += n\nreturn last()",
        "late = [lambda: k for k in range(3)]\nreturn [f() + n for f in late]",
        "items = (k * n for k in range(3))\nn += 1\nreturn list(items)",
        "return Coin(n) == FalseCoin(n), Coin(n) + FalseCoin(1), FalseCoin(n) + Coin(1)",
        "return [n] == Wildcard(), {n} != Wildcard(), Wildcard() != (n, 1), Coin(n) != Coin(1)",
        "return scaled(n, **OPTIONS), functools.partial(scaled, extra=n)(1)",
        "return functools.reduce(operator.mul, self.row[:2], n), sum(range(n), 0.5)",
    ],
    "containers": [
        "self.row[0], self.row[n] = self.row[n], self.row[0]\nreturn self.grid[1][n]",
        "return min(range(n)), any(self.row), all(two_from(n)), n in CORNERS, n in (1, 2), RAGGED[n % 3]",
        "return tuple(self.row), list(zip(*self.grid)), self.row[n::-2]",
        "return sorted(self.row, key=lambda cell: cell % (n or 2))",
        "return self.grid[n % 2] is self.grid[0], self.row is self.grid[0], self.cells[n] is WALL",
        "self.grid[0] = self.grid[1]\nself.grid[0][0] = n\nreturn self.grid",
        "self.piece.moves += n\nreturn [piece.moves for piece in self.pieces.values()]",
        "self.packed[n] += 100\nself.shorts[0] *= n\nreturn list(self.same_packed), bytes(self.packed[1:])",
        "return WEIGHTS[n], NAMES['n7'], NAMES.get(self.cells[n])",
        "heap = list(self.row)\nheapq.heapify(heap)\nheapq.heappush(heap, n)\n"
        "return heapq.heappop(heap), heap",
        "big = {k * k for k in range(200)}\nbig -= {k * n for k in range(300)}\nreturn sorted(big)",
        "first, *rest = self.row\nreturn [*rest, first, n], {**WEIGHTS, n: None}",
        "self.row.sort(key=lambda cell: len(self.row) or -cell * n)",
        "return (n, 1)[::0] if n > 2 else (n, 1)[::-1]",
        "return bisect.bisect(sorted(self.row), n)",
        "cells = iter(self.row)\nnext(itertools.islice(cells, n % 4, n % 4), None)\nreturn next(cells)",
        "return isinstance(self.cells[n % 3], str | None), isinstance(n, int | float), MAP.strip()[n]",
        "grid = HashableArray([[1, n], [1, 2]])\n"
        "return grid[0] == grid[1], grid[0] != [1, 1], [1, 3] == grid[0]",
    ],
    "clones and generators that are kept": [
        "best = self.clone()\nfor gain in (5, n, 7):\n    twin = self.clone()\n    twin.row[0] += gain\n"
        "    if twin.row[0] > best.row[0]:\n        best = twin\nreturn best.row[0]",
        "return [twin.row[0] for twin in list(self.clones(n % 5))]",
        "kept = [two_from(k) for k in range(n % 4)]\nreturn [next(each) for each in kept + kept]",
        "twin = copy.deepcopy(self)\ntwin.piece.moves = n\nreturn twin.pieces[0, 0].moves, self.piece.moves",
    ],
    "pieces that hold their board": [
        "twin = self.clone()\ntwin.row[0] = n\nreturn twin.scouts[0].friend.cell(), self.scouts[0].cell()",
        "self.scouts.append(Scout(self, n))\nreturn self.clone().scouts[-1].cell()",
    ],
    "inner functions and calls": [
        "seen = set()\ndef visit(k):\n    if k not in seen:\n        seen.add(k)\n"
        "        visit(self.row[k] % 5)\nvisit(n)\nreturn seen",
        "def bonus(*parts, **named):\n    return sum(parts) + named.pop('extra', 0) + len(named)\n"
        "return bonus(*self.row[:n], extra=2), set().union(*self.grid), dict(up=n)",
        "parts = [n + 1 for n in (1, n)] if n % 2 else (n, 3)\nreturn sum(part for part in parts)",
        "move = [('burn',), ('take', Rank.MAN), ('sell', 'gold', n), ('sell', n, n)][n % 4]\n"
        "return move[1] * move[2] if len(move) == 3 and move[1] != 'gold' else bin(n).count('1')",
    ],
    "hashes": [
        "return {-1: 1, -2: 2, 2**52: 3, 0.5: 4, 1: 5}[[-1.0, -2.0, 2.0**52, 0.5, True][n % 5]]",
        "return len({2.0**63, -(2.0**63), 2.0**70 * n, 5e-324, math.inf}), (n << 70) in {1 << 70, -2 << 70}",
    ],
    "iterators": [
        "cells = iter(self.row)\nseen = list(cells)\nself.row.append(n)\nreturn seen, next(cells, None)",
        "cells = iter(self.row)\nfor _ in range(n % 7):\n    next(cells, None)\n"
        "self.row.append(n)\nreturn list(cells)",
        "cells = iter(self.row)\nname, _ = next(itertools.groupby(cells, lambda cell: cell > n))\n"
        "return name, list(cells)",
        "runs = []\nfor name, run in itertools.groupby(self.row, lambda cell: cell % 2):\n"
        "    self.row[n % 5] += 1\n    runs.append((name, list(itertools.islice(run, n % 3))))\nreturn runs",
        "return [(name, list(run)) for name, run in list(itertools.groupby(self.row, lambda k: k < n))]",
        "return next(next(itertools.groupby(itertools.count(n), lambda _: 0))[1])",
    ],
    "as others write": [
        "first = Ledger(self.row)\nfirst.notes.append(n)\n"
        "row, twin, again = copy.deepcopy((self.row, first, first))\n"
        "row[0] += n\nagain.rates.append(n)\nreturn twin.entries, twin.notes, twin.rates, first.rates",
        "one = Unique()\ncopy.deepcopy([one])[0].count += n\nreturn one.count",
        "grid = pickle.loads(pickle.dumps(self.grid, -1))\ngrid[0][0] = n\nreturn grid",
        "twin = self.clone()\ntwin.counting.step(n)\nself.counting.step(1)\nreturn twin.counting.count",
        "self.mark = Mark('xo'[n % 2])\nreturn self.mark == 'x', isinstance(self.mark, Mark)",
        "return n.__sub__(2), n.__rfloordiv__(7), n.__lt__(1), n.__add__(0.5) is NotImplemented, Row(n)",
        "return ('MAN', 'BIG')[n % 2] in Rank.__members__, Rank.__members__['KING']",
        "return list(map(self.row.__getitem__, (n, 0))), 'abc'.__contains__(chr(97 + n % 5)), list[int]()",
        "from math import gcd\nimport operator as op\nreturn op.neg(gcd(n, 6))",
        "found = []\nfor todo in queue.Queue(), queue.LifoQueue(), queue.PriorityQueue(9):\n"
        "    for cell in self.row[:n]: todo.put(cell)\n    while not todo.empty(): found.append(todo.get())\n"
        "return found",
        "cells = self.row[:n]\nrandom.shuffle(cells)\n"
        "return sorted(cells), sum(random.sample(cells, len(cells)))",
    ],
    "patterns": [
        "match self.pieces.get((n, n)):\n    case Piece(Rank.KING):\n        return 2\n"
        "    case Piece(moves=moves):\n        return moves\n    case None:\n        return -1",
        "match {'up': n, 'by': self.row[:n]}:\n    case {'up': 1}:\n        return 0\n"
        "    case {'by': [first, *_, last]}:\n        return first - last",
    ],
}


@pytest.mark.parametrize("topic", TOPICS)
def test_compiled_code_does_what_python_does(topic):
    bodies = TOPICS[topic]
    assert_same(board_with(*bodies), [f"probe_{number}" for number in range(len(bodies))], NUMBERS)


def test_a_bitboard_shifts_in_zeros_by_any_route():
    @compiled
    class Bits(Board):
        bits: UInt64

        def __init__(self):
            self.bits, self.turn = 1 << 63, 0

        def shifted(self, n):
            return self.bits >> n, operator.rshift(self.bits, n)

    assert_same(Bits(), ["shifted"], (1, 2, 70))


def test_what_cannot_be_the_same_stops_at_its_line():
    stops = {
        "self.narrow[0] = 100 * n": Stop.NARROW_FIELD,
        "return (n << 100) * (n << 100)": Stop.TOO_WIDE,
        "return (n + 2**60) / 3": Stop.PRECISION,
        "(STEPS if n else [(1, 1)]).append((n, n))": Stop.CONSTANT_CHANGED,
        "return (n * 1000) is (3000 + n - n)": Stop.IDENTITY,
        "return len([0] * (n << 25))": Stop.OUT_OF_MEMORY,
    }
    compiled = CompiledMethods(board_with(*stops), [f"probe_{number}" for number in range(len(stops))], True)
    for number, reason in enumerate(stops.values()):
        stopped = compiled.stop_in(f"probe_{number}", 3)
        assert (stopped.reason, stopped.place[:3]) == (
            reason,
            ("game.py", 4 + 2 * number, f"Game.probe_{number}"),
        )


def test_the_code_can_be_made_for_arm_too():
    """In a process of its own, which LLVM ends if it cannot."""
    code = """
        from llvmlite import binding
        from parsearch.compiler import compilation, machine_code
        from tests.compiler.harness import CompiledMethods
        from tests.compiler.snippets import board_with

        def for_both(assembly, level):
            binding.initialize_all_targets(), binding.initialize_all_asmprinters()
            here = machine_code.processor
            machine_code.processor = lambda: ("aarch64-linux-gnu", "generic", "")
            print(machine_code.object_file(assembly, 0)[18])  # ELF's number for the processor
            machine_code.processor = here
            return machine_code.object_file(assembly, 0)

        compilation.object_file = for_both
        CompiledMethods(board_with("self.row.append(n)\\nreturn (n << 70) // 3"), ["probe_0"], True)
    """
    assert run(code) == ["183"]
