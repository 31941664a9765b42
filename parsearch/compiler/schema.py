"""The boards and moves that one program can hold, as plain data. encoding.py writes values by it."""

from __future__ import annotations

from typing import Any, NamedTuple

Shape = list[Any]
"""One of:

    ["never"], ["board"], ["bool"], ["float"]
    ["int", the `struct` code of its field, or None]; after a longer text, another compile cures a misfit
    ["wide", "Q" in a UInt64 field, "p" where it is packed in one word, or None]
    ["labels", {name: number}, whether there are several]
    ["tuple", the class's name, [shape, ...]]
    ["union", [[tag, shape], ...]]
    ["node", an index into `Schema.nodes`]
"""


class FieldShape(NamedTuple):
    path: str
    array_class: str | None  # of which it is a part
    takes_only_ints: bool
    shape: Shape


class NodeShape(NamedTuple):
    """A list, a tuple of any length, one of the library's containers, or an instance."""

    name: str
    length: int | None  # if it is fixed
    item: Shape | None
    fields: dict[str, Shape]
    is_instance: bool
    is_unordered: bool
    may_change: bool
    is_marked: bool
    is_cyclic: bool
    cached_labels: list[str] | None
    """If a cached function makes it: the fingerprints of those instances that are labels instead."""


class Schema(NamedTuple):
    settings: list[FieldShape]
    state: list[FieldShape]
    from_class: list[str]
    """Names that the code looks up in the class, so that a board which has one of its own does not fit."""
    move: Shape
    written: dict[str, Shape]
    nodes: list[NodeShape]
    has_arrays: bool
    is_portable: bool
    """Whether its names mean the same in another process."""
