"""The stack code means what CPython's bytecode means, on whichever Python runs these tests."""

import inspect
import sys
import sysconfig
import textwrap
from pathlib import Path
from types import CodeType

import pytest

from parsearch.compiler.bytecode import advice
from parsearch.compiler.bytecode.decoding import Opcode
from parsearch.compiler.bytecode.spelling import spell
from parsearch.compiler.bytecode.stack_code import read
from tests.compiler.bytecode_corpus import CORPUS, Derived, Point
from tests.compiler.stack_machine import check_depths, interpreted

GAMES = Path(__file__).parents[2] / "games"
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


def define(body, filename="<test>"):
    """A function of `n` whose body starts on line 2."""
    namespace = {}
    exec(compile("def f(n):\n" + textwrap.indent(body, "    "), filename, "exec"), namespace)
    return namespace["f"]


def functions_in(code):
    # Annotations and type parameters have code that the compiler never asks for.
    if code.co_flags & inspect.CO_OPTIMIZED and not code.co_name.startswith(("__annotate__", "<generic")):
        yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from functions_in(constant)


def arguments_of(op, code):
    return [instruction.arg for instruction in read(code) if instruction.op == op]


def refusals(body):
    code = define(body).__code__
    check_depths(code)
    return [(arg[0], line) for op, arg, line, *_ in read(code) if op == "unsupported"]


@pytest.mark.parametrize("function", CORPUS, ids=lambda function: function.__name__)
def test_stack_code_gives_the_results_of_python(function):
    for code in functions_in(function.__code__):
        check_depths(code)
    for n in range(5):
        assert interpreted(function)(n) == function(n)


def test_super():
    assert interpreted(Derived.grow)(Derived(), 4) == Derived().grow(4)


def test_methods_that_dataclass_writes():
    point = object.__new__(Point)
    interpreted(Point.__init__)(point, 1)
    assert point == Point(1, 7)
    for method in Point.__eq__, Point.__lt__:
        for other in point, Point(1), Point(1, 8), Point(0), None:
            assert interpreted(method)(point, other) == method(point, other)


def test_function_too_long_for_one_byte_arguments():
    steps = "".join(f"    v{i} = n = n + {1000 + i}\n" for i in range(300))
    last = "return sorted([v299 + x for x in (n, v0)], reverse=True), (lambda *, k=n: k + v298)(k=1)"
    function = define(f"for i in range(2):\n{steps}{last}")
    check_depths(function.__code__)
    assert interpreted(function)(1) == function(1)


@pytest.mark.parametrize("body", ["assert n", "assert n, f'{n}'", "if not n: raise ValueError(n) from None"])
def test_raising_ends_the_path(body):
    function = interpreted(define(body))
    assert function(1) is None
    with pytest.raises((AssertionError, ValueError)):
        function(0)


@pytest.mark.parametrize("name", ["any", "all", "tuple", "list", "set"])
def test_builtin_over_a_generator_stays_one_call(name):
    code = define(f"return {name}(x for x in n)").__code__
    assert len(arguments_of("function", code)) == 1
    assert not arguments_of("next", code) + arguments_of("compare", code)


def test_generator_expression_takes_an_iterable():
    [(code, *_)] = arguments_of("function", define("return (x for x in n)").__code__)
    assert [instruction.op for instruction in read(code)[:3]] == ["load", "iter", "next"]


def test_annotations_and_cells_leave_nothing_behind():
    code = define("def g(a: list[int]) -> Missing: return n\nreturn g").__code__
    assert [instruction.op for instruction in read(code)] == ["function", "store", "load", "return"]


def test_equal_code_from_another_file_keeps_its_own_inner_functions():
    for filename in "one.py", "two.py":
        [(code, *_)] = arguments_of("function", define("return lambda: n", filename).__code__)
        assert code.co_filename == filename


@pytest.mark.parametrize(
    ("body", "sentence", "line"),
    [
        ("try:\n  n()\nexcept* ValueError:\n  pass", advice.EXCEPT_STAR, 4),
        ("for i in n:\n  with n as m:\n    return m", advice.WITH, 3),
        ("global g\ng = n", advice.changed_global("g"), 3),
        ("global g\ndel g", advice.changed_global("g"), 3),
        ("class C:\n  a = n", advice.CLASS, 2),
        ("del n.a", advice.DELETE_ATTRIBUTE, 2),
        ("total = yield from n", advice.YIELD_FROM_VALUE, 2),
        *([("type T = int", advice.TYPE_PARAMETERS, 2)] if sys.version_info >= (3, 12) else []),
        *([("return t'a'", advice.TEMPLATE, 2)] if sys.version_info >= (3, 14) else []),
    ],
)
def test_refusal_comes_once_with_its_line(body, sentence, line):
    assert refusals(body) == [(sentence, line)]


def test_reading_goes_on_after_a_refusal():
    assert refusals("del n.b\ndel n.a") == [(advice.DELETE_ATTRIBUTE, 2), (advice.DELETE_ATTRIBUTE, 3)]


@pytest.mark.parametrize("body", ["async def g(): await n", "return (x async for x in n)"])
def test_async_code_is_refused(body):
    [(code, *_)] = arguments_of("function", define(body).__code__)
    assert arguments_of("unsupported", code) == [(advice.ASYNC, 0, 0)]


def test_unknown_opcode_is_refused():
    (op, (sentence, *_)), ending = spell(Opcode("FROM_THE_FUTURE", 0, None, "", 1))
    assert (op, ending) == ("unsupported", ("raise", 0))
    assert "put it another way" in sentence


@pytest.mark.parametrize(
    "path",
    [
        *sorted(GAMES.rglob("*.py")),
        *(STANDARD_LIBRARY / f"{name}.py" for name in ("contextlib", "dataclasses", "heapq", "statistics")),
    ],
    ids=lambda path: path.name,
)
def test_real_code_is_understood_and_its_depths_agree(path):
    for code in functions_in(compile(path.read_bytes(), path, "exec")):
        check_depths(code)
        assert advice.unknown_construct() not in [arg[0] for arg in arguments_of("unsupported", code)]
