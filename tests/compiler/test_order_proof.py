"""A loop over a set runs once only where nothing can tell its order."""

import random
import textwrap

import pytest

from parsearch.compiler.stops import Stop
from tests.compiler.harness import CompiledMethods, Stopped
from tests.compiler.snippets import board_with

# Python's order of these is neither the rising one nor that in which they are added.
SETUP = "s, t, x, found, out = {n + 9, 17, 3, 40, 8}, set(), 0, False, []\n"

ORDER_FREE = [
    "for c in s:\n    if c > n: x += c\n    else: x = x - (c > 3)\n"
    "    if c == 12: found = True\nreturn x, found",
    "for c in s:\n    x = max(x, c % 7)\n    n |= 1 << c\n    t.add(c // 8)\n"
    "    out += [c]\nreturn x, n, t, len(out)",
    "for c in s:\n    for d in (1, 2):\n        if c + d == 12: return 1\n    if c == 13: return 1\nreturn 0",
    "for c in list(s):\n    if self.row[c % 5] == n:\n        found = True\n        break\nreturn found",
    "return any(self.row[c % 5] == d for c in s for d in {n, 7}), "
    "sum(c * c for c in s), min(c % 9 for c in s)",
    "return sorted([c % 8 for c in s]), 12 in tuple(s)",
    "for c in s:\n    self.row[c % 5] = n\n    self.grid[0][c % 3] = 7",
    "for c in s:\n    own = [c]\n    own.append(n)\n    t |= {own[0] + own[1]}\nreturn t",
    "for c in s:\n    self.row[c % 5] += c\n    self.turn -= 1\n    if c > x: x = c\nreturn x",
    "for c in list(s):\n    s.discard(c + 5)\nreturn s",
    "out += [c + 1 for c in s]\nreturn sorted(out)",
    "names = set()\nfor c in s:\n    names.update({f'{c}-{n}', str(c) * 2})\nreturn sorted(names)",
]
ORDER_MATTERS = [
    "for c in s:\n    x = x * 3 + c\nreturn x",
    "for c in s:\n    x = c - x\nreturn x",
    "for c in s:\n    if c & 1: x += c\n    else: x *= 2\nreturn x",
    "for c in s:\n    if x < 20: x += c\nreturn x",
    "for c in s:\n    x += 1 / c\nreturn x",
    "for c in s:\n    if c & 1: found = True\n    else: found = False\nreturn found",
    "for c in s:\n    if c & 1: break\nreturn c",
    "for c in s:\n    x += 1\n    if c == 3: break\nreturn x",
    "for c in s:\n    if c == 3: return 1\n    if c == 40: return True",
    "for c in s:\n    t.add(c)\n    if c == 8: break\nreturn t",
    "for c in s:\n    if c % 2 not in t: x += c\n    t.add(c % 2)\nreturn x",
    "for c in s:\n    t.add(1 if c & 1 else True)\nreturn t",
    "for c in s:\n    out.append(c)\nreturn out[0]",
    "for c in s:\n    self.row[0] = c",
    "for c in s:\n    self.row[c % 2] += self.row[0]",
    "for c in s:\n    if c > x: x = c; n += 1\nreturn n",
    "for c in s:\n    self.piece.moves = c",
    "return [place * c for place, c in enumerate(s)].count(0), sum(k * c for k, c in zip(range(9), s))",
    "items = (c for c in s)\nany(c == 3 for c in items)\nreturn sum(items)",
    "def keep(c):\n    t.add(c)\n    return c == 8\nreturn any(keep(c) for c in s), t",
    "return min(s, key=lambda c: c % 2)",
    "return ''.join(f'{c},' for c in s)",
    "text = ''\nfor c in s:\n    text += str(c)\nreturn text",
]


def compiled_with(bodies):
    names = [f"probe_{place}" for place in range(len(bodies))]
    return CompiledMethods(board_with(*(SETUP + body for body in bodies)), names, level=0), names


def assert_as_in_python(methods, name, number):
    """Returns whether it would run again in other orders."""
    board = methods.board.clone()
    expected = getattr(board, name)(number)
    result, state = methods.run(name, number)
    assert result == methods.encoder.value(expected, name)
    assert methods.encoder.first_difference(board, state) is None
    return methods._holder.saw_order


@pytest.mark.parametrize(("bodies", "runs_again"), [(ORDER_FREE, False), (ORDER_MATTERS, True)])
@pytest.mark.slow
def test_only_a_loop_whose_order_can_show_runs_again(bodies, runs_again):
    methods, names = compiled_with(bodies)
    for name, body in zip(names, bodies, strict=True):
        assert {assert_as_in_python(methods, name, number) for number in range(6)} == {runs_again}, body


def test_an_early_exit_hides_no_error_of_another_member_and_makes_up_none():
    bodies = [
        "for c in s:\n    if self.row[c - 3] == 3: return 1",
        "return any(self.row[c - 3] == 3 for c in list(s))",
        "return any(self.row[c % 5 + d] == 5 for c in s for d in range(99))",
        "return any(self.row[c % 5 + d] == 5 for d in range(99) for c in s if c % 5 == 3 - d % 1)",
        "for c in [c % 5 + d for c in s for d in range(99)]:\n    if self.row[c] == 5: return 1",
    ]
    methods, names = compiled_with(bodies)
    for name in names[:2]:
        assert methods.stop_in(name, 0).reason is Stop.RAISES
    assert [assert_as_in_python(methods, name, 0) for name in names[2:]] == [False, False, True]


