"""`parsearch uci`."""

import io
import sys
from typing import Annotated

from typer import Option

from parsearch.cli import options
from parsearch.positions.loading import find_class
from parsearch.positions.text_lines import standard_input
from parsearch.uci.session import Session


def command(
    workers: Annotated[int, Option("--workers", metavar="N", help="The Threads option's first value.")] = 1,
    table_mb: Annotated[int, Option("--table-mb", metavar="MB", help="The Hash option's first value.")] = 64,
    skill: Annotated[int, Option("--skill", metavar="N", help="The Skill Level option's first value.")] = 10,
    evaluation: options.EvaluationFile = None,
    book: options.BookFile = None,
    tablebase: options.TablebaseFile = None,
) -> None:
    """Play chess in a GUI, by the Universal Chess Interface."""
    Session(
        find_class("chess"),
        io.BufferedReader(standard_input()),
        sys.stdout.buffer,
        threads=workers,
        hash_mb=table_mb,
        skill=skill,
        evaluation=str(evaluation or ""),
        book=str(book or ""),
        tablebase=str(tablebase or ""),
    ).run()
