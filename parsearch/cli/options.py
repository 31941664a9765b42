"""Arguments and options that several commands take. Use as `workers: options.Workers = None`."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from parsearch.errors import InputError

_ARGUMENT_NAMES = re.compile(
    r"^(depth|time|nodes|multipv|workers|skill)\b|\b(table_mb|table_plies|memory_mb)\b"
)

Game = Annotated[
    str,
    Argument(
        metavar="GAME",
        help="A name from `parsearch games`, my_game.py:MyGame, package.module:MyGame, "
        "easyai:NAME or openspiel:NAME.",
    ),
]
Position = Annotated[
    list[str] | None,
    Argument(
        metavar="POSITION",
        show_default=False,
        help="Moves from the start, or the game's own notation. By default, the start.",
    ),
]
"""Words, so that quotes are optional: join them with `position_text`."""
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="One of the game's options; may be repeated.")
]

Depth = Annotated[int | None, Option("--depth", metavar="N", help="Search this many plies.")]
Time = Annotated[float | None, Option("--time", metavar="SECONDS", help="Stop after this long.")]
Nodes = Annotated[int | None, Option("--nodes", metavar="N", help="Stop after this many nodes.")]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="Fix the choice between equal moves.")]

Workers = Annotated[
    int | None, Option("--workers", metavar="N", help="Worker processes. By default, one for each core.")
]
TableMb = Annotated[
    float | None,
    Option("--table-mb", metavar="MB", help="All workers' tables together; by default 256 each, 0 for none."),
]
TablePlies = Annotated[
    int | None, Option("--table-plies", metavar="N", help="Keep the table to this many plies from the root.")
]
Plain = Annotated[bool, Option("--plain", help="Run a compiled game as plain Python.")]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="Search on the workers of this Dask scheduler.")
]

EvaluationFile = Annotated[
    Path | None, Option("--evaluation", metavar="FILE", help="Use the evaluation that `train` wrote there.")
]

BookFile = Annotated[
    Path | None, Option("--book", metavar="FILE", help="Use the proofs in this file. A solve adds its own.")
]
TablebaseFile = Annotated[
    Path | None, Option("--tablebase", metavar="FILE", help="Read the values that `tablebase` wrote there.")
]

Json = Annotated[bool, Option("--json", help="Print JSON, one line for each result.")]
File = Annotated[
    str | None, Option("--file", metavar="PATH", help="Answer each line or game in it; - for standard input.")
]
Output = Annotated[
    Path | None,
    Option("--output", metavar="PATH", help="With --file: also write each answer here, as JSON Lines."),
]
EveryMove = Annotated[
    bool, Option("--every-move", help="With --file: answer each position of each game, and judge its move.")
]
Save = Annotated[Path | None, Option("--save", metavar="FILE", help="Add the games to this file, as PGN.")]
Resume = Annotated[bool, Option("--resume", help="Skip the positions that --output already holds.")]


def position_text(words: list[str] | None) -> str:
    return " ".join(words or ()).strip()


@contextlib.contextmanager
def named_as_options() -> Iterator[None]:
    """The engine's refusals name Python's arguments."""
    try:
        yield
    except InputError as error:
        message = _ARGUMENT_NAMES.sub(lambda name: "--" + name[0].replace("_", "-"), str(error))
        raise InputError(message) from None
