"""`parsearch check`."""

from __future__ import annotations

import dataclasses
import functools
import json
from collections.abc import Iterator
from typing import Annotated

import typer

from parsearch.check.checker import Report, check
from parsearch.cli import options
from parsearch.cli.display import say
from parsearch.cli.wording import counted
from parsearch.positions.loading import load_game


def command(
    game: options.Game,
    position: options.Position = None,
    settings: options.Settings = None,
    games: Annotated[int, typer.Option("--games", metavar="N", help="Play at most this many games.")] = 200,
    time: Annotated[float, typer.Option("--time", metavar="SECONDS", help="Play for about this long.")] = 3.0,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="Choose the random games.")] = 0,
    plain: Annotated[bool, typer.Option("--plain", help="Leave out compiling, and its checks.")] = False,
    as_json: options.Json = False,
) -> int:
    """Find the mistakes in a game's class by playing random games."""
    loaded, text = load_game(game, settings), options.position_text(position)
    new_board = functools.partial(loaded.board, text)
    report = check(new_board, games=games, seconds=time, seed=seed, compile=not plain)
    if as_json:
        print(json.dumps({"table": not report.table_missing, **dataclasses.asdict(report)}))
    else:
        cure = getattr(new_board(), "table_cure", None)  # an adapter has its own
        for line in _describe(report, "the position given" if text else "the start", cure):
            say(line)
    return 1 if report.faults else 0


def _describe(report: Report, start: str, table_cure: str | None) -> Iterator[str]:
    for fault in report.faults:
        yield f"FAULT [{fault.kind}] {fault.message}"
        for label, line in zip(("moves", "  and"), fault.lines, strict=False):
            yield f"  {label}: {' '.join(line) or f'none; it shows at {start}'}"
    for note in report.notes:
        yield f"Note: {note}"
    if report.would_compile:
        yield "It would compile: add @parsearch.compiled above the class for a much faster search."
    elif report.obstacles:
        yield "It would not compile with @parsearch.compiled:"
        yield from (f"  {obstacle}" for obstacle in report.obstacles)
    if report.symmetry_line:
        yield "Mirror images played alike. If the rules always treat them so, add this line to the class:"
        yield f"    {report.symmetry_line}"
    if report.table_missing:
        methods = ", ".join(f"{name}()" for name in report.table_missing)
        cure = table_cure or f"add {methods}; or use @compiled, which derives them"
        yield f"The table is off. To turn it on, {cure}."
    else:
        yield "The table is on."
    verdict = counted(len(report.faults), "fault") if report.faults else "No faults"
    how = ", compiled and plain" if report.compiled else ""
    yield f"{verdict} in {counted(report.games, 'game')} and {counted(report.positions, 'position')}{how}."
