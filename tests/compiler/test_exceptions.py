"""`try` does what it does in Python, or the code stops."""

import textwrap

import pytest

from parsearch import GameError
from parsearch.compiler.stops import Stop
from tests.compiler.harness import CompiledMethods, assert_same
from tests.compiler.snippets import board_with


def caught(expression):
    """A body that gives the value, or else the number of the exception's class."""
    classes = "IndexError, KeyError, ValueError, TypeError, ZeroDivisionError, AttributeError, StopIteration"
    handler = f"except Exception as error:\n    return [{classes}].index(type(error))"
    return f"try:\n    return {expression}\n{handler}"


PYTHONS_OWN = [
    "self.grid[n // 2][n]",
    "RAGGED[n % 3][0]",
    "WEIGHTS[n]",
    "NAMES['xy'[n % 2]] if n else 0",
    "12 // n + 1.5 / (n - 1)",
    "self.row.index(n)",
    "self.pieces.get((n, n)).moves",
    "(self.cells[1] if n else 0) + 1",
    "next(cell for cell in self.row if cell > n)",
    "min(self.row[n:])",
    "[a + b for a, b in [self.row[:n]]]",
    "Rank(n)",
    "int(str(n)[1:])",
]
STATEMENTS = [
    """
    for step in range(4):
        try:
            self.row[step] += 1
            check_below(step, n)
            if step == 1:
                continue
        except TooFar as error:
            self.row.append(error.distance + error.args[0])
            if n < 0:
                break
        else:
            self.row[4] += 10
        finally:
            self.turn += 1
    """,
    """
    try:
        try:
            check_below(2, n)
            self.row[n]
        except TooFar:
            try:
                self.row[9]
            except LookupError:
                self.turn = 1
            raise
        finally:
            self.row.pop()
    except IndexError:
        return "edge"
    except:
        return "any"
    """,
    """
    def cells():
        for step in range(8):
            try:
                yield self.row[step + n]
            except IndexError:
                yield 10 // (step - 4)
    found = []
    try:
        found.extend(cells())
    except ArithmeticError:
        found.append(None)
    return found
    """,
    """
    def depth(left):
        if left == 0:
            raise TooFar(n)
        return depth(left - 1) + 1
    try:
        assert n > 0, f"{n} is not positive"
        return depth(n)
    except (TooFar, AssertionError) as error:
        return error.args
    """,
]


def test_a_handler_takes_just_what_it_takes_in_python():
    bodies = [*map(caught, PYTHONS_OWN), *(textwrap.dedent(body).strip() for body in STATEMENTS)]
    compiled = assert_same(board_with(*bodies), names := [f"probe_{n}" for n in range(len(bodies))], level=0)
    assert {compiled.compare(name, number) for name in names for number in range(-3, 12)} == {"same"}


def test_what_python_would_leave_otherwise_is_never_caught():
    stops = {
        "self.row.sort(key=lambda cell: 1 // cell)": Stop.GIVES_UP,
        "it = map(lambda cell: 1 // cell, self.row)\n    try: list(it)\n    except: next(it)": Stop.GIVES_UP,
        "list(next(iter([])) for _ in self.row)": Stop.RAISES,  # which Python turns into a RuntimeError
        "self.narrow[0] = 100 * n": Stop.NARROW_FIELD,
    }
    bodies = [f"try:\n    {body}\nexcept Exception:\n    pass" for body in stops]
    compiled = CompiledMethods(board_with(*bodies), [f"probe_{n}" for n in range(len(stops))], level=0)
    assert [compiled.stop_in(f"probe_{n}", 3).reason for n in range(len(stops))] == list(stops.values())


@pytest.mark.parametrize("clause", ["finally", "except", "except BaseException"])
def test_a_generator_that_acts_when_it_is_dropped_is_refused(clause):
    body = f"def ones():\n    try:\n        yield 1\n    {clause}:\n        self.turn = 1\nreturn any(ones())"
    with pytest.raises(GameError, match="move it out of the `try`"):
        CompiledMethods(board_with(body), ["probe_0"])
