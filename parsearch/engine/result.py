"""What a search returns."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

from parsearch.board.drawing import as_html
from parsearch.board.protocol import Board
from parsearch.board.repetition import without_history
from parsearch.search.score import Outcome


@dataclass(frozen=True, kw_only=True)
class Line:
    """One move and what is known of it."""

    move: Any
    """None in a finished game, and where chance moves next."""
    pv: tuple[Any, ...]
    """The expected line, from `move` on."""
    outcome: Outcome | None
    """For the mover, when proven."""
    score: float
    """The mover's: in `outcome()`'s unit when proven, else in `evaluate()`'s. With chance, the expected."""
    plies: int | None
    """Moves of both sides to a proven win or loss."""


@dataclass(frozen=True, kw_only=True)
class SolveProgress:
    """Where an unfinished solve stands. It goes in steps, of which each answers one question."""

    question: str | None = None
    """That of the step under way. The next three are about it, once it has taken a moment."""
    settled: tuple[Any, ...] = ()
    """The root's moves that are proven to fall short; with `all_moves`, those that are solved."""
    open: int | None = None
    """The number of the others."""
    seconds_left: float | None = None
    """A rough estimate."""
    table_full: bool = False
    advice: tuple[str, ...] = ()
    """What would help it to finish."""


@dataclass(frozen=True, kw_only=True)
class Result(Line):
    """The best move, and what it took to find."""

    depth: int
    nodes: int
    evaluations: int
    """Leaves that were scored, by `evaluate()` or by `outcome()`."""
    seconds: float
    """Without start-up and compiling."""
    workers: int
    compiled: bool
    table: bool
    table_missing: tuple[str, ...]
    """The methods that the game must add to get the table."""
    lines: tuple[Line, ...]
    """Best first: as many as `multipv` asks for, or every move with `all_moves`."""
    bounds: tuple[float | None, float | None] | None
    """In a solve that has not finished: the proven lowest and highest score, None where nothing is known.

    A finished one has them too if its score comes from value iteration, and then has no `progress`.
    """
    selective: bool = False
    """Whether moves were reduced and pruned, so that a score which is not proven is only an estimate."""
    progress: SolveProgress | None = None
    """In a solve that has not finished."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "_board", None)

    def _repr_html_(self) -> str:
        board: Board | None = vars(self)["_board"]
        line = " ".join(line_as_text(board, self.pv) if board else map(str, self.pv))
        verdict = self.outcome or f"depth {self.depth}"
        if self.plies:
            verdict += f" in {self.plies} plies"
        summary = f"{verdict}, score {self.score}\n{line}\n{self.nodes:,} nodes in {self.seconds:.3f} s"
        return (board._repr_html_() if board else "") + as_html(summary, {})

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_board": None}


def drawn_on(result: Result, board: Board) -> Result:
    """Let `result` draw itself on `board` in a notebook."""
    object.__setattr__(result, "_board", board)
    return result


def line_as_text(board: Board, moves: tuple[Any, ...]) -> list[str]:
    """Each move as the position in which it is played writes it."""
    board, texts = without_history(board), []
    for move in moves:
        texts.append(board.format_move(move))
        board.play(move)
    return texts


def as_json(result: Line, board: Board) -> dict[str, Any]:
    """The fields, with moves as text."""
    fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    line = line_as_text(board, result.pv)
    fields |= {"move": line[0] if line else None, "pv": line}
    if isinstance(result, Result):
        fields["lines"] = [as_json(each, board) for each in result.lines]
        if result.progress is not None:
            settled = list(map(board.format_move, result.progress.settled))
            fields["progress"] = {**vars(result.progress), "settled": settled}
        elif result.bounds is not None:  # a finished solve's, from value iteration
            fields["within"] = max(abs((bound or 0) - result.score) for bound in result.bounds)
    return fields
