"""The interpreted board stack."""

from __future__ import annotations

import inspect
import sys
from operator import indexOf
from typing import Any

from parsearch.backends.plain.hooks import (
    Hooks,
    bad_turn,
    checked_lead,
    checked_score,
    no_moves,
    try_null_move,
)
from parsearch.backends.plain.move_names import Siblings, name_of_value
from parsearch.backends.plain.replays import place_of, word_of
from parsearch.board.chance import chances_of, options_of
from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import OwnWords
from parsearch.search.alphabeta import SearchNode
from parsearch.search.backend import Evaluator
from parsearch.search.constants import BY_VALUE, CODES, LEGAL, MAX_PV, NOISY, SHUFFLED, SOLVING
from parsearch.search.entry import depth_of
from parsearch.search.sharing.seal import keys_of

_FRAMES_A_PLY = 10
_KILLER = 1 << 25
_NULL_MOVE = object()


class PlainNode(SearchNode):
    above: PlainNode  # not set for the game's oldest position
    below: PlainNode  # not set until the search first descends from here
    board: Board
    image: Board  # the board, or the image of it that the table knows

    __slots__ = (
        *(name for part in SearchNode.__mro__ for name in inspect.get_annotations(part)),
        *("hooks", "board", "above", "below", "is_deepest", "history_plies", "moves", "move", "pv"),
        *("siblings", "hash", "own_hash", "image", "symmetry", "image_move", "numbers", "way", "word"),
    )

    def __init__(self, hooks: Hooks, above: PlainNode | None, ply: int) -> None:
        self.hooks, self.ply, self.is_deepest = hooks, ply, True
        self.history_plies: int = above.history_plies + 1 if above else 0
        if above is not None:
            self.above, above.below, above.is_deepest = above, self, False
        self.moves: list[Any] = []
        self.move: Any = None
        self.siblings: Siblings | None = None
        self.pv: list[Any] = []
        self.killer = self.second_killer = self.hash = self.lead = self.reversible = self.depth_mode = 0
        self.extended = self.is_passing = self.follows_pass = self.keyed = self.depends_on_path = False
        self.is_chance = False
        self.numbers: list[tuple[float, float, float]] = []
        self.may_prune = False  # a solve's lookahead reads it in nodes that are not selective
        self.symmetry: int | None = None
        self.image_move: Any = None
        self.way: tuple[int, ...] = ()
        # Calls between Python functions take no C stack, so only the interpreter's own limit is in the way.
        if sys.getrecursionlimit() < ply * _FRAMES_A_PLY + 500:
            sys.setrecursionlimit(ply * _FRAMES_A_PLY + 1500)

    def parent(self) -> PlainNode:
        return self.above

    def child(self) -> PlainNode:
        return self.below

    def next_ply(self) -> PlainNode:
        return PlainNode(self.hooks, self, self.ply + 1) if self.is_deepest else self.below

    def descend(self) -> PlainNode:
        hooks = self.hooks
        child = self.next_ply() if self.is_deepest else self.below
        board = child.board = self.board if hooks.undo else self.board.clone()
        hooks.play(board, self.move)
        turn = child.mover = board.turn
        if turn != 0 and turn != 1:
            raise bad_turn(board)
        return child

    def descend_by_null_move(self) -> bool:
        child, self.move = self.next_ply(), _NULL_MOVE
        child.board, child.mover = self.board.clone(), 1 - self.mover
        return try_null_move(child.board)

    def ascend(self) -> None:
        if self.hooks.undo and self.move is not _NULL_MOVE:
            self.hooks.undo(self.board, self.move)

    def result(self) -> int | None:
        outcome = self.hooks.outcome(self.board)
        return None if outcome is None else self.hooks.value_of_outcome(outcome)

    def evaluate(self) -> int:
        network = self.hooks.network
        if network is None:
            score = self.board.evaluate()
        else:
            score = network.score(self.board, self.static_input())
            if self.hooks.traits.has_chance:
                return self.hooks.value_of_network(score)
        try:
            return self.hooks.values[score]
        except (KeyError, TypeError):
            pass
        return self.hooks.value_of(score)

    def static_input(self) -> int:
        network = self.hooks.network
        if network is None or not network.reads_static():
            return 0
        return network.static_input(checked_score(self.hooks.game, "evaluate", self.board.evaluate()))

    def evaluator(self) -> Evaluator:
        assert self.hooks.network is not None
        return self.hooks.network

    def value_bounds(self, alpha: int) -> tuple[int, int]:
        scale, game = self.hooks.scale, self.hooks.game
        lowest, highest = self.board.score_bounds(scale.to_target(alpha))
        return scale.of_bounds(*(checked_score(game, "score_bounds", bound) for bound in (lowest, highest)))

    def is_forcing(self) -> bool:
        return bool(self.board.is_forcing())

    def count_noisy_moves(self) -> int:
        moves = self.board.noisy_moves()
        return 0 if moves is None else sum(1 for _ in moves)

    def worth_storing(self) -> bool:
        if self.hooks.skips_frontier and depth_of(self.depth_mode) == 1:
            return False
        return self.hooks.stores_all or bool(self.board.worth_storing())

    def reversible_plies(self) -> int:
        return self.board.reversible_plies()

    def count_occurrences(self, nearest: int) -> int:
        count, board_hash, earlier = 1, self.hash_on_path(), self
        for back in range(1, min(self.reversible, self.history_plies) + 1):
            earlier = earlier.above
            if back >= nearest and (earlier.path_hash or earlier.hash_on_path()) == board_hash:
                count += bool(earlier.board == self.board)
        return count

    def hash_on_path(self) -> int:
        self.path_hash = hash(self.board)
        return self.path_hash

    def identify(self, use_symmetry: bool, is_solving: bool) -> None:
        hooks, board = self.hooks, self.board
        least = self.own_hash = hooks.hash_of(board)
        if is_solving and hooks.traits.has_lead:
            board = board.clone()
            self.lead = checked_lead(board)
            least = hooks.hash_of(board)
        self.image, self.symmetry = board, None
        if use_symmetry and hooks.traits.has_symmetries:
            for symmetry in board.symmetries():
                image = board.clone()
                image.transform(symmetry)
                image_hash = hooks.hash_of(image)
                if image_hash < least:
                    least, self.image, self.symmetry = image_hash, image, symmetry
        if hooks.network is not None:  # which may read fields that the game's equality leaves out
            inputs = hash(tuple(sorted(hooks.network.rows_of(board))))
            least, self.own_hash = (int(least) << 64) + inputs, (int(self.own_hash) << 64) + inputs
        self.hash = int(least) * 2 + int(self.image.turn)  # an injective hash may be one of NumPy's ints

    def key_by_position(self, salt: int) -> bool:
        if not self.hooks.traits.hash_is_injective:
            return False
        self.key_a, self.key_b = keys_of(b"%x=%x" % (salt, self.hash))
        return True

    def key_by_path(self, salt: int) -> None:
        above = self.above
        if above.by_position:  # its keys may be its image's, where the moves from here on mean others
            start = b"%x:%x:%x" % (salt, above.own_hash, int(above.mover))
        else:
            start = b"%x,%x" % ((above.key_a, above.key_b) if above.ply > 0 else (salt, 0))
        self.key_a, self.key_b = keys_of(start + b" " + above.name_of_move())

    def name_of_move(self) -> bytes:
        hooks = self.hooks
        if self.ply == 0 and not self.is_chance:
            return hooks.move_names.of_root_move(self.move)
        if self.move is _NULL_MOVE:
            return b"the null move"
        if name := name_of_value(self.move):
            return name
        if self.siblings is None:
            moves, is_undone = self.moves, hooks.undo is not None
            is_complete = self.is_chance or not (
                depth_of(self.depth_mode) == SOLVING and hooks.traits.has_solving_moves
            )
            if not is_complete and not is_undone:  # a board that is undone now shows a later position
                moves, is_complete = list(self.board.legal_moves()), True
            self.siblings = Siblings(hooks.move_names, moves, is_complete, may_change=is_undone)
        return self.siblings.name_of(self.move)

    def list_events(self) -> bool:
        pairs = chances_of(self.board)
        self.is_chance = bool(pairs)
        if pairs:
            self.moves, self.count, self.siblings = [event for event, _ in pairs], len(pairs), None
            self.numbers = [*((weight, 0.0, 0.0) for _, weight in pairs), (0.0, 0.0, 0.0)]
        return self.is_chance

    def pick_event(self, row: int) -> None:
        self.move = self.image_move = self.moves[row]

    def number(self, row: int, column: int) -> float:
        return self.numbers[row][column]

    def set_numbers(self, row: int, weight: float, low: float, high: float) -> None:
        self.numbers[row] = weight, low, high

    def generate(self, kind: int) -> None:
        if self.ply == 0:
            return
        is_legal = kind == LEGAL or (kind != NOISY and not self.hooks.traits.has_solving_moves)
        method = "legal_moves" if is_legal else "noisy_moves" if kind == NOISY else "solving_moves"
        moves = getattr(self.board, method)()
        self.moves = [] if moves is None else list(moves)
        self.count, self.siblings = len(self.moves), None
        if self.count == 0 and kind != NOISY:
            raise no_moves(self.hooks.game, method)
        try:
            if self.hooks.move_watch.values.issuperset(self.moves):
                return
        except TypeError:  # a list, say
            pass
        self.hooks.move_watch.look_at(self.board, self.moves)

    def rank(self, start: int, method: int, history: OwnWords) -> None:
        hooks, moves = self.hooks, self.moves[start:]
        if self.ply == 0 or len(moves) < 2:
            return
        if method == SHUFFLED:
            hooks.random.shuffle(moves)
        else:
            if method != BY_VALUE:
                moves = self._by_experience(moves, history)
            if hooks.traits.has_move_values:
                moves.sort(key=self._checked_move_value, reverse=True)
        self.moves[start:] = moves

    def _by_experience(self, moves: list[Any], history: OwnWords) -> list[Any]:
        """The killers stand in the history for the time of the sort, so that its key is one look-up."""
        hooks, side = self.hooks, self.mover * CODES
        first, second = side + self.killer, side + self.second_killer
        kept = history[first], history[second]
        history[second], history[first] = _KILLER, 2 * _KILLER
        codes = hooks.codes
        try:
            return sorted(moves, key=lambda move: history[side + codes[move]], reverse=True)
        except (KeyError, TypeError):  # a new move, or one whose code cannot be remembered
            return sorted(moves, key=lambda move: history[side + hooks.code_of(move)], reverse=True)
        finally:
            history[first], history[second] = kept

    def _checked_move_value(self, move: Any) -> float:
        value = self.board.move_value(move)
        return value if type(value) is int else checked_score(self.hooks.game, "move_value", value)

    def reorder(self, ranks: OwnWords, start: int) -> None:
        order = sorted(range(self.count), key=lambda index: -ranks[start + index])
        self.moves[:] = [self.moves[index] for index in order]

    def promote(self, start: int, code: int) -> bool:
        moves, code_of = self.moves, self.hooks.code_of
        for index in range(start, len(moves)):
            if code_of(self._in_image(moves[index])) == code:
                self.bring_forward(index, start)
                return True
        return False

    def bring_forward(self, index: int, place: int) -> None:
        self.moves.insert(place, self.moves.pop(index))

    def put_killer_first(self) -> bool:
        """True if the killer is known to be the move that `rank` would put first."""
        if self.hooks.traits.has_move_values:
            return False
        moves = self.moves
        try:
            index = indexOf(map(self.hooks.codes.__getitem__, moves), self.killer)
        except (ValueError, KeyError, TypeError):  # it is not legal here, or a move's code is not remembered
            return False
        moves.insert(0, moves.pop(index))
        return True

    def pick(self, index: int) -> None:
        self.move = self.image_move = self.moves[index]
        if self.symmetry is not None:  # now, while a board that is undone still shows this node
            self.image_move = self._in_image(self.move)

    def _in_image(self, move: Any) -> Any:
        if self.symmetry is None or not self.keyed:
            return move
        if (
            not self.hooks.traits.has_move_images
        ):  # then a stored move serves only the image that it came from
            return self.hooks.code_of(move), self.symmetry
        return self.board.transform_move(move, self.symmetry)

    def postpone(self, index: int) -> None:
        self.moves.append(self.moves.pop(index))

    def move_value(self) -> float:
        return float(max(-1e300, min(self._checked_move_value(self.move), 1e300)))

    def move_code(self) -> int:
        return 0 if self.move is _NULL_MOVE else self.hooks.code_of(self.move)

    def table_code(self) -> int:
        return self.hooks.code_of(self.image_move)

    # For a tablebase

    def spare_board(self) -> Board:
        return self.board

    def final_score(self) -> float | None:
        outcome = self.hooks.outcome(self.board)
        return None if outcome is None else checked_score(self.hooks.game, "outcome", outcome)

    def load_child(self, words: OwnWords, start: int, address: int) -> PlainNode:
        child, self.move = self.next_ply(), _NULL_MOVE  # which is not undone
        child.way = tuple(words[start + 1 : start + 1 + words[start]])  # type: ignore[index,arg-type]
        child.board = self.hooks.replays.board_after(child.way)
        child.mover, child.is_chance, child.count = child.board.turn, False, 0
        return child

    def save(self, words: OwnWords, start: int, room: int) -> int:
        way = () if self.ply == 0 else (*self.above.way, self.above.word)
        if len(way) < room:
            for index, word in enumerate((len(way), *way)):
                words[start + index] = word
        return len(way) + 1

    def take_move(self, index: int) -> None:
        self.move, self.word = self.moves[index], word_of(self.moves[index], index)

    def word_of_move(self) -> int:
        return self.word

    def take_move_by_word(self, word: int) -> None:
        if self.count == 0:
            self.moves = options_of(self.board)
            self.count = len(self.moves)
        self.move, self.word = self.moves[place_of(word, self.moves)], word

    def clear_pv(self) -> None:
        self.pv = []

    def extend_pv(self) -> None:
        self.pv = [self.move, *self.below.pv[: MAX_PV - 1]]
