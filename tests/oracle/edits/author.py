"""Edits a case's game as its author would, and builds its boards."""

import contextlib
import importlib
import os
import sys
import tempfile
import types
from pathlib import Path
from unittest import mock

from tests.oracle.edits.holders import HOLDERS
from tests.oracle.edits.source import HEURISTIC, files_of, filled


@contextlib.contextmanager
def author_of(case):
    # Python's own cache of bytecode misses an edit of equal size within one second.
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        mock.patch.object(sys, "path", [folder, *sys.path]),
        mock.patch.object(sys, "dont_write_bytecode", True),
        mock.patch.dict(os.environ, PYTHONDONTWRITEBYTECODE="1"),
        contextlib.closing(Author(case, Path(folder))) as author,
    ):
        yield author


class Author:
    def __init__(self, case, folder):
        self.case, self.folder, self.holder = case, folder, HOLDERS[case.holder]
        self.edition, self._module, self._boards = None, None, {}

    def change_to(self, edition):
        """Also if nothing changes, the game is loaded again where that is this author's way."""
        if self.edition is not None and self.case.way in ("in_place", "argument"):
            self._edit_in_place(edition)
        else:
            for name, text in files_of(self.case, edition, self.folder).items():
                (self.folder / name).write_text(text)
            self._load()
        self.edition = edition

    def board(self, moves):
        """One who edits in place goes on with the very boards that were searched before."""
        if self.case.way != "in_place" or moves not in self._boards:
            self._boards[moves] = self.new_board(moves)
        return self._boards[moves]

    def new_board(self, moves):
        board = self._module.Race(*[self.edition.value] * (self.case.way == "argument"))
        if self.case.way == "in_place" and "board" in self.holder.in_place:
            self._run(self.holder.in_place, self.edition, board=board)
        for move in moves:
            board.play(move)
        return board

    def close(self):
        """Forgets the game's modules, under whatever names they were loaded."""
        files = {str(path) for folder in (self.folder, self.folder.resolve()) for path in folder.iterdir()}
        for name, module in list(sys.modules.items()):
            if getattr(module, "__dict__", {}).get("__file__") in files:
                del sys.modules[name]
        sys.modules.pop("notebook", None)

    def _load(self):
        importlib.invalidate_caches()
        if self.case.way in ("restart", "reimport"):
            self.close()
        elif "race_rules" in sys.modules:
            importlib.reload(sys.modules["race_rules"])
        if self.case.way == "cell":
            self._module = sys.modules.setdefault("notebook", types.ModuleType("notebook"))
            exec((self.folder / "race.py").read_text(), vars(self._module))
        elif "race" in sys.modules:
            importlib.reload(self._module)
        else:
            self._module = importlib.import_module("race")

    def _edit_in_place(self, edition):
        if edition.weight != self.edition.weight:
            self._run(
                HEURISTIC.format(weight=edition.weight) + "\nRace.evaluate = evaluate", edition, board=None
            )
        if edition.value == self.edition.value or self.case.way == "argument":
            return
        (self.folder / "rule.txt").write_text(repr(edition.value))
        if "board" in self.holder.in_place:
            for board in self._boards.values():
                self._run(self.holder.in_place, edition, board=board)
        else:
            self._run(self.holder.in_place, edition)

    def _run(self, statement, edition, **local_names):
        exec(filled(statement, edition, self.folder), vars(self._module), local_names or None)
