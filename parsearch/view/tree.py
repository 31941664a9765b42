"""The tree of a small search, and how it shows itself as text and in a notebook."""

from __future__ import annotations

import html
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from parsearch.board.protocol import Board

Kind = Literal["searched", "evaluated", "game over", "table hit", "bounds"]


@dataclass(kw_only=True, eq=False)
class TreeNode:
    """One visit to a position. As in a textbook, all values are for the player who moves at the root."""

    move: str
    """The text of the move that led here. A root has its depth."""
    board: Board = field(repr=False)
    role: Literal["max", "min", "chance"]
    window: tuple[str, str]
    """Alpha and beta on arrival. "3+" is the least value above 3, and "3-" the greatest below it."""
    value: str
    """Such as "3" or "win in 5". Outside the window it is a bound, such as "≤ 2"."""
    kind: Kind
    evaluations: int
    """Here and below."""
    children: list[TreeNode] = field(repr=False)
    cut_off: list[str]
    """The moves that did not have to be searched."""

    def walk(self) -> Iterator[TreeNode]:
        """This node and all below it, in the order of the search."""
        yield self
        for child in self.children:
            yield from child.walk()

    def summary(self) -> str:
        note = self.role if self.kind == "searched" else self.kind
        return f"{self.move}: {self.value}  [{', '.join(self.window)}]  {note}"

    def _lines(self) -> Iterator[str]:
        yield self.summary()
        yield from (f"    {line}" for child in self.children for line in child._lines())
        if self.cut_off:
            yield f"    cut off: {' '.join(self.cut_off)}"

    def _repr_html_(self, *, is_open: bool = True) -> str:
        summary = html.escape(self.summary())
        if not (self.children or self.cut_off):
            return f"<div>{summary}</div>"
        below = "".join(child._repr_html_(is_open=False) for child in self.children)
        if self.cut_off:
            below += f"<div>cut off: <s>{html.escape(' '.join(self.cut_off))}</s></div>"
        return (
            f'<details{" open" * is_open}><summary style="display:list-item">{summary}</summary>'
            f'<div style="margin-left:2em">{below}</div></details>'
        )


@dataclass(frozen=True, kw_only=True)
class SearchTree:
    """What `search_tree` returns."""

    passes: tuple[TreeNode, ...] = field(repr=False)
    """The root, once for each time that it was searched. Without deepening there is one."""
    move: Any
    score: float
    nodes: int
    evaluations: int
    missing: tuple[str, ...]
    """The methods that the game must add for the table or symmetry, if those were asked for."""

    @property
    def root(self) -> TreeNode:
        """The last pass."""
        return self.passes[-1]

    def __str__(self) -> str:
        return "\n".join([*(line for root in self.passes for line in root._lines()), self._totals()])

    def _repr_html_(self) -> str:
        passes = "".join(root._repr_html_(is_open=root is self.root) for root in self.passes)
        return f'<div style="font-family:monospace">{passes}<p>{self._totals()}</p></div>'

    def _totals(self) -> str:
        return f"evaluations: {self.evaluations:,}; nodes: {self.nodes:,}"
