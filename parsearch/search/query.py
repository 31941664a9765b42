"""What a worker is asked, and what it answers. Both are plain data, cheap to send."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeVar

from parsearch.network.weights import Network
from parsearch.search.constants import BY_EXPERIENCE, MAX_PLY
from parsearch.search.probing.table_file import TableHandle
from parsearch.search.score import Outcome

_Conclusion = TypeVar("_Conclusion")


class Method(NamedTuple):
    """Parts of the search that a measurement may switch off or resize. None of them changes a score."""

    ordering: int = BY_EXPERIENCE
    deepening: bool = True
    """Iterative deepening, with its aspiration and null windows."""
    symmetry: bool = True
    table_plies: int = MAX_PLY
    split_nodes: int | None = None
    """The size from which a subtree is split; None for the backend's own choice."""
    cheap_nodes: int | None = None
    """In place of `Kernel.CHEAP_NODES`, for when a subtree goes into a book and a solve looks ahead."""


class Query(NamedTuple):
    solve: bool = False
    weak: bool = False
    depth: int | None = None
    nodes: int | None = None
    any_depth: bool = False
    """Whether deeper table entries and extensions may be used, as under a limit of time or nodes."""
    selective: bool = False
    lines: int = 1
    is_each_alone: bool = False
    """Whether every root move gets a search of its own. The lines are then in the root's order."""
    played: int | None = None
    """A root move that gets a last line of its own, if it is not among those."""
    seed: int = 0
    is_seeded: bool = True
    """Whether the caller gave the seed, and so expects one move among equals."""
    settings: str = ""
    """Two jobs of one game may share a table only if they have the same."""
    mover: int = 0
    is_chance_next: bool = False
    has_limit: bool = False
    """Of time or nodes, so that a solve had better find some bounds first."""
    known_bounds: tuple[float, float] = (float("-inf"), float("inf"))
    method: Method = Method()
    network: Network | None = None
    book: Any = None
    """What a worker makes its `BookLink` from, if there is a book."""
    tablebase: TableHandle | None = None
    pause_after: float | None = None
    """Seconds after which a solve of a game that may go round in circles is to end with its next depth."""
    paused_at: int | None = None
    """The depth that such a solve goes on from."""
    algorithm: type[Any] | None = None
    """A `RootAlgorithm` in place of the usual one."""
    task: Callable[[Any, Any], Any] | None = None
    """Work in place of a search, for one worker alone. It is given the kernel and the position."""


class Found(NamedTuple):
    """One root move, by its place in the root's order, and what the search knows of it."""

    move: int
    replies: tuple[Any, ...]
    score: float
    outcome: Outcome | None
    plies: int | None


class Standing(NamedTuple):
    """Where a solve is within one of its steps."""

    question: str
    """With `{}` for what it is about: the position, or the one move that is tested."""
    moves: tuple[int, ...]
    settled: tuple[int, ...]
    """Those of the root moves under test that are proven to fall short."""
    is_table_full: bool
    seconds_left: float


class Report(NamedTuple):
    """A finished depth, or a step of a solve."""

    depth: int
    lines: tuple[Found, ...]
    final: bool
    bounds: tuple[float, float] | None = None
    product: Any = None
    """What a task returned."""
    is_winning: bool = False
    """Whether the move of an unfinished solve is known to win."""
    standing: Standing | None = None
    """A report that is sent for this alone has no lines."""
    is_paused: bool = False
    """See `Query.pause_after`."""

    @property
    def is_answer(self) -> bool:
        """A solve of a game with chance may end with bounds that never meet."""
        return self.final and self.bounds is None and not self.is_paused


def conclusion_of(steps: Generator[Report, None, _Conclusion]) -> _Conclusion:
    """What a solve returns, for a caller that has no use for its reports."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
