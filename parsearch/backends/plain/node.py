"""The interpreted board stack."""

from __future__ import annotations

import sys
from typing import Any

from parsearch.backends.plain.hooks import Rules, checked_score, move_bytes, no_moves
from parsearch.errors import GameError
from parsearch.search.backend import Node, Words
from parsearch.search.constants import (
    BY_VALUE,
    CODES,
    LEGAL,
    MAX_LINE,
    NOISY,
    SHUFFLED,
)
from parsearch.search.kernel import keys_of

_FRAMES_A_PLY = 4
_KILLER = 1 << 25


class PlainNode(Node):
    __slots__ = (
        *Node.__annotations__,
        *("rules", "board", "above", "below", "moves", "move", "line"),
        *("hash", "image", "symmetry", "image_move", "path_hash"),
    )

    def __init__(self, rules: Rules, above: PlainNode | None, ply: int) -> None:
        self.rules, self.ply = rules, ply
        self.above: Any = above
        self.below: Any = None
        self.board: Any = None
        self.moves: list[Any] = []
        self.move: Any = None
        self.line: list[Any] = []
        self.killer = self.second_killer = self.hash = self.path_hash = self.most_occurrences = 0
        self.extended = self.keyed = False
        self.image: Any = None
        self.symmetry: int | None = None
        self.image_move: Any = None
        # Calls between Python functions take no C stack, so only the interpreter's own limit is in the way.
        if sys.getrecursionlimit() < ply * _FRAMES_A_PLY + 500:
            sys.setrecursionlimit(ply * _FRAMES_A_PLY + 1500)

    def parent(self) -> Any:
        return self.above

    def child(self) -> Any:
        return self.below

    def descend(self) -> Any:
        child, rules = self.below, self.rules
        if child is None:
            child = self.below = PlainNode(rules, self, self.ply + 1)
        board = child.board = self.board if rules.undo else self.board.clone()
        rules.play(board, self.move)
        return child

    def ascend(self) -> None:
        if self.rules.undo:
            self.rules.undo(self.board, self.move)

    def mover(self) -> int:
        turn: int = self.board.turn
        if turn != 0 and turn != 1:
            raise GameError(f"{type(self.board).__name__}.play() set turn to {turn!r}; it must be 0 or 1")
        return turn

    def result(self) -> int | None:
        rules = self.rules
        outcome = rules.outcome(self.board)
        if outcome is None:
            return None
        value = rules.value_of(outcome, "outcome")
        if value == 0:
            return 0
        size = rules.scale.WON + abs(value) if rules.game.scored else rules.scale.TOP
        return size if value > 0 else -size

    def evaluate(self) -> int:
        return self.rules.value_of(self.board.evaluate(), "evaluate")

    def value_bounds(self, alpha: int) -> tuple[int, int]:
        scale, game = self.rules.scale, self.rules.game
        target = scale.to_result(alpha) if alpha >= 0 or scale.is_decisive(alpha) else -1
        lowest, highest = self.board.score_bounds(target)
        return scale.of_bounds(*(checked_score(game, "score_bounds", bound) for bound in (lowest, highest)))

    def is_forcing(self) -> bool:
        return bool(self.board.is_forcing())

    def worth_storing(self) -> bool:
        return bool(self.board.worth_storing())

    def reversible_plies(self) -> int:
        plies: int = self.board.reversible_plies()
        return plies

    def count_occurrences(self) -> int:
        board = self.board
        self.path_hash = path_hash = hash(board)
        count, earlier, plies = 1, self.above, board.reversible_plies()
        while earlier is not None and plies > 0:
            count += earlier.path_hash == path_hash and earlier.board == board
            earlier, plies = earlier.above, plies - 1
        return count

    def identify(self, use_symmetry: bool) -> None:
        rules, board = self.rules, self.board
        self.hash, self.image, self.symmetry = rules.hash_of(board), board, None
        if use_symmetry and rules.has_symmetries:
            for symmetry in board.symmetries():
                image = board.clone()
                image.transform(symmetry)
                image_hash = rules.hash_of(image)
                if image_hash < self.hash:
                    self.hash, self.image, self.symmetry = image_hash, image, symmetry
        self.hash = self.hash * 2 + int(self.image.turn)

    def key_by_position(self, salt: int) -> bool:
        if not self.rules.game.hash_is_injective:
            return False
        self.key_a, self.key_b = keys_of(b"%x=%x" % (salt, self.hash))
        return True

    def key_by_path(self, salt: int) -> None:
        above = self.above
        start = (above.key_a, above.key_b) if above.ply > 0 else (salt, 0)
        # A parent that is keyed by position may be a mirror image for another worker.
        move = above.image_move if above.by_position else above.move
        self.key_a, self.key_b = keys_of(b"%x,%x," % start + move_bytes(move))

    def generate(self, kind: int) -> int:
        if self.ply == 0:
            return len(self.moves)
        method = "legal_moves" if kind == LEGAL else "noisy_moves" if kind == NOISY else "solving_moves"
        moves = getattr(self.board, method)()
        self.moves = [] if moves is None else list(moves)
        if not self.moves and kind != NOISY:
            raise no_moves(self.rules.game, method)
        return len(self.moves)

    def rank(self, start: int, ordering: int, history: Words) -> None:
        rules, moves = self.rules, self.moves[start:]
        if self.ply == 0 or len(moves) < 2:
            return
        if ordering == SHUFFLED:
            rules.random.shuffle(moves)
        else:
            if ordering != BY_VALUE:
                code_of, side = rules.code_of, self.board.turn * CODES
                killers = {self.second_killer: _KILLER, self.killer: 2 * _KILLER}
                moves.sort(key=lambda m: killers.get(c := code_of(m)) or history[side + c], reverse=True)
            if rules.has_move_values:
                moves.sort(key=self._checked_move_value, reverse=True)
        self.moves[start:] = moves

    def _checked_move_value(self, move: Any) -> float:
        value = self.board.move_value(move)
        return value if type(value) is int else checked_score(self.rules.game, "move_value", value)

    def promote(self, start: int, code: int) -> bool:
        moves, code_of = self.moves, self.rules.code_of
        for index in range(start, len(moves)):
            if code_of(self._in_image(moves[index])) == code:
                moves.insert(start, moves.pop(index))
                return True
        return False

    def pick(self, index: int) -> None:
        self.move = self.moves[index]
        self.image_move = self._in_image(self.move)  # now, while an undone board still shows this node

    def _in_image(self, move: Any) -> Any:
        if self.symmetry is None or not self.keyed:
            return move
        return self.board.transform_move(move, self.symmetry)

    def postpone(self, index: int) -> None:
        self.moves.append(self.moves.pop(index))

    def move_code(self) -> int:
        return self.rules.code_of(self.move)

    def table_code(self) -> int:
        return self.rules.code_of(self.image_move)

    def clear_line(self) -> None:
        self.line = []

    def extend_line(self) -> None:
        self.line = [self.move, *self.below.line[: MAX_LINE - 1]]
