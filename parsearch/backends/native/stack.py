"""The compiled board stack: one record a ply, copied to descend."""

from __future__ import annotations

from typing import Self

from parsearch.backends.native.network import NativeNetwork
from parsearch.backends.native.program import NULL_MOVE, Sizes
from parsearch.backends.native.set_order import play_in_every_order
from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import (
    OwnWords,
    arena_mark,
    arena_release,
    copy_board,
    neighbour,
    take_order_status,
    whole,
    words_from,
)
from parsearch.search.alphabeta import SearchNode
from parsearch.search.traits import Traits

MOVE_WORDS = 2  # a move and its rank
EVENT_WORDS = 2 * MOVE_WORDS  # an event and its numbers


class StackNode(SearchNode):
    traits: Traits
    sizes: Sizes
    network: NativeNetwork
    move: int
    moves: OwnWords
    first_move: int  # how many moves the nodes above hold
    has_descended: bool  # lets a fault be traced to its position
    history_plies: int  # positions on record before this one
    arena: int  # how much of it was in use before the child
    board: Board

    def parent(self) -> Self:
        return neighbour(self, -1)

    def child(self) -> Self:
        return neighbour(self, 1)

    def descend(self) -> Self:
        return self.descend_to(self.child())

    def descend_to(self, child: Self) -> Self:
        self.play_in(child)
        child.mover = whole(child.board.turn)
        if child.mover & ~1:
            raise ValueError
        return child

    def descend_by_null_move(self) -> bool:
        self.move, self.count = NULL_MOVE, 0
        child = self.begin_child(self.child(), self.board)
        has_passed = bool(child.board.play_null_move())
        take_order_status()  # a guess may depend on anything
        if not has_passed:
            self.ascend()
            return False
        child.mover = whole(child.board.turn)
        if child.mover != 1 - self.mover:
            raise ValueError
        return True

    def play_in(self, child: Self) -> Self:
        self.begin_child(child, self.board)
        play_in_every_order(child.board, self.board, self.move)
        return child

    def begin_child(self, child: Self, board: Board) -> Self:
        child.ply = self.ply + 1
        if self.traits.repeats:
            child.history_plies = self.history_plies + 1
        if self.sizes.has_network:
            child.network = self.network
        if self.traits.input_words:
            child.has_key = False
        taken = 2 * self.count + 2 if self.traits.has_chance and self.is_chance else self.count
        child.first_move, child.moves = self.first_move + taken, words_from(self.moves, taken * MOVE_WORDS)
        self.has_descended = True
        if self.sizes.uses_arena:
            self.arena = arena_mark()
        copy_board(child.board, board)
        return child

    def ascend(self) -> None:
        self.has_descended = False
        arena_release(self.arena)


def not_nan(number: float) -> float:
    if number != number:
        raise ValueError
    return number
