"""Turns programs into methods of a board, and keeps out those that would take Python too long."""

import collections
import contextlib
import itertools
import re
import sys
import tempfile
import textwrap
import types
import warnings
from pathlib import Path

from tests.compiler.programs import world
from tests.compiler.programs.world import Bitboards, Piece, Table
from tests.compiler.programs.writer import write_program

INPUTS = (0, 1, 2, 5, -3)
HEADER = """\
import copy, dataclasses, itertools, math
from collections import Counter, defaultdict, deque
from tests.compiler.programs.world import *
"""
MOST_STEPS, MOST_ITEMS, MOST_BITS = 4000, 300, 1000
_module_numbers = itertools.count()


class TooLong(BaseException):
    """Not an `Exception`, which is what a program may raise."""


def method_name(index):
    return f"probe_{index}"


def has_bitboards(program):
    return bool(re.search(r"self\.(bits|words|keys|setting)|TOP_BITS|EDGES", program))


@contextlib.contextmanager
def board_with(programs):
    """A board with these as its methods, from a real file, as a user's would be."""
    methods = (text.replace("probe", method_name(index), 1) for index, text in enumerate(programs))
    base = "Bitboards" if any(map(has_bitboards, programs)) else "Table"
    source = f"{HEADER}\nclass Probed({base}):\n" + textwrap.indent("\n\n".join(methods), "    ") + "\n"
    name = f"random_programs_{next(_module_numbers)}"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.py"
        path.write_text(source, encoding="utf-8")
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(_compile(source, str(path)), vars(module))
            yield module.Probed()
        finally:
            del sys.modules[name]


def _compile(source, file_name):
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # such as `is` with a literal
        return compile(source, file_name, "exec")


def _watch_for_excess():
    steps = itertools.count()

    def watch(frame, event, argument):
        if frame.f_code.co_filename not in (__name__, world.__file__):
            return None  # a library that is cut short may be left half set up
        if next(steps) > MOST_STEPS:
            raise TooLong
        if frame.f_code.co_filename == __name__:
            values = list(frame.f_locals.values())
            fields = (vars(value).values() for value in values if isinstance(value, Table | Piece))
            if any(map(_is_too_big, itertools.chain(values, *fields))):
                raise TooLong
        return watch

    return watch


def _is_too_big(value):
    if isinstance(value, int):
        return value.bit_length() > MOST_BITS
    return isinstance(value, list | tuple | str | collections.deque) and len(value) > MOST_ITEMS


def is_tame(program):
    """Whether it is valid Python that ends soon for every input, if only by raising."""
    namespace = {}
    try:
        exec(_compile(HEADER + program, __name__), namespace)
    except SyntaxError:
        return False
    earlier_tracer = sys.gettrace()
    for n in INPUTS:
        board = Bitboards()
        sys.settrace(_watch_for_excess())
        try:
            with contextlib.suppress(Exception):
                namespace["probe"](board, n)
        except TooLong:
            return False
        finally:
            sys.settrace(earlier_tracer)
    return True


def program(seed, number):
    drafts = (write_program(f"{seed} {number} {attempt}") for attempt in itertools.count())
    return next(filter(is_tame, drafts))
