"""One tablebase, from its root to its file."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from parsearch.backends.plain.exact_keys import CONTENT, PlainKeys, prober_of
from parsearch.board.chance import options_of
from parsearch.board.compiled import final_fields
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked, without_history
from parsearch.compiler.memory import WORD
from parsearch.identity.rules import Rules
from parsearch.identity.stored_game import StoredGame
from parsearch.search.constants import MAX_PLY
from parsearch.search.probing.codec import WORD_BITS
from parsearch.search.probing.prober import value_for
from parsearch.search.probing.records import SHARDS, directory_start, words_for
from parsearch.search.probing.table_file import FORMAT, HEAD, MAGIC, Contents
from parsearch.search.probing.tokens import Spelling
from parsearch.search.score import Scale
from parsearch.search.traits import Traits
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.choice_of_keys import Unsuited, attributes_read, changing_options
from parsearch.tablebase.finder import Finder
from parsearch.tablebase.perfect_play import PerfectPlay
from parsearch.tablebase.rounds import Rounds
from parsearch.tablebase.scratch_file import ScratchFile
from parsearch.tablebase.steps import Steps
from parsearch.tablebase.stored import StoredTable, ending_of
from parsearch.tablebase.sweeps import Sweeps
from parsearch.tablebase.worker import Output
from parsearch.tablebase.workspace import Workspace, shares

_BUCKET = 8  # records, at most on average
_SMALL = 5000  # rows, which are not worth sharing


class Build:
    def __init__(
        self,
        space: Workspace,
        root: Board,
        spelling: Spelling,
        marked: Collection[str] | None,
        samples: Sequence[Board],
        *,
        skips_endings: bool,
    ) -> None:
        """`spelling` and `marked` are as the workers apply them."""
        self.space, self._root, self._spelling, self._marked = space, root, spelling, marked
        self._traits, self._samples = Traits.of(type(root)), samples
        keys = PlainKeys(root, spelling, marked)
        self.rounds = Rounds(space, root, keys, samples, skips_endings=skips_endings)
        self.finder = Finder(space, self.rounds, root, keys)

    def finish(self, drawn: Sequence[Board] = ()) -> StoredTable:
        """Once all is listed. The positions in `drawn` count as finished games."""
        space, contents = self.space, self._blank_contents()
        for name in ("saved", "children", "boxes", "found", "new_ids", "first_parents"):
            space.free(name)
        if self._traits.has_chance:
            space.free("index")
            sweeps = Sweeps(space, self.rounds)
            error, (above, below) = sweeps.converge(), sweeps.count_signs()
            for name in ("log", "weights", "results"):
                space.free(name)
            return self._pack(
                contents._replace(error=error, wins=[above], losses=[below]), [WORD_BITS, 0], None
            )
        steps = Steps(space, self.rounds, scored=self._traits.scored, ply_limit=self._traits.ply_limit)
        if drawn and self.finder.row_of(self._root) is None:
            raise Unsuited("the positions of the game so far cannot be told in compiled code")
        steps.settle([row for row in map(self.finder.row_of, drawn) if row is not None])
        wins, losses, longest = _count(steps)
        calls = [("sort_values", *part) for part in shares(self.rounds.rows, space.tasks)]
        space.run(calls, is_small=self.rounds.rows < _SMALL, has_runs=steps.has_runs)
        contents = contents._replace(
            margins=steps.margins, has_late_endings=steps.has_late_endings, wins=wins, losses=losses
        )
        largest = value_for(sum(count for _, count in steps.margins), 1)
        widths = [largest.bit_length(), (self._traits.ply_limit * steps.has_runs).bit_length()]
        return self._pack(contents, widths, None if longest is None else self.finder.way_to(longest))

    def _blank_contents(self) -> Contents:
        root, spelling, rules = self._root, self._spelling, Rules.of(self._root)
        game = StoredGame.for_proofs(root)
        changing = changing_options(root, self._samples)
        options = {name: text for name, text in game.options.items() if name not in changing}
        others = attributes_read(root) - {*spelling.fields, *spelling.clock, *game.options}
        settings = rules.option_texts(root, () if CONTENT in spelling.fields else sorted(others))
        return Contents(
            game=dataclasses.replace(game, options=options | settings).as_json(),
            fields=list(spelling.fields),
            settings={name: text for name, text in settings.items() if name not in final_fields(type(root))},
            marked=None if self._marked is None else sorted(self._marked),
            clock=list(spelling.clock),
            uses_images=spelling.uses_images,
            needs_copy=spelling.needs_copy,
            symbols=self.space.codec.rows(),
            widths=self.space.codec.widths,
            bucket_bits=(self.rounds.rows // (SHARDS * _BUCKET)).bit_length(),
            positions=self.rounds.rows,
        )

    def _pack(
        self, contents: Contents, value_widths: list[int], way_to_longest: list[Any] | None
    ) -> StoredTable:
        space, contents = self.space, contents._replace(widths=[*contents.widths, *value_widths])
        space.activity = f"packing {contents.positions:,} positions"
        for name in ("cells", "values", "ids"):
            space.free(name)
        sizes = [words_for(int(count), contents.widths) for count in self.rounds.shards(layout.POSITIONS)]
        *starts, words = itertools.accumulate(
            sizes, initial=directory_start(SHARDS, contents.bucket_bits) // 2
        )
        end = HEAD.size + words * WORD
        scratch = ScratchFile(end)
        try:
            scratch.pages[: HEAD.size + SHARDS * WORD] = (
                HEAD.pack(MAGIC, FORMAT) + np.array(starts, "<i8").tobytes()
            )
            space.run(
                [("pack", task, *part) for task, part in enumerate(shares(SHARDS, space.tasks))],
                is_small=contents.positions < _SMALL,
                output=Output(scratch.path, HEAD.size, end, contents.widths, contents.bucket_bits),
                old_state=self.rounds.state,
            )
            if way_to_longest is not None:
                contents = self._with_longest(
                    contents, memoryview(scratch.pages)[HEAD.size :], way_to_longest
                )
            scratch.file.seek(end)
            scratch.file.write(ending_of(contents))
            scratch.file.flush()
            return StoredTable(scratch.file, scratch.path, None)
        except BaseException:
            scratch.file.close()
            raise

    def _with_longest(self, contents: Contents, records: memoryview, way: list[Any]) -> Contents:
        board, texts, line = without_history(self._root), [], []
        for move in way:
            texts.append(board.format_move(move))
            untracked(type(board), "play")(board, move)
        if self.rounds.has_limit and board.reversible_plies() + len(contents.wins) > self._traits.ply_limit:
            setattr(board, contents.clock[0], getattr(board, contents.clock[0]) - board.reversible_plies())
        play = PerfectPlay(prober_of(records, contents, board, Scale(scored=False)), board)
        moves = options_of(board) if board.outcome() is None else []
        for place, _ in play.best(play.worths_of(moves), 1) or ():
            for move in list(play.line(moves[place], MAX_PLY)):
                line.append(board.format_move(move))
                board.play(move)
        return contents._replace(way_to_longest=texts, longest_line=line)


def _count(steps: Steps) -> tuple[list[int], list[int], int | None]:
    """The wins and the losses by their plies, and the first row with the longest win."""
    plies = np.array([ply for _, count in steps.margins for ply in range(count)], np.int64)
    totals, most, longest = np.zeros(2 * len(plies) + 2, np.int64), -1, None
    for first, values in steps.values():
        counts = np.bincount(values, minlength=len(totals))
        totals += counts
        won = counts[3::2].nonzero()[0]
        if len(won) and plies[step := int(won[plies[won].argmax()])] > most:
            most, longest = int(plies[step]), first + int((values == value_for(step, 1)).argmax())
    wins, losses = (
        np.trim_zeros(np.bincount(plies, totals[x::2]), "b").astype(np.int64).tolist() for x in (3, 2)
    )
    return wins, losses, longest
