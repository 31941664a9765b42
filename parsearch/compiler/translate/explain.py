"""Turns Numba's errors into one line: the author's file and line, and what to change."""

from __future__ import annotations

import re
from typing import Any

from parsearch.errors import GameError

_SUBSET = "docs/compiled.md lists what compiles"
_ARRAY = r"(?:array|constant)\("
_NOT_A_FIELD = "{0} is not a field or method; annotate a field in the class, as in `{0}: int`"

# The first pattern that is found wins. Its groups fill the advice.
_ADVICE = (
    (r"Untyped global name '<(.*?)>':", "{0}"),  # the rewriter's own
    (r"Cannot resolve setattr: \(\w+\)\.(\w+)", _NOT_A_FIELD),
    (r"Unknown attribute '(\w+)' of type (?:Uni)?Tuple", "a tuple has no .{0} here; index or unpack it"),
    (r"Unknown attribute '(append|pop|remove|insert|extend|clear)' of type array",
     "an array's size is fixed, so it has no {0}(); make it full size, and count its items in an int field"),
    (r"Unknown attribute '(\w+)' of type [A-Z]", _NOT_A_FIELD),
    (r"Unknown attribute '(\w+)'", ".{0} is not available in compiled code; write it as a loop over ints"),
    (r"YIELD_FROM", "`yield from` cannot be compiled; write `for move in ...: yield move`"),
    (r"STORE_GLOBAL|STORE_DEREF", "compiled code cannot change a global; keep the value in a field"),
    (r"UNPACK_EX", "`*rest` makes a list; name each item, or index them"),
    (r"exception_match", "compiled code cannot catch an exception; test with `if` beforehand"),
    (r"local_copy", "only a board has clone() in compiled code; copy an array's cells one by one"),
    (r">>> \w+item\([^\n]*slice", "a slice cannot be compiled; loop over a range of indices"),
    (r">>> setitem\(constant", "this table is a constant; to change it, make it an annotated field"),
    (r">>> setitem\(array[^\n]*(float\d+|none|str[^\n]*)\)\n", "an array holds ints, not {0}; use ints"),
    (r">>> setitem\(array", "a row cannot be replaced; write its cells one by one"),
    (r">>> \w+item\([^\n]*float", "an index must be an int; use // or int()"),
    (r">>> bool\(Optional", "this may be None; test it with `is None` first"),
    (rf">>> (\w+)\([^\n]*{_ARRAY}", "`{0}` does not work on a whole array or row here; loop over its cells"),
    (r"Can.?t unify return type|Cannot unify[^\n]* for '\$?\d*return",
     "its `return`s give different kinds of value; return one kind, or yield moves one by one"),
    (r"Cannot unify (.+?) and (.+?) for '([A-Za-z_]\w*)", "{2} holds both {0} and {1}; keep it to one kind"),
    (r"(\w+\(\) takes ints[^\n]*)", "{0}"),  # from a stand-in
    (r"NRT", "compiled code cannot make arrays, lists or strings; use ints and array fields"),
    (r"Untyped global name '(\w+)'", "{0} cannot be used in compiled code; write it with ints and loops"),
    (r">>> ([^\n]{1,160})", "there is no support for {0}; " + _SUBSET),
)  # fmt: skip


def explain(error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m|#\d+", "", str(error))
    for pattern, advice in _ADVICE:
        if found := re.search(pattern, text):
            return re.sub(r"Literal\[(\w+)\]\(.*?\)", r"\1", advice.format(*found.groups()))
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in")]
    return f"{lines[0][:200] if lines else type(error).__name__}; {_SUBSET}"


def line_of(error: Exception, function: Any) -> int | None:
    place = getattr(error, "loc", None)
    if place is not None:
        return place.line if place.filename == function.__code__.co_filename else None
    line = re.search(r"Line (\d+)\.|line (\d+)|Raised from .* \((\d+)", str(error))
    return int(line[1] or line[2] or line[3]) if line else None


def refusal(function: Any, line: int | None, reason: str) -> GameError:
    code = function.__code__
    return GameError(
        f"{code.co_filename}, line {line or code.co_firstlineno}: "
        f"{function.__qualname__}() cannot be compiled: {reason}"
    )
