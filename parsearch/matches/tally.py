"""What a match has shown."""

from __future__ import annotations

import statistics
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from parsearch.matches.elo import estimate, interval
from parsearch.matches.playing import Pair, Played


@dataclass(frozen=True, kw_only=True)
class MatchResult:
    """For side A. A game that was repeated move for move says nothing new, so it counts once where noted."""

    pairs: int
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    """A's share of the points, from 0 to 1."""
    elo: float
    elo_low: float
    """With `elo_high`, the 95% interval, from the distinct pairs. Infinite where the games set no limit."""
    elo_high: float
    capped: int
    forfeits: int
    distinct_games: int
    first_player_score: float
    """The share of whoever moves first on the board given. This and all below are of distinct games."""
    first_player_low: float
    """With `first_player_high`, the 95% interval."""
    first_player_high: float
    draw_share: float
    branching: float
    """The mean number of legal moves where a player moved."""
    mean_plies: float
    min_plies: int
    max_plies: int
    played: tuple[Played, ...] = field(repr=False)

    @classmethod
    def of(cls, by_number: Mapping[int, Pair]) -> Self:
        pairs = [by_number[number] for number in sorted(by_number)]
        games = [game for pair in pairs for game in pair.games]
        points, ends = [game.points for game in games], [game.end for game in games]
        elo = estimate([pair.share for pair in dict.fromkeys(pairs)], statistics.fmean(points))
        distinct = {
            _for_first_player(game, pair): choices
            for pair in pairs
            for game, choices in zip(pair.games, pair.choices, strict=True)
        }
        distinct_pairs = {frozenset(_for_first_player(game, pair) for game in pair.games) for pair in pairs}
        first_score = statistics.fmean(share for _, share in distinct)
        first_low, first_high = interval(
            [statistics.fmean(share for _, share in pair) for pair in distinct_pairs], first_score
        )
        choices = [count for counts in distinct.values() for count in counts]
        lengths = [len(moves) for moves, _ in distinct]
        return cls(
            pairs=len(pairs),
            games=len(games),
            wins=points.count(1),
            draws=points.count(0.5),
            losses=points.count(0),
            score=statistics.fmean(points),
            elo=elo.difference,
            elo_low=elo.low,
            elo_high=elo.high,
            capped=ends.count("ply cap"),
            forfeits=ends.count("clock"),
            distinct_games=len(distinct),
            first_player_score=first_score,
            first_player_low=first_low,
            first_player_high=first_high,
            draw_share=statistics.fmean(share == 0.5 for _, share in distinct),
            branching=statistics.fmean(choices or [0]),
            mean_plies=statistics.fmean(lengths),
            min_plies=min(lengths),
            max_plies=max(lengths),
            played=tuple(games),
        )

    def __str__(self) -> str:
        if self.elo_low > 0:
            verdict = "A is stronger."
        elif self.elo_high < 0:
            verdict = "B is stronger."
        else:
            verdict = "These games do not tell the sides apart; more pairs may."
        distinct = f" of {self.distinct_games} distinct games" * (self.distinct_games < self.games)
        lines = [
            f"{self.games} games: {standing(self)} ({self.score:.1%})",
            f"{self.capped} reached the limit of plies and count as draws" * bool(self.capped),
            f"{self.forfeits} ended on the clock" * bool(self.forfeits),
            f"The first player took {self.first_player_score:.1%}{distinct} "
            f"(95% interval: {self.first_player_low:.1%} to {self.first_player_high:.1%})",
            f"{self.draw_share:.1%} were drawn, and a player had {self.branching:.1f} moves on average",
            f"Games took {self.mean_plies:.1f} plies on average, from {self.min_plies} to {self.max_plies}",
            f"Elo of A over B: {elo_in_words(self)}",
            verdict,
        ]
        return "\n".join(filter(None, lines))


def _for_first_player(game: Played, pair: Pair) -> tuple[tuple[str, ...], float]:
    return game.moves, game.points if game.seat == pair.first_turn else 1 - game.points


def standing(result: MatchResult) -> str:
    return f"A won {result.wins}, drew {result.draws}, lost {result.losses}"


def elo_in_words(result: MatchResult) -> str:
    elo, low, high = (f"{each:+.0f}" for each in (result.elo, result.elo_low, result.elo_high))
    if "inf" in low:
        interval = "unbounded" if "inf" in high else f"{high} or less"
    else:
        interval = f"{low} or more" if "inf" in high else f"{low} to {high}"
    return f"{'off the scale' if 'inf' in elo else elo} (95% interval: {interval})"
