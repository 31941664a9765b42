"""The tree of a small search, and how it shows itself as text and in a notebook."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from parsearch.board.protocol import Board

Kind = Literal["searched", "evaluated", "game over", "table hit", "bounds"]

# The nodes stand in the order of the search. A notebook that drops this handler still shows the whole tree.
_STEP = """
const nodes = [...this.closest('div').querySelectorAll('.visit')], step = this.valueAsNumber - 1;
nodes.forEach((node, place) => {
  const isDone = place + node.querySelectorAll('.visit').length <= step;
  node.hidden = place > step;
  node.open ||= node.contains(nodes[step]);
  node.querySelector('b').style.visibility = isDone ? '' : 'hidden';
  node.querySelector(':scope > div > .cut')?.toggleAttribute('hidden', !isDone);
});
this.nextElementSibling.value = this.value;
"""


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
        return f"{self.move}: {self.value}  {self._window_and_kind()}"

    def _window_and_kind(self) -> str:
        return f"[{', '.join(self.window)}]  {self.role if self.kind == 'searched' else self.kind}"

    def _lines(self) -> Iterator[str]:
        yield self.summary()
        yield from (f"    {line}" for child in self.children for line in child._lines())
        if self.cut_off:
            yield f"    cut off: {' '.join(self.cut_off)}"

    def _repr_html_(self) -> str:
        return _with_slider([self])

    def _as_html(self, *, is_open: bool = False) -> str:
        move, value, rest = map(html.escape, (self.move, self.value, self._window_and_kind()))
        summary = f"{move}: <b>{value}</b> {rest}"
        if not (self.children or self.cut_off):
            return f'<div class="visit">{summary}</div>'
        below = "".join(child._as_html() for child in self.children)
        if self.cut_off:
            below += f'<div class="cut">cut off: <s>{html.escape(" ".join(self.cut_off))}</s></div>'
        return (
            f'<details class="visit"{" open" * is_open}>'
            f'<summary style="display:list-item">{summary}</summary>'
            f'<div style="margin-left:2em">{below}</div></details>'
        )


def _with_slider(roots: Sequence[TreeNode], footer: str = "") -> str:
    count = sum(1 for root in roots for _ in root.walk())
    slider = f'<input type="range" min="1" max="{count}" value="{count}" oninput="{html.escape(_STEP)}">'
    trees = "".join(root._as_html(is_open=root is roots[-1]) for root in roots)
    return (
        f'<div style="font-family:monospace"><label>Step {slider} <output>{count}</output> of {count}</label>'
        f"{trees}{footer}</div>"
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
        return _with_slider(self.passes, f"<p>{self._totals()}</p>")

    def _totals(self) -> str:
        return f"evaluations: {self.evaluations:,}; nodes: {self.nodes:,}"