def test_an_error_that_is_caught_shows_how_far_the_loop_got():
    inside = "for c in s:\n    t.add(c)\n    x += 1 // (c - 8)"
    bodies = [
        f"try:\n{textwrap.indent(inside, '    ')}\nexcept ZeroDivisionError:\n    return t",
        "def fill():\n    for c in s:\n        t.add(c + 1 // (c - 8))\n"
        "try:\n    fill()\nexcept ZeroDivisionError:\n    return t",
    ]
    methods, names = compiled_with(bodies)
    assert all(assert_as_in_python(methods, name, 1) for name in names)


SOURCES = [
    *(
        "s",
        "s",
        "s",
        "list(s)",
        "tuple(s)",
        "s - t",
        "[k + 1 for k in s]",
        "(k for k in s if k != n)",
        "pairs(s)",
    ),
    *(
        "(k + j for k in s for j in (0, 1))",
        "[k + j for j in (0, 1) for k in s]",
        "out[:]",
        "sorted(s)",
        "set(t)",
    ),
    *(
        "map(abs, s)",
        "itertools.chain(s, (1, 2))",
        "itertools.islice(s, 3)",
        "iter(s)",
        "(s if n & 1 else [2, 1])",
    ),
]
TESTS = [
    *(
        "c & 1",
        "c > n + 8",
        "c == 17",
        "c % 8 == n",
        "c % 5 == 3",
        "self.row[c % 5] > n",
        "self.row[c % 6] == 2",
    ),
    *(
        "c % 3 in t",
        "x > 20",
        "found",
        "len(out) < 2",
        "noted(c)",
        "c + 5 in s",
        "any(k + 5 == c for k in s)",
    ),
    "all(self.row[(k + c) % 6] < 5 for k in s)",
]
STEPS = [
    *(
        "x += c",
        "x -= 1",
        "x = c + x",
        "x ^= c",
        "x = max(x, c)",
        "x = min(c, x)",
        "x = c",
        "x = 4",
        "x += x",
    ),
    *("x = (x if c & 2 else 1) + c", "x += (y := x)", "found = True", "found = c > 8", "found |= c > 20"),
    *("t.add(c % 3)", "t.discard(c % 4)", "t.remove(c)", "t |= {c}", "t ^= {c % 2}", "t.update((c, 1))"),
    *("out.append(c)", "out += [c, 1]", "out.extend(k for k in s if k < c)", "out.insert(0, c)", "out = [c]"),
    *("self.row[c % 5] = 0", "self.row[c % 3] = n", "self.row[c % 2] = c", "self.turn += c", "noted(c)"),
    *(
        "self.row[c % 2] += c",
        "self.row[c % 2] *= 2",
        "if c > x: x = c",
        "if x >= c: x = c",
        "if c > x: x = n",
    ),
    *(
        "return 1",
        "return 1",
        "return True",
        "return x",
        "return c",
        "return len(t)",
        "break",
        "break",
        "continue",
    ),
]
RESULTS = (
    "x",
    "found",
    "t",
    "out",
    "len(out)",
    "sorted(out)",
    "sum(out)",
    "3 in out",
    "max(out, default=0)",
    "0",
)
HELPERS = (
    "def noted(k):\n    t.add(k)\n    return k == 8\n"
    "def pairs(items):\n    for k in items:\n        yield k\n        yield k + 1\n"
)


def random_block(rng, depth):
    lines = []
    for _ in range(rng.choice((1, 1, 2))):
        heading = (
            rng.choice([None, f"if {rng.choice(TESTS)}:", f"if {rng.choice(TESTS)}:"]) if depth else None
        )
        if heading and rng.random() < 0.2:
            heading = rng.choice([f"for c in {rng.choice(SOURCES)}:", "for _ in range(2):"])
        inner = heading and textwrap.indent(random_block(rng, depth - 1), "    ")
        lines.append(f"{heading}\n{inner}" if heading else rng.choice(STEPS))
    return "\n".join(lines)


def random_loop(rng):
    loop = f"for c in {rng.choice(SOURCES)}:\n{textwrap.indent(random_block(rng, 2), '    ')}"
    otherwise = "\nelse:\n    x += 100" * (rng.random() < 0.2)
    return f"{HELPERS}{loop}{otherwise}\nreturn {', '.join(rng.sample(RESULTS, 2))}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_random_loops_give_pythons_answer(seed):
    rng = random.Random(seed)
    bodies = [random_loop(rng) for _ in range(20)]
    methods, names = compiled_with(bodies)
    runs_once = 0
    for name, body in zip(names, bodies, strict=True):
        for number in range(6):
            try:
                getattr(methods.board.clone(), name)(number)
            except (LookupError, RuntimeError):
                with pytest.raises(Stopped):
                    methods.run(name, number)
            else:
                try:
                    runs_once += not assert_as_in_python(methods, name, number)
                except Stopped:  # which is right if another order raises
                    assert "% 6" in body or "remove" in body, body
    assert runs_once > 0
