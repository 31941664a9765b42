"""The children that a solve has surveyed wait in a ring of spare nodes, so that none is played twice."""

from __future__ import annotations

from typing import Self

from parsearch.backends.native.move_lists import ListingNode
from parsearch.backends.native.words import copy_words
from parsearch.compiler.intrinsics import neighbour
from parsearch.search.constants import MAX_PLY, QUIET_PLIES
from parsearch.search.solving.learned_order import MOST_MOVES

_RING_PLY = MAX_PLY + QUIET_PLIES + 2  # the ring lies beyond the deepest node
NODES_FROM_ROOT = _RING_PLY + MOST_MOVES

_LAST_PLACE = MOST_MOVES - 1  # a rank ends in this, less its child's place


class SurveyingNode(ListingNode):
    keeps_children: bool
    ring_start: int
    kept_children: int

    def begin_survey(self, keeps_children: bool) -> None:
        """What a board has in the arena is freed with each child."""
        self.keeps_children = keeps_children and not self.sizes.has_addresses
        self.ring_start, self.kept_children = self.parent().ring_start + self.parent().kept_children, 0

    def survey_child(self) -> Self:
        return self.descend_to(self.in_ring(self.kept_children) if self.keeps_children else self.child())

    def keep_child(self, index: int) -> None:
        place = self.kept_children
        if self.keeps_children:
            self.in_ring(place).move = self.move
        self.swap(index, place)
        self.put_rank(place, _LAST_PLACE - place)
        self.kept_children += 1

    def rank_child(self, index: int, rank: int) -> None:
        self.put_rank(index, rank * MOST_MOVES + self.rank_at(index))

    def descend_to_kept_child(self) -> bool:
        """A postponed move has lost its rank, and a long line comes round the ring."""
        place = ~self.rank_at(self.searched) & _LAST_PLACE
        if not self.keeps_children or place >= self.kept_children:
            return False
        kept, child = self.in_ring(place), self.child()
        if kept.ply != self.ply + 1 or kept.move != self.move:
            return False
        self.begin_child(child, kept.board)
        child.mover, child.has_key = kept.mover, kept.has_key
        child.hash, child.symmetry, child.lead = kept.hash, kept.symmetry, kept.lead
        copy_words(child.key, kept.key, self.sizes.key)
        return True

    def in_ring(self, place: int) -> Self:
        return neighbour(self, _RING_PLY - self.ply + (self.ring_start + place & _LAST_PLACE))
