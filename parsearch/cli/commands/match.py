"""`parsearch match`."""

from __future__ import annotations

import contextlib
import json
import math
from typing import Annotated, Any

from typer import Option

from parsearch.cli import options
from parsearch.cli.display import shows_progress, status_line
from parsearch.engine.request import check_count
from parsearch.matches.playing import Pair
from parsearch.matches.runner import play_pairs
from parsearch.matches.sides import side_from
from parsearch.matches.tally import MatchResult, standing
from parsearch.parallel.sizing import MAX_WORKERS
from parsearch.positions.loading import load_game
from parsearch.positions.saving import SavedGames

_ENDS = {"rules": "normal", "ply cap": "adjudication", "clock": "time forfeit"}  # in PGN's words
_SIDE_HELP = (
    "Side A: depth, time, nodes, clock, increment, ponder, selective, skill, evaluation, book, "
    "tablebase, workers, "
    "table_mb, table_plies, compile, player=random, game=GAME for another class with the same rules, or an "
    "option of the game. May be repeated."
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
    jobs: Annotated[
        int | None, Option(metavar="N", help="Games at once. By default, as many as the cores can take.")
    ] = None,
    depth: options.Depth = None,
    time: options.Time = None,
    nodes: options.Nodes = None,
    workers: Annotated[
        int | None,
        Option(metavar="N", help="Each side's workers; 1 by default, or every core with --jobs 1."),
    ] = None,
    table_mb: options.TableMb = None,
    plain: options.Plain = False,
    settings: options.Settings = None,
    save: options.Save = None,
    as_json: options.Json = False,
) -> None:
    """Play two settings or two evaluations against each other, and estimate the Elo difference.

    A side with no limit of its own takes --depth, --time and --nodes, or else 0.05 seconds a move.
    """
    check_count("--pairs", pairs)
    check_count("--opening-plies", opening_plies, least=0)
    check_count("--max-plies", max_plies, least=opening_plies + 1)
    check_count("--jobs", jobs, most=MAX_WORKERS)
    shared: dict[str, Any] = {"depth": depth, "time": time, "nodes": nodes}
    shared |= {"workers": workers, "table_mb": table_mb, "compile": not plain}
    start, names = options.position_text(position), [",".join(texts or ()) or "default" for texts in (a, b)]
    sides = [side_from(texts or (), game, settings or (), start, shared) for texts in (a, b)]
    saved = None if save is None else SavedGames(save, load_game(game, settings), settings or (), start)
    playing = play_pairs(
        sides, pairs=pairs, seed=seed, opening_plies=opening_plies, max_plies=max_plies, jobs=jobs
    )
    played: dict[int, Pair] = {}
    is_watched = shows_progress()
    try:
        with sides[0].player, sides[1].player, contextlib.closing(playing), status_line() as show:
            for number, pair in playing:
                played[number] = pair
                if saved:
                    _save(saved, number, pair, f"A: {names[0]}", f"B: {names[1]}")
                if is_watched:
                    show(f"pair {len(played)} of {pairs}: {standing(MatchResult.of(played))}")
    finally:  # an interrupted match still has a result
        if played:
            result = MatchResult.of(played)
            print(_as_json(result, *names) if as_json else f"A: {names[0]}\nB: {names[1]}\n{result}")


def _save(saved: SavedGames, number: int, pair: Pair, a: str, b: str) -> None:
    for seat, points, end, moves in pair.games:
        tags = {"Event": "parsearch match", "Round": f"{number + 1}.{seat + 1}", "Termination": _ENDS[end]}
        saved.add(moves, (b, a) if seat else (a, b), 1 - points if seat else points, tags)


def _as_json(result: MatchResult, a: str, b: str) -> str:
    record = {"a": a, "b": b, **vars(result), "played": [game._asdict() for game in result.played]}
    for name in ("elo", "elo_low", "elo_high"):
        record[name] = round(record[name], 1) if math.isfinite(record[name]) else None
    return json.dumps(record)
