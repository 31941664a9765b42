"""`parsearch match`."""

from __future__ import annotations

import json
import math
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from parsearch.cli import options
from parsearch.engine.request import check_count

if TYPE_CHECKING:
    from parsearch.match.runner import Played

_SIDE_HELP = (
    "Side A: depth, time, nodes, clock, increment, ponder, workers, table_mb, table_plies, compile, "
    "player=random, game=GAME for another class with the same rules, or an option of the game."
    " May be repeated."
)


def command(
    game: options.Game,
    position: options.Position = None,
    a: Annotated[list[str] | None, Option("-a", "--a", metavar="KEY=VALUE", help=_SIDE_HELP)] = None,
    b: Annotated[list[str] | None, Option("-b", "--b", metavar="KEY=VALUE", help="Side B, likewise.")] = None,
    pairs: Annotated[int, Option(metavar="N", help="Openings; each is played from both seats.")] = 20,
    opening_plies: Annotated[int, Option(metavar="N", help="Random moves that start a game.")] = 4,
    max_plies: Annotated[int, Option(metavar="N", help="Call a game that gets this long a draw.")] = 400,
    seed: Annotated[int, Option(metavar="N", help="Fixes the openings and the choice of equal moves.")] = 0,
    depth: options.Depth = None,
    time: options.Time = None,
    nodes: options.Nodes = None,
    workers: options.Workers = None,
    table_mb: options.TableMb = None,
    plain: options.Plain = False,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Play two settings or two evaluations against each other, and estimate the Elo difference.

    A side with no limit of its own takes --depth, --time and --nodes, or else 0.05 seconds a move.
    """
    from parsearch.match.runner import play_pairs
    from parsearch.match.sides import side_from

    check_count("--pairs", pairs)
    check_count("--opening-plies", opening_plies, least=0)
    check_count("--max-plies", max_plies, least=opening_plies + 1)
    shared: dict[str, Any] = {"depth": depth, "time": time, "nodes": nodes}
    shared |= {"workers": workers, "table_mb": table_mb, "compile": not plain}
    start, names = options.position_text(position), [",".join(texts or ()) or "default" for texts in (a, b)]
    sides = [
        side_from(texts or (), game, settings or (), start, shared, 2 * seed + index)
        for index, texts in enumerate((a, b))
    ]
    played: list[tuple[Played, Played]] = []
    try:
        with sides[0].player, sides[1].player:
            for pair in play_pairs(
                sides, pairs=pairs, opening_plies=opening_plies, max_plies=max_plies, seed=seed
            ):
                played.append(pair)
                _show_progress(f"pair {len(played)} of {pairs}: {_tally(_summary(played))}")
    finally:  # an interrupted match still has a result
        _show_progress("")
        if played:
            summary = {"a": names[0], "b": names[1], **_summary(played)}
            games = [each._asdict() for pair in played for each in pair]
            print(json.dumps({**summary, "played": games}) if as_json else _as_text(summary))


def _summary(played: list[tuple[Played, Played]]) -> dict[str, Any]:
    from parsearch.match.elo import estimate

    games = [game for pair in played for game in pair]
    points, ends = [game.points for game in games], [game.end for game in games]
    elo = estimate([(first.points + second.points) / 2 for first, second in played])
    difference, low, high = (round(value, 1) if math.isfinite(value) else None for value in elo)
    return {
        "pairs": len(played),
        "games": len(games),
        "wins": points.count(1),
        "draws": points.count(0.5),
        "losses": points.count(0),
        "score": sum(points) / len(games),
        "elo": difference,
        "elo_low": low,
        "elo_high": high,
        "capped": ends.count("ply cap"),
        "forfeits": ends.count("clock"),
    }


def _tally(summary: dict[str, Any]) -> str:
    return f"A won {summary['wins']}, drew {summary['draws']}, lost {summary['losses']}"


def _as_text(summary: dict[str, Any]) -> str:
    elo, low, high = summary["elo"], summary["elo_low"], summary["elo_high"]
    if low is None and high is None:
        interval = "unbounded"
    elif low is None or high is None:
        interval = f"{high:+.0f} or less" if low is None else f"{low:+.0f} or more"
    else:
        interval = f"{low:+.0f} to {high:+.0f}"
    difference = "off the scale" if elo is None else f"{elo:+.0f}"
    if low is not None and low > 0:
        verdict = "A is stronger."
    elif high is not None and high < 0:
        verdict = "B is stronger."
    else:
        verdict = "These games do not tell the sides apart; more --pairs may."
    lines = [
        f"A: {summary['a']}",
        f"B: {summary['b']}",
        f"{summary['games']} games: {_tally(summary)} ({summary['score']:.1%})",
        f"{summary['capped']} reached --max-plies and count as draws" * bool(summary["capped"]),
        f"{summary['forfeits']} ended on the clock" * bool(summary["forfeits"]),
        f"Elo of A over B: {difference} (95% interval: {interval})",
        verdict,
    ]
    return "\n".join(filter(None, lines))


def _show_progress(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{line:<70}\r", end="", file=sys.stderr, flush=True)
