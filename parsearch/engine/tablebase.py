"""`Tablebase`: the value of every position that can arise from one."""

from __future__ import annotations

import io
import os
import time
from typing import Any, Self, TypeAlias

from parsearch.board.protocol import Board
from parsearch.engine.request import Request
from parsearch.engine.result import Result, drawn_on
from parsearch.engine.root import Root
from parsearch.engine.table_answers import answer_from
from parsearch.errors import InputError
from parsearch.tablebase.scratch_file import ScratchFile
from parsearch.tablebase.stored import StoredTable


class Tablebase:
    """Get one from `build_tablebase` or `load`. Its counts are for the mover, with the finished games."""

    def __init__(self, table: StoredTable) -> None:
        self._table, contents = table, table.contents
        self.wins, self.losses = sum(contents.wins), sum(contents.losses)
        self.draws = contents.positions - self.wins - self.losses
        self.longest = max(0, len(contents.wins) - 1)
        """The plies of the longest win."""
        self.error = contents.error
        """In a game with chance, how far a score may be from the true one."""

    def __len__(self) -> int:
        return self._table.contents.positions

    def probe(self, board: Board) -> Result | None:
        """The value and a perfect move, given the game so far. None if that is not known from here."""
        began, root = time.perf_counter(), Root(board, Request(solve=True, seed=0), may_compile=False)
        self._table.check(root.board)
        if not answer_from(self._table, root, with_plies=True):
            return None
        lines = root.lines(None)
        result = Result(
            **vars(lines[0]),
            depth=len(lines[0].pv),
            nodes=0,
            evaluations=0,
            seconds=time.perf_counter() - began,
            workers=0,
            compiled=False,
            table=True,
            table_missing=(),
            lines=lines if root.moves else (),
            bounds=root.bounds(None),
        )
        return drawn_on(result, root.board)

    def save(self, path: str | os.PathLike[str]) -> None:
        """A file of that name is replaced only once the new one is whole."""
        self._table.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        if not isinstance(path, str | os.PathLike):
            raise InputError(
                f"tablebase must be what build_tablebase() returns, or its file, not {path!r:.60}"
            )
        return cls(StoredTable.load(path))

    def __repr__(self) -> str:
        return f"<Tablebase of {self._table.game.name}: {len(self):,} positions>"

    def __deepcopy__(self, memo: object = None) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self._table.name is not None:
            return Tablebase.load, (self._table.handle.paths[-1],)
        self._table.write_to(data := io.BytesIO())
        return _from_bytes, (data.getvalue(),)


TablebaseOrPath: TypeAlias = Tablebase | str | os.PathLike[str]


def opened(tablebase: TablebaseOrPath | None) -> Tablebase | None:
    return tablebase if tablebase is None or isinstance(tablebase, Tablebase) else Tablebase.load(tablebase)


def checked_tablebase(tablebase: TablebaseOrPath | None, board: Board) -> Tablebase | None:
    """Refuses another game's at once, and not at every line or move."""
    if (base := opened(tablebase)) is not None:
        base._table.check(board)
    return base


def table_of(tablebase: Tablebase) -> StoredTable:
    return tablebase._table


def _from_bytes(data: bytes) -> Tablebase:
    scratch = ScratchFile(len(data))
    scratch.pages[:] = data
    return Tablebase(StoredTable(scratch.file, scratch.path, None))
