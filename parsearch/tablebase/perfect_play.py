"""What a tablebase says of the moves of a position, given the game that has led to it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from parsearch.backends.plain.hooks import checked_score
from parsearch.board.chance import has_chance, is_chance_next, options_of
from parsearch.board.protocol import Board, counts_margins
from parsearch.board.repetition import repeatable_history, with_history, without_history
from parsearch.search.constants import NO_LIMIT
from parsearch.search.probing.prober import AT_RISK, EXACT, UNTIMED, Prober

_NO_RISK = NO_LIMIT, NO_LIMIT
_PLIES_OF_A_DRAW = 8  # in a line


class Worth(NamedTuple):
    """For the mover."""

    score: float
    plies: int = 0
    """To the end of a win or a loss. If that is `UNTIMED`, the plies until the clock is reset."""
    standing: int = EXACT

    @property
    def rank(self) -> tuple[float, bool, int]:
        """The higher the better. A win of which the distance is known comes first."""
        is_timed, sign = self.standing == EXACT, (self.score > 0) - (self.score < 0)
        return self.score, is_timed == (sign >= 0), -sign * self.plies


class PerfectPlay:
    """From one position on."""

    def __init__(self, prober: Prober, board: Board) -> None:
        self._prober, self._board = prober, board
        # Perfect play goes only to earlier steps, so the positions along it add nothing to these.
        self._risks = [self._least_of(would_draw(board, with_itself=x)) for x in (False, True)]

    def _least_of(self, boards: list[Board]) -> tuple[int, int]:
        prober = self._prober
        found = [(prober.step, prober.run) for board in boards if prober.is_decided(board)]
        return min((x for x, _ in found), default=NO_LIMIT), min((x for _, x in found), default=NO_LIMIT)

    def worth(self) -> Worth | None:
        """None if the tablebase does not have the position."""
        return self._worth_of(self._board, self._risks[0]) if self._prober.find(self._board) else None

    def worths_of(self, moves: Sequence[Any]) -> list[Worth | None]:
        return [self._after(self._board, move, self._risks[1])[1] for move in moves]

    def best(self, worths: Sequence[Worth | None], count: int) -> list[tuple[int, Worth]] | None:
        """The places of so many moves, best first. None if any other might be better, or these worse."""
        known = [(place, worth) for place, worth in enumerate(worths) if worth is not None]
        own = self.worth()
        if own is None or len(known) < len(worths):
            return None
        if own.standing == UNTIMED and count == 1:  # then no move at risk can be known to be quicker
            known = [(place, x) for place, x in known if x.standing != AT_RISK and x.score == own.score]
        known.sort(key=lambda pair: (_at_best(pair[1]).rank, pair[1].standing != AT_RISK), reverse=True)
        if not known or any(worth.standing == AT_RISK for _, worth in known[:count]):
            return None
        if own.standing == UNTIMED:
            known[0] = known[0][0], known[0][1]._replace(standing=UNTIMED)
        return known[:count]

    def line(self, move: Any, most_plies: int) -> Iterator[Any]:
        """From `move` on, for as long as perfect moves are known and no dice are rolled."""
        board, worth = self._after(self._board, move, self._risks[1])
        risks = self._risks[1]
        for _ in range(most_plies if worth and worth.plies else min(most_plies, _PLIES_OF_A_DRAW)):
            yield move
            risks = _risks_in(board, risks)
            if (
                board.outcome() is not None
                or is_chance_next(board)
                or not (worth := self._worth_of(board, risks))
            ):
                return
            if worth.plies and risks == _NO_RISK:  # nothing can come back, and a history is slow
                board = without_history(board)
            for move in options_of(board):
                child, reached = self._after(board, move, risks)
                if reached is not None and _keeps(reached, worth):
                    board = child
                    break
            else:
                return

    def _after(self, board: Board, move: Any, risks: tuple[int, int]) -> tuple[Board, Worth | None]:
        child = with_history(board)
        child.play(move)
        if (worth := self._worth_of(child, _risks_in(child, risks))) is None:
            return child, None
        resets = worth.standing == UNTIMED and child.reversible_plies() == 0
        plies = 0 if worth.score == 0 or has_chance(type(board)) else 1 + (0 if resets else worth.plies)
        return child, Worth(
            worth.score if child.turn == board.turn else 0 - worth.score, plies, worth.standing
        )

    def _worth_of(self, board: Board, risks: tuple[int, int]) -> Worth | None:
        game, prober = type(board), self._prober
        if (outcome := board.outcome()) is not None:
            result = checked_score(game, "outcome", outcome)
            return Worth(result if counts_margins(game) else (result > 0) - (result < 0))
        if not prober.find(board):
            return None
        standing = prober.standing(board.reversible_plies(), *risks) if game.repetition else EXACT
        score = int(prober.score) if prober.score.is_integer() else prober.score
        return Worth(score, prober.run if standing == UNTIMED else prober.plies, standing)


def _risks_in(board: Board, risks: tuple[int, int]) -> tuple[int, int]:
    return risks if board.repetition and board.reversible_plies() > 0 else _NO_RISK


def _keeps(reached: Worth, wanted: Worth) -> bool:
    if reached.standing == AT_RISK or wanted.standing != EXACT:
        return False
    return reached == wanted if wanted.plies else reached.score >= wanted.score


def _at_best(worth: Worth) -> Worth:
    if worth.standing != AT_RISK:
        return worth
    return Worth(worth.score, worth.plies) if worth.score > 0 else Worth(0, standing=AT_RISK)


def would_draw(board: Board, *, with_itself: bool) -> list[Board]:
    """The positions of the game so far that would end it if they came once more."""
    if board.repetition is None:
        return []
    boards = [*repeatable_history(board), *[without_history(board)] * with_itself]
    counts: dict[Board, int] = {}
    for each in boards:
        counts[each] = counts.get(each, 0) + 1
    return [each for each, count in counts.items() if count >= board.repetition.draw_at - 1]
