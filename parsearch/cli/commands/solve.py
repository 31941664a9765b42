"""`parsearch solve`."""

import functools
import warnings
from collections.abc import Callable
from typing import Annotated, Any

import typer

from parsearch.cli import options
from parsearch.cli.answering import answer
from parsearch.cli.display import tell
from parsearch.cli.source import Source
from parsearch.engine.random_warning import RandomGameWarning
from parsearch.engine.request import Request
from parsearch.positions.loading import load_game


def command(
    game: options.Game,
    position: options.Position = None,
    settings: options.Settings = None,
    weak: Annotated[bool, typer.Option("--weak", help="Ask only for win, draw or loss.")] = False,
    all_moves: Annotated[bool, typer.Option("--all", help="Give the value of every move.")] = False,
    time: options.Time = None,
    evaluation: options.EvaluationFile = None,
    book: options.BookFile = None,
    tablebase: options.TablebaseFile = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
    file: options.File = None,
    every_move: options.EveryMove = False,
    output: options.Output = None,
    resume: options.Resume = False,
    workers: options.Workers = None,
    table_mb: options.TableMb = None,
    table_plies: options.TablePlies = None,
    plain: options.Plain = False,
    cluster: options.Cluster = None,
) -> int:
    """Find the exact value under perfect play.

    If --time or Ctrl-C ends it first, the answer is the bounds that were proven by then.
    """
    source = Source(options.position_text(position), file, output, resume, as_json, every_move)
    with options.named_as_options():
        request = Request(solve=True, weak=weak, all_moves=all_moves, time=time, seed=seed)
    machine = {"workers": workers, "table_mb": table_mb, "table_plies": table_plies, "cluster": cluster}
    rules = load_game(game, settings)
    with warnings.catch_warnings():
        warnings.showwarning = functools.partial(_show_warning, warnings.showwarning)
        return answer(
            rules,
            request,
            source,
            evaluation,
            None,
            book=book,
            tablebase=tablebase,
            compile=not plain,
            **machine,
        )


def _show_warning(usual: Callable[..., None], message: Warning | str, *details: Any, **named: Any) -> None:
    if isinstance(message, RandomGameWarning):
        tell(f"warning: {message}")
    else:
        usual(message, *details, **named)
