"""A finished tablebase in this process: its file, and the game that it is for."""

from __future__ import annotations

import hashlib
import json
import math
import os
import weakref
from typing import IO, Any

from parsearch.backends.plain.exact_keys import CONTENT, prober_of
from parsearch.board.protocol import Board
from parsearch.compiler.memory import WORD
from parsearch.errors import InputError
from parsearch.identity.rules import Rules
from parsearch.identity.stored_game import Difference, StoredGame
from parsearch.reflection.form import form_of
from parsearch.search.probing.codec import WORD_BITS
from parsearch.search.probing.keys import MAX_KEY_WORDS
from parsearch.search.probing.prober import Prober
from parsearch.search.probing.records import SHARDS, directory_start, words_for
from parsearch.search.probing.table_file import FORMAT, HEAD, MAGIC, TAIL, Contents, MappedTable, TableHandle
from parsearch.search.score import Scale
from parsearch.storage import writing_whole
from parsearch.tablebase.scratch_file import shared_path

_DIGEST_BYTES = 32
_MOST_STEPS = 1 << 27


class StoredTable:
    def __init__(self, file: IO[bytes], path: str, name: str | None) -> None:
        """It takes the file over. Only one that the user has stored has a `name`, and a digest that holds."""
        weakref.finalize(self, file.close)
        self.name, self.mapped = name, MappedTable(file.fileno())
        self.handle = TableHandle((shared_path(file, path), path), self.mapped.digest)
        self.contents = self.mapped.contents()
        self.game = StoredGame.from_json(self.contents.game)
        self._idle_probers: dict[Rules, list[Prober]] = {}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> StoredTable:
        name = os.fspath(path)
        try:
            file = open(name, "rb")  # noqa: SIM115
            head = file.read(HEAD.size)
        except OSError as error:
            raise InputError(
                f"cannot read the tablebase {name!r}: {error.strerror}; check the path"
            ) from None
        try:
            if not head.startswith(MAGIC):
                raise InputError(f"{name!r} is not a tablebase; name a file that `parsearch tablebase` wrote")
            return cls._checked(file, name, head)
        except BaseException:
            file.close()
            raise

    @classmethod
    def _checked(cls, file: IO[bytes], name: str, head: bytes) -> StoredTable:
        try:
            if (number := HEAD.unpack(head)[1]) <= FORMAT:
                table = cls(file, os.path.abspath(name), name)
                if table._digest() == table.mapped.digest and _is_sound(table.contents, table.mapped.records):
                    return table
        except Exception:  # of whatever is wrong with it
            number = FORMAT
        if number > FORMAT:
            raise InputError(
                f"the tablebase {name!r} has format {number}, and this release reads only up to format "
                f"{FORMAT}; upgrade parsearch"
            )
        raise InputError(f"the tablebase {name!r} is damaged; get a whole copy, or build it again")

    def _digest(self) -> bytes:
        return hashlib.sha256(self.mapped.memory[:-_DIGEST_BYTES]).digest()

    def write_to(self, file: IO[bytes]) -> None:
        file.write(self.mapped.memory[:-_DIGEST_BYTES])
        file.write(self._digest())

    def save(self, path: str | os.PathLike[str]) -> None:
        try:
            with writing_whole(path) as file:
                self.write_to(file)
        except OSError as error:
            raise InputError(
                f"cannot write {os.fspath(path)!r}: {error.strerror}; name another file"
            ) from None

    def misfit(self, board: Board) -> str | None:
        """Why it is not for this game, if so."""
        game = type(board).__name__
        if (difference := self.game.difference(board) or self._other_attribute(board)) is None:
            return None
        assert self.game.rules is not None
        return {
            "game": f"is for {self.game.name}, not {game}; name another file",
            "code": f"was made when {game} had other code for its rules, or other data; build it again, or "
            "if every position still has the same attributes and value, put this in the class: "
            f'rules_id = "{self.game.rules.source}"',
            "options": f"was made with other options: {difference.detail}; use the same, or build another",
            "behaviour": f"was made when {game} had other moves or results; build it again",
        }[difference.kind]

    def _other_attribute(self, board: Board) -> Difference | None:
        """One that the rules read, where the tablebase's boards had none, or left it to their class."""
        rules, contents = Rules.of(board), self.contents
        known = {"turn", *contents.fields, *contents.clock, *self.game.options, *rules.ignored}
        for name in () if CONTENT in known else sorted(rules.state(board).keys() - known):
            if not hasattr(type(board), name) or form_of(getattr(type(board), name)) != form_of(
                getattr(board, name)
            ):
                return Difference("options", f"{name} is set on this board, and was not there")
        return None

    def check(self, board: Board) -> None:
        if reason := self.misfit(board):
            raise InputError(" ".join(["the tablebase", *[repr(self.name)] * bool(self.name), reason]))

    def take_prober(self, board: Board) -> Prober:
        """For one thread, until it gives it back."""
        try:
            return self._idle_probers[Rules.of(board)].pop()
        except (KeyError, IndexError):
            return prober_of(self.mapped.records, self.contents, board, Scale(scored=False))

    def give_back(self, board: Board, prober: Prober) -> None:
        self._idle_probers = {Rules.of(board): [prober]}


def ending_of(contents: Contents) -> bytes:
    """What follows the records. Until the file is saved, random bytes stand for its digest."""
    text = json.dumps(contents._asdict()).encode()
    return text + TAIL.pack(len(text), os.urandom(_DIGEST_BYTES))


def _is_sound(contents: Contents, records: memoryview) -> bool:
    """Compiled code trusts it with its memory."""
    import numpy as np

    widths, buckets = contents.widths, 1 << min(contents.bucket_bits, 32)
    numbers: list[Any] = [*widths, *contents.wins, *contents.losses, contents.positions, contents.bucket_bits]
    numbers += [number for row in contents.symbols for number in row] + [x for _, x in contents.margins]
    if not all(type(number) is int and 0 <= number < 1 << 63 for number in numbers):
        return False
    words, end = np.frombuffer(records, "<i8"), directory_start(SHARDS, contents.bucket_bits)
    directories = np.frombuffer(records, "<u4")[2 * SHARDS : end].reshape(SHARDS, buckets + 2)[:, :-1]
    return (
        2 < len(widths) <= MAX_KEY_WORDS + 2
        and max(widths) <= WORD_BITS
        and all(len(row) == 4 and row[0] > 0 and row[2] < len(widths) - 2 for row in contents.symbols)
        and sum(count for _, count in contents.margins) < min(_MOST_STEPS, 2 * contents.positions + 2)
        and all(type(size) is float and 0 < size < math.inf for size, _ in contents.margins)
        and all(type(text) is str for text in (*contents.fields, *contents.clock, *contents.longest_line))
        and all(
            (row[:-1] <= row[1:]).all()
            and 0 <= start <= len(records) // WORD - words_for(int(row[-1]), widths)
            for start, row in zip(words[:SHARDS].tolist(), directories, strict=True)
        )
    )
