"""A Python or an llvmlite that is newer than we know, and where the C library's functions come from."""

import pytest

from tests.compiler.harness import assert_same
from tests.compiler.snippets import board_with
from tests.parallel.processes import linux_only, run, start
from tests.sampling import quick_one_in

SEARCHES = """
    import sys
    import llvmlite, parsearch
    from llvmlite import binding
    from parsearch.games.mnk import TicTacToe
    {change}
    result = parsearch.solve(TicTacToe(), workers=1)
    print(result.compiled, result.outcome, parsearch.perft(TicTacToe(), 2))
"""
NEWER_PYTHON = "sys.version_info = (3, 99, 0, 'final', 0)"
NEWER_LLVMLITE = "llvmlite.__version__ = '0.99.0'"
ANOTHER_LLVMLITE = "llvmlite.__version__ = '0.98.0'"  # for one that can compile, and so fills the cache
STRICTER_LLVM = (
    "parse = binding.parse_assembly; binding.parse_assembly = lambda text: parse(text.replace({!r}, '?'))"
)


@pytest.mark.parametrize(
    ("change", "cause"),
    quick_one_in(
        3,
        [
            (NEWER_PYTHON, "cannot read the bytecode of Python 3.99"),
            (f"{NEWER_LLVMLITE}; del binding.create_pass_builder", "llvmlite 0.99.0 (AttributeError"),
            (f"{ANOTHER_LLVMLITE}; del binding.create_mcjit_compiler", "llvmlite 0.98.0 (AttributeError"),
            (f"{NEWER_LLVMLITE}; {STRICTER_LLVM.format('vector.reduce')}", "llvmlite 0.99.0 (RuntimeError"),
        ],
    ),
    ids=["python", "no optimiser", "no loader", "text rejected"],
)
def test_what_is_too_new_runs_plain_with_one_warning(change, cause):
    with start(SEARCHES.format(change=change)) as program:
        out, err = program.communicate()
    assert (out.split(), len(err.splitlines())) == (["False", "draw", "72"], 1)
    assert err.startswith("warning: compiled games run as plain Python") and cause in err


@pytest.mark.slow
def test_a_newer_llvmlite_that_works_is_used():
    assert run(SEARCHES.format(change=ANOTHER_LLVMLITE)) == ["True", "draw", "72"]


def test_on_a_newer_python_the_only_obstacle_to_compiling_is_the_version():
    code = f"""
        import sys
        from parsearch.backends.native.build import raise_refusals
        from parsearch.compiler.stops import Refused
        from parsearch.games.mnk import TicTacToe

        {NEWER_PYTHON}
        try:
            raise_refusals(TicTacToe())
        except Refused as refusal:
            print(len(refusal.reasons), refusal)
    """
    count, *words = run(code)
    assert count == "1" and "3.99;" in words


def test_powers_and_sines_round_as_pythons_do():
    board = board_with("x = n / 7\nreturn x**1.3, math.exp(x), math.sin(x * 1e6), math.log(x), math.tanh(x)")
    assert_same(board, ["probe_0"], range(1, 300), level=0)


@linux_only
def test_a_program_takes_its_math_from_the_library_that_is_named():
    code = """
        import ctypes
        from parsearch.compiler.machine_code import LoadedCode, take_math_from
        from tests.compiler.harness import CompiledMethods
        from tests.compiler.snippets import board_with

        board = board_with("return math.sin(n)", "return math.cos(n)")
        compiled = CompiledMethods(board, ["probe_0", "probe_1"])
        cosine = compiled.run("probe_1", 1)
        print(compiled.run("probe_0", 1) == cosine)
        take_math_from(dict.fromkeys(["sin", "cos"], ctypes.CDLL("libm.so.6").cos), compiled.code)
        compiled._loaded, compiled._holder.floor = LoadedCode(compiled.code), 0
        print(compiled.run("probe_0", 1) == cosine)
    """
    assert run(code) == ["False", "True"]
