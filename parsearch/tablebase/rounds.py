"""Steers the rounds of listing, and knows how many positions there are and whether more will fit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from parsearch.backends.plain.exact_keys import PlainKeys
from parsearch.board.protocol import Board
from parsearch.compiler.memory import WORD
from parsearch.errors import GameError
from parsearch.parallel import machine
from parsearch.search.probing.keys import MAX_KEY_WORDS
from parsearch.search.probing.records import SHARDS
from parsearch.search.probing.tokens import MAX_TOKENS
from parsearch.search.traits import Traits
from parsearch.tablebase import arrays as layout
from parsearch.tablebase.ancestry import Ancestry
from parsearch.tablebase.choice_of_keys import Unsuited, while_time_lasts
from parsearch.tablebase.numbering import MOST_BESIDE_KEY
from parsearch.tablebase.scratch_file import GIVES_MEMORY_BACK
from parsearch.tablebase.value_iteration import ROUND_WORDS
from parsearch.tablebase.worker import Done
from parsearch.tablebase.workspace import Workspace, results_of, shares

_TASK_SECONDS = 0.15
_SMALL_SECONDS = 0.002  # of a round that is not worth sharing
_USUAL_CHILDREN, _MOST_CHILDREN = 1 << 19, 1 << 21  # of a task
_LAST_RESERVE = 256 << 20  # of the machine's free memory, whoever has taken the rest
_LOOK_BYTES = 32 << 20  # from one look at that to the next
_LEAST_SWEPT, _SWEPT_PARTS = 2000, 100
_FADING = 0.9  # at most, of the growth from one ply to the next

_FAULTS = {
    layout.TOO_LARGE: f"a board has over {MAX_TOKENS:,} values; keep what never changes in its class",
    layout.BAD_CLOCK: "a move changes reversible_plies() otherwise than to 0 or by 1; count single plies",
    layout.BAD_LIMIT: "outcome() is no draw at its ply_limit; drop that, and let __eq__ compare the count",
    layout.BAD_RESULT: "outcome() gives a result of 2**53 or more; scale its results",
}


class Rounds:
    def __init__(
        self, space: Workspace, root: Board, keys: PlainKeys, samples: Sequence[Board], *, skips_endings: bool
    ) -> None:
        """With `skips_endings`, nothing is listed beyond a win in one, nor a game that a move loses at once.

        The root keeps all its moves.
        """
        self.skips_endings = skips_endings
        self._space, self._root, self._keys, self._traits = space, root, keys, Traits.of(type(root))
        self.rows = self.expanded = self.edges = self.count = 0
        """The last is that of the rounds."""
        self.levels = [1]
        """The positions that are so many plies from the root."""
        self._level_end, self._stride, self._row_seconds, self._row_children = 1, 2, _TASK_SECONDS / 16, 1.0
        self._looked_at = self._first_saved = 0
        self.ancestry = Ancestry()
        self.has_limit = bool(self._traits.ply_limit and keys.spelling.clock)
        keys.is_listing = True
        self._extend_codec([])
        for board in while_time_lasts([root, *samples]):  # at once, so that a slot's bits stay together
            keys.take(board)
        self._extend_codec(keys.take_missed())

    @property
    def is_done(self) -> bool:
        return self.expanded == self.rows > 0

    @property
    def state(self) -> int:
        """Where the shards' present states lie. Value iteration needs all the earlier ones too."""
        return self._state_after(self.count)

    def _state_after(self, rounds: int) -> int:
        return (rounds if self._traits.has_chance else rounds % 2) * ROUND_WORDS

    def shards(self, word: int) -> Any:
        """One word of each one's state."""
        return self._space.view("states")[self.state :][
            word : SHARDS * layout.STATE_WORDS : layout.STATE_WORDS
        ]

    def advance(self) -> None:
        """Try one round."""
        space = self._space
        fields: dict[str, Any] = {"old_state": self.state, "rows": self.rows}
        fields |= {"stride": self._stride, "first_saved": self._first_saved}
        if self.rows == 0:
            self.rows = int(self._has_worked(space.run([("list_root",)], **fields)))
            return
        most = min(
            _MOST_CHILDREN,
            space.arrays.task_words // max(space.tasks, MOST_BESIDE_KEY + space.site.key_words),
        )
        usual = min(_TASK_SECONDS / self._row_seconds, min(_USUAL_CHILDREN, most // 4) / self._row_children)
        count = min(self._level_end - self.expanded, space.tasks * max(1, int(usual)))
        if self._traits.has_chance:  # a sweep goes round by round, and small ones share better
            count = min(count, _LEAST_SWEPT + self.rows // _SWEPT_PARTS)
        tasks = 1 if count * self._row_seconds < _SMALL_SECONDS and count <= usual else space.tasks
        parts = shares(count, tasks)
        done = space.run(
            [("expand", task, self.expanded + a, self.expanded + b) for task, (a, b) in enumerate(parts)],
            *([(name, task) for task in range(tasks)] for name in ("number", "collect")),
            is_small=tasks == 1,
            **fields,
            tasks=tasks,
            new_state=self._state_after(self.count + 1),
            most_children=most,
            skips_endings=self.skips_endings,
        )
        if layout.CROWDED in results_of(done) and usual <= 1:
            raise self._too_many()
        if self._has_worked(done):
            children = int(space.notes()[:tasks, layout.CHILDREN].sum())
            self._row_seconds = sum(each.seconds for each in done) / count + 1e-9
            self._row_children = max(1.0, children / count, self._row_children / 2)
            self._end_round(count, children)

    def _end_round(self, expanded: int, children: int) -> None:
        space = self._space
        self.count, self.expanded, self.edges = (
            self.count + 1,
            self.expanded + expanded,
            self.edges + children,
        )
        before, self.rows = self.rows, int(self.shards(layout.POSITIONS).sum())
        self.ancestry.add(before, space.view("first_parents")[: self.rows - before])
        space.arrays.states[self.state + SHARDS * layout.STATE_WORDS] = self.expanded
        if self.expanded - self._first_saved > max(self.rows - self.expanded, expanded):
            self._move_saved(self._stride, room=2 * expanded)
        if self.expanded == self._level_end < self.rows:
            self.levels.append(self.rows - self._level_end)
            self._level_end = self.rows
        space.activity = f"listing: {self.rows:,} positions, {len(self.levels) - 1:,} plies from the start"
        if self.needed_bytes() > space.memory or (
            self.count + 2
        ) * ROUND_WORDS * self._traits.has_chance > len(space.view("states")):
            raise self._too_many()
        if self.needed_bytes() > self._looked_at + _LOOK_BYTES:
            self._looked_at = self.needed_bytes()
            if machine.free_memory() < _LAST_RESERVE + self.rows * self._later_bytes():
                raise self._too_many()

    def _has_worked(self, done: list[Done]) -> bool:
        """Otherwise this mends what it can, so that the round can be tried again."""
        failures, name = {result for result in results_of(done) if result < 0}, type(self._root).__name__
        for status in failures & _FAULTS.keys():
            raise Unsuited(f"{name} can have no tablebase, since {_FAULTS[status]}")
        if layout.NOT_REPEATED in failures:
            raise GameError(
                f"{name} gave another position when a move was played again; mark as Derived any attribute "
                "that clone() leaves out, and see what `parsearch check` says"
            )
        if layout.FULL in failures:
            raise self._too_many()
        if layout.MISSED in failures:
            self._extend_codec([symbol for each in done for symbol in each.missed])
        if layout.CROWDED in failures:
            self._row_children *= 8
        if layout.TOO_NARROW in failures:
            self._move_saved(
                max(int(self._space.notes()[:, layout.NEEDED].max()), self._stride * 5 // 4), room=0
            )
        return not failures

    def _extend_codec(self, symbols: list[tuple[int, int]]) -> None:
        space, before = self._space, len(self._space.codec.widths)
        space.codec.extend(symbols)
        if (width := len(space.codec.widths)) > MAX_KEY_WORDS:
            raise Unsuited(
                f"{type(self._root).__name__} can have no tablebase, since {_FAULTS[layout.TOO_LARGE]}"
            )
        if width > before and self.rows:
            if int(self.shards(layout.POSITIONS).max()) * width >= space.arrays.shard_words:
                raise self._too_many()
            for shard, count in enumerate(self.shards(layout.POSITIONS)):
                _respace(space.view("keys")[shard * space.arrays.shard_words :], 0, count, before, width)
        space.publish_codec()
        self._keys.use_codec(space.codec.table(), width)

    def _move_saved(self, stride: int, room: int) -> None:
        """Back to the start of their array, since memory that is in use is far cheaper than new."""
        saved, count = self._space.view("saved"), self.rows - self.expanded
        if count * stride >= len(saved):
            raise self._too_many()
        _respace(saved, self.expanded - self._first_saved, count, self._stride, stride)
        self._first_saved, self._stride = self.expanded, stride
        self._space.free("saved", max(_LOOK_BYTES, (2 * count + room) * stride * WORD))

    def _later_bytes(self) -> int:
        """That each position will need once the listing is over, beyond what it then gives back."""
        return 4 + 32 * self._traits.has_chance + 8 * self.has_limit

    def needed_bytes(self) -> int:
        """For the positions so far, at the height of the build."""
        traits = self._traits
        a_row = WORD * self._space.site.key_words + 21 + 8 * traits.scored + self._later_bytes()
        saved = (self.rows - self._first_saved) * self._stride * WORD
        total = self.rows * a_row + self.edges * (4 + 8 * traits.has_chance)
        return saved + (total if GIVES_MEMORY_BACK else 2 * total)

    def overshoot(self) -> float:
        """A guess at the memory that all the positions would take, as a multiple of what there is."""
        levels = [1, 1, 1, *self.levels]
        level, total, growth = float(levels[-1]), float(self.rows), (levels[-1] / levels[-3]) ** 0.5
        fading = min(_FADING, growth / (levels[-2] / levels[-4]) ** 0.5)
        while (growth := growth * fading) > 1:
            level *= growth
            total += 2 * level  # as many again come while the levels shrink
        return total / max(1, self.rows) * self.needed_bytes() / self._space.memory

    def _too_many(self) -> Unsuited:
        game, cures = type(self._root), ["start from a later position, or a smaller board"]
        cures += ["declare the board's symmetries"] * (not self._keys.spelling.uses_images)
        cures += ["mark as Derived any attribute that only counts or records the moves"]
        return Unsuited(
            f"{game.__name__}'s positions do not fit in {self._space.memory >> 20:,} MB: there are "
            f"{self.rows:,} so far, within {len(self.levels) - 1:,} plies of the start, and "
            f"{self.rows - self.expanded:,} of them are yet to be played from; {'; '.join(cures)}; or give "
            "it more memory"
        )


def _respace(words: Any, first: int, count: int, old: int, new: int) -> None:
    """Move these rows to the start, and fill each up with 0."""
    rows, wider = words[first * old :][: count * old].reshape(-1, old), words[: count * new].reshape(-1, new)
    wider[:, :old] = rows
    wider[:, old:] = 0
