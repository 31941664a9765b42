"""A caller's question, checked before any work starts."""

from __future__ import annotations

import math
import numbers
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from parsearch.errors import InputError
from parsearch.network.weights import Network
from parsearch.search.constants import MAX_DEPTH
from parsearch.search.driver import RootAlgorithm
from parsearch.search.query import Method

DEFAULT_SECONDS = 1.0
"""For a search that is given no limit."""


@dataclass(frozen=True, kw_only=True)
class Request:
    solve: bool = False
    weak: bool = False
    all_moves: bool = False
    """In a search, the lines are then in no order, and the result is only the first of them."""
    depth: int | None = None
    time: float | None = None
    nodes: int | None = None
    multipv: int = 1
    played: str | None = None
    """The text of a move that is to have a line, even if it is not among the best."""
    selective: bool = False
    seed: int | None = None
    generation: int = 0
    """Of the tables. A worker empties its own when this changes."""
    method: Method = field(default_factory=Method)
    network: Network | None = None
    algorithm: type[RootAlgorithm] | None = None
    task: Callable[[Any, Any], Any] | None = None

    def __post_init__(self) -> None:
        check_count("depth", self.depth, most=MAX_DEPTH)
        check_count("nodes", self.nodes, most=1 << 62)
        check_count("multipv", self.multipv or 0)
        check_seconds("time", self.time)
        if self.selective not in (True, False):
            raise InputError(f"selective must be True or False, not {self.selective!r}")
        if self.seed is not None and not isinstance(self.seed, numbers.Integral):
            raise InputError(f"seed must be a whole number, not {self.seed!r}")

    @property
    def takes_proofs(self) -> bool:
        """Whether a book's proofs may stand in for scores. An exact search to a depth promises its own."""
        return self.task is None and (self.depth is None or self.selective)

    @property
    def is_repeatable(self) -> bool:
        """Whether the answer is the same however many workers give it."""
        return self.time is None and self.nodes is None and not self.selective


def check_count(
    name: str, value: object, *, least: int = 1, most: int | None = None, is_optional: bool = True
) -> None:
    if value is None and is_optional:
        return
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not is_whole or not least <= int(value) <= (math.inf if most is None else most):  # type: ignore[call-overload]
        allowed = f"of {least} or more" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {allowed}, not {value!r}")


def check_seconds(name: str, value: object, *, allow_zero: bool = False) -> None:
    if value is None:
        return
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    fits = is_number and 0 <= value < math.inf and int(value) <= sys.float_info.max  # type: ignore[operator, call-overload]
    if not fits or (value == 0 and not allow_zero):
        allowed = "0 or more" if allow_zero else "above 0"
        raise InputError(f"{name} must be a number of seconds {allowed}, not {value!r}")
