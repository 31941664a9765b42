"""Answers a question from a tablebase alone."""

from __future__ import annotations

from parsearch.board.protocol import counts_margins
from parsearch.engine.result import Line
from parsearch.engine.root import Root
from parsearch.search.constants import MAX_PLY
from parsearch.search.probing.prober import EXACT
from parsearch.search.score import Outcome
from parsearch.tablebase.perfect_play import PerfectPlay, Worth
from parsearch.tablebase.stored import StoredTable

_PLAYERS_PLIES = 3  # of a line, where the time for a move may be short


def answer_from(table: StoredTable, root: Root, *, with_plies: bool = False) -> bool:
    """Give the root its `known_lines`, if it can be done. `with_plies` has those of a scored game too."""
    prober = table.take_prober(root.board)
    play = PerfectPlay(prober, root.board)
    lines: tuple[Line, ...] | None = None
    if (worth := play.worth()) is None:
        pass
    elif not root.moves:
        lines = root.lines(None)
    elif root.is_chance_next:
        lines = (Line(move=None, pv=(), outcome=None, score=worth.score, plies=None),)
    elif chosen := _chosen(play, root, with_plies):
        lines = tuple(_line(play, root, *each, with_plies) for each in chosen)
    table.give_back(root.board, prober)
    if lines is not None:
        root.known_lines, root.known_error, root.is_from_tablebase = lines, table.contents.error, True
    return lines is not None


def needs_every_move(root: Root) -> bool:
    """Whether the answer rests on the values of moves that are not the best."""
    return root.request.all_moves or root.played is not None or _ranks_by_margin(root)


def _ranks_by_margin(root: Root) -> bool:
    request = root.request
    return bool(root.game.scored and root.game.repetition and request.solve and request.seed is not None)


def _chosen(play: PerfectPlay, root: Root, with_plies: bool) -> list[tuple[int, Worth]]:
    """The moves that get a line, or none if the table cannot vouch for one of them."""
    worths, request = play.worths_of(root.moves), root.request
    if not (best := play.best(worths, len(worths) if request.all_moves else request.multipv)):
        return []
    every = play.best(worths, len(worths)) or []
    if every and _ranks_by_margin(root) and not with_plies:
        best = _as_deepening_has_them(every, root)[: len(best)]
    if root.played is None or root.played in dict(best):
        return best
    return [*best, (root.played, dict(every)[root.played])] if every else []


def _as_deepening_has_them(moves: list[tuple[int, Worth]], root: Root) -> list[tuple[int, Worth]]:
    """That goes by the margin alone, and a seed is to give one move by either route."""

    def rank(pair: tuple[int, Worth]) -> tuple[float, int]:
        score = pair[1].score
        return -((score > 0) - (score < 0) if root.request.weak else score), pair[0]

    return sorted(moves, key=rank)


def _line(play: PerfectPlay, root: Root, place: int, worth: Worth, with_plies: bool) -> Line:
    move, sign = root.moves[place], (worth.score > 0) - (worth.score < 0)
    outcome: Outcome | None = None if root.has_chance else ("draw", "win", "loss")[sign]
    if root.request.weak:
        return Line(move=move, pv=(move,), outcome=outcome, score=sign, plies=None)
    plies = worth.plies if worth.standing == EXACT and sign and not root.has_chance else None
    if plies and counts_margins(root.game) and not with_plies:
        plies = root.board.plies_to_end(worth.score)
    return Line(
        move=move,
        pv=tuple(play.line(move, MAX_PLY if root.request.solve else _PLAYERS_PLIES)),
        outcome=outcome,
        score=worth.score,
        plies=plies,
    )
