"""Kinds of values, such as `dict[label,list[int]]`, and patterns of them, such as `dict[K,T]`."""

import ast
import functools
from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    parts: tuple = ()


@functools.cache
def parse(text):
    return _from_syntax(ast.parse(text, mode="eval").body)


def _from_syntax(node):
    if isinstance(node, ast.Name):
        return Kind(node.id)
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    return Kind(node.value.id, tuple(map(_from_syntax, parts)))


_NUMBERS = {"int", "float", "number"}
_ORDERED = _NUMBERS | {"bool", "label", "Rank", "Point", "Card", "pair", "tuple"}
_HASHABLE = _ORDERED | {"Colour", "optional", "mixed", "frozenset"}
_DATA = _HASHABLE | {"Piece", "Bag", "list", "set", "dict", "deque", "Counter", "groups"}
LETTERS = {"T": _DATA, "U": _DATA, "K": _HASHABLE, "J": _HASHABLE, "O": _ORDERED, "N": _NUMBERS}
"""What each letter of a pattern may stand for."""

_SIMPLE = dict(int=24, float=5, bool=3, label=6, Colour=2, Rank=1, Point=3, Card=2, Piece=2, Bag=1)  # noqa: C408
_SIMPLE |= {"number": 1, "mixed": 0.5}
_NESTED = {"list[T]": 12, "pair[T,U]": 5, "tuple[T]": 3, "optional[T]": 3, "set[K]": 4, "frozenset[K]": 1}
_NESTED |= {"dict[K,T]": 5, "deque[T]": 2, "Counter[K]": 2, "groups[K,T]": 1}


def is_made_of(kind, names):
    return kind.name in names and all(is_made_of(part, names) for part in kind.parts)


def is_data(kind):
    return is_made_of(kind, _DATA)


def random_kind(chance, names, depth=2):
    weights = _SIMPLE | (_NESTED if depth else {})
    texts = [text for text in weights if parse(text).name in names]
    kind = parse(chance.choices(texts, [weights[text] for text in texts])[0])
    parts = (random_kind(chance, names & LETTERS[part.name], depth - 1) for part in kind.parts)
    return Kind(kind.name, tuple(parts))


def match(pattern, kind, meanings):
    """`meanings` with the letters that make `pattern` into `kind`, or None if there are none."""
    if pattern.name in meanings:
        return meanings if meanings[pattern.name] == kind else None
    if pattern.name in LETTERS:
        return meanings | {pattern.name: kind} if is_made_of(kind, LETTERS[pattern.name]) else None
    if pattern.name != kind.name:
        return None
    if len(pattern.parts) != len(kind.parts):
        return None
    for part, kind_part in zip(pattern.parts, kind.parts, strict=True):
        if (meanings := match(part, kind_part, meanings)) is None:
            return None
    return meanings


def letters_in(pattern):
    if pattern.name in LETTERS:
        yield pattern.name
    for part in pattern.parts:
        yield from letters_in(part)


def substitute(pattern, meanings):
    return meanings.get(pattern.name) or Kind(
        pattern.name, tuple(substitute(part, meanings) for part in pattern.parts)
    )
