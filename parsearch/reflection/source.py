"""Code as its source has it, which unlike bytecode is the same under every version of Python.

Layout, comments, docstrings and annotations are left out. Stored files keep digests of these texts.
"""

from __future__ import annotations

import ast
import functools
import itertools
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType

from parsearch.reflection.bytecode import nested_code, read_code

_IDLE_FIELDS = ("annotation", "returns", "type_comment", "type_params", "kind")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def source_of(code: CodeType) -> str | None:
    """None unless its file has a function that compiles to this very code: the file may have been edited."""
    return _source_of(code, code.co_filename)  # equal code objects may come from different files


@functools.lru_cache(maxsize=4096)
def _source_of(code: CodeType, file: str) -> str | None:
    tree, codes = _parsed(text_of(file))
    namesakes = [each for each in codes if each.co_qualname == code.co_qualname]
    for twin in sorted(namesakes, key=lambda each: each.co_firstlineno != code.co_firstlineno):
        if read_code(twin).digest == read_code(code).digest:
            place = twin.co_name, twin.co_firstlineno
            nodes = [
                node for node in ast.walk(tree) if isinstance(node, _FUNCTIONS) and _place(node) == place
            ]
            on_that_line = [each for each in codes if (each.co_name, each.co_firstlineno) == place]
            return f"{on_that_line.index(twin)}{_spelled([[node.args, node.body] for node in nodes])}"
    return None


def definition_of(name: str, file: str) -> str:
    """The statements outside the functions of a file that mention a variable."""
    statements, found = list(_parsed(text_of(file))[0].body), []
    for statement in statements:
        if isinstance(statement, ast.ClassDef):
            statements += statement.body
        elif not isinstance(statement, _FUNCTIONS) and f"{name!r}" in (text := _spelled(statement)):
            found.append(text)
    return "".join(found)


def imports_in(file: str, package: str) -> Iterator[str]:
    """The full name of each module that a file of this package may import, and of those above it."""
    for node in ast.walk(_parsed(text_of(file))[0]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level = getattr(node, "level", 0)
            base = package.rsplit(".", level - 1)[0] if level else None
            for member in node.names:
                name = ".".join(filter(None, [base, getattr(node, "module", None), member.name]))
                yield from itertools.accumulate(name.split("."), "{}.{}".format)


def text_of(file: str) -> str:
    linecache.checkcache(file)
    return "".join(linecache.getlines(file))


@functools.lru_cache(maxsize=32)
def _parsed(text: str) -> tuple[ast.Module, list[CodeType]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Python gave them when it ran the file
            return ast.parse(text), list(nested_code(compile(text, "", "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return ast.parse(""), []


def _place(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> tuple[str, int]:
    first = [*getattr(node, "decorator_list", ()), node][0]
    return getattr(node, "name", "<lambda>"), first.lineno


def _spelled(node: object) -> str:
    if isinstance(node, list):
        return f"[{','.join(_spelled(each) for each in node if not _is_idle(each))}]"
    if not isinstance(node, ast.AST):
        return hex(node) if type(node) is int else ascii(node)
    fields = ((name, value) for name, value in ast.iter_fields(node) if name not in _IDLE_FIELDS)
    parts = [f"{name}={_spelled(value)}" for name, value in fields if value is not None and value != []]
    return f"{type(node).__name__}({','.join(parts)})"


def _is_idle(node: object) -> bool:
    """A docstring."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
