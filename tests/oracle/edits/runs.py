"""One run of a user's program: it puts some questions through the public interface."""

import contextlib
import io
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import parsearch
from parsearch.cli.app import run as run_command
from tests.oracle.edits.cases import STORED


class Question(NamedTuple):
    moves: tuple
    depth: int | None
    """None for a solve."""


class Answer(NamedTuple):
    outcome: str | None
    score: int
    plies: int | None
    move: int
    is_recalled: bool
    """It came from a stored file, with no search."""


class Refused(Exception):
    """The stored file was not accepted."""


class Runs(contextlib.ExitStack):
    def __init__(self, author, warm_engine=None):
        super().__init__()
        self._author, self._case, self._warm_engine = author, author.case, warm_engine
        self._workers = 1 if self._case.workers == "one" else 2

    def answers(self, questions):
        if self._case.sharing == "resume" or self._case.way == "restart":
            answers = {}
            for depth in {question.depth for question in questions}:
                answers |= self._ask_command([each for each in questions if each.depth == depth], depth)
            return [answers[question] for question in questions]
        try:
            with self._engine() as engine:
                return [self._ask_engine(engine, question) for question in questions]
        except parsearch.InputError as error:
            if self._case.sharing not in STORED:
                raise
            raise Refused(str(error)) from error

    def _engine(self):
        if self._case.sharing != "engine":
            book = "race.book" if self._case.sharing == "book" else None
            return parsearch.Engine(self._workers, table_mb=2, book=book)
        if self._warm_engine is None:
            self._warm_engine = self.enter_context(parsearch.Engine(self._workers, table_mb=2))
        return contextlib.nullcontext(self._warm_engine)

    def _ask_engine(self, engine, question):
        board = self._author.board(question.moves)
        result = engine.solve(board) if question.depth is None else engine.search(board, depth=question.depth)
        return Answer(result.outcome, result.score, result.plies, result.move, result.nodes == 0)

    def _ask_command(self, questions, depth):
        positions = {" ".join(map(str, question.moves)) or "start": question for question in questions}
        Path("positions.txt").write_text("\n".join(["moves", *positions]))
        game = "race.py:Race" if int(self._case.seed) % 2 else "race:Race"
        words = ["solve", game] if depth is None else ["search", game, "--depth", str(depth)]
        words += ["--file", "positions.txt", "--workers", str(self._workers), "--table-mb", "2", "--json"]
        words += ["--book", "race.book"] * (self._case.sharing == "book")
        words += ["--output", "answers.jsonl", "--resume"] * (self._case.sharing == "resume")
        status, out, err = self._command(words)
        if status == 2 and self._case.sharing in STORED:
            raise Refused(err.strip())
        if status != 0:
            raise RuntimeError(f"exit status {status}: {err.strip()}")
        searched = {record["position"] for record in map(json.loads, out.splitlines()) if record["nodes"]}
        kept = Path("answers.jsonl").read_text() if self._case.sharing == "resume" else out
        return {
            positions[each["position"]]: Answer(
                each["outcome"],
                each["score"],
                each["plies"],
                int(each["move"]),
                each["position"] not in searched,
            )
            for each in map(json.loads, kept.splitlines())
            if each["line"] is not None
        }

    def _command(self, words):
        if self._case.way == "restart":
            done = subprocess.run([sys.executable, "-m", "parsearch", *words], capture_output=True, text=True)
            return done.returncode, done.stdout, done.stderr
        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
        ):
            return run_command(words), out.getvalue(), err.getvalue()
