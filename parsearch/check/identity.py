"""Checks of equality and the hash: boards that the table takes for one must behave as one."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable

from parsearch.board.fields import derived_fields
from parsearch.board.protocol import defines
from parsearch.check.comparing import (
    any_difference,
    behaviour_difference,
    changed_fields,
    fields_of,
    identity_difference,
    listing,
)
from parsearch.check.subject import NOTE, Flaw, Position
from parsearch.reflection.value_kinds import state_of

_KEPT_ALIKE = 3
_MOST_GROUPS = 200_000


class PositionIndex:
    """The positions met so far, grouped so that those which might be equal meet each other."""

    def __init__(self) -> None:
        self._groups: dict[Hashable, deque[Position]] = {}
        self._met: set[int] = set()

    def add(self, position: Position) -> list[Position]:
        """Returns earlier ones with the same hash, or with all fields the same but the turn and one more."""
        fields = fields_of(position.board)
        whole = hash(tuple(fields.items()))
        if whole in self._met:
            return []
        if len(self._groups) > _MOST_GROUPS:
            self._groups.clear()
            self._met.clear()
        self._met.add(whole)
        keys: list[Hashable] = [
            hash(tuple(item for item in fields.items() if item[0] not in (name, "turn"))) for name in fields
        ]
        if defines(type(position.board), "__hash__"):
            keys.append(("hash", position.board.__hash__()))
        others: list[Position] = []
        for key in keys:
            group = self._groups.setdefault(key, deque(maxlen=_KEPT_ALIKE))
            others += [other for other in group if other is not position and other not in others]
            group.append(position)
        return others


def transpositions(earlier: Position, position: Position) -> list[Position]:
    """The moves from `earlier` to `position` in other orders, where those are legal."""
    moves = position.line[len(earlier.line) :]
    orders = moves[::-1], (*moves[:1], *moves[:0:-1]), (*moves[2:], *moves[:2])
    return [other for order in orders if (other := earlier.follow(order))]


def check_pair(first: Position, second: Position) -> None:
    ours, theirs = first.board, second.board
    game = type(ours)
    are_equal = defines(game, "__eq__") and ours == theirs
    same_hash = defines(game, "__hash__") and ours.__hash__() == theirs.__hash__()
    if not are_equal:
        is_merged = game.hash_is_injective and same_hash
        if is_merged and (difference := any_difference(first.copy(), second.copy(), first.subject)):
            raise Flaw(
                "injective hash",
                f"hash_is_injective is set, but two different boards have one hash: {difference}; "
                "put all of the position into __hash__, or drop the declaration",
            )
        return
    changed = changed_fields(ours, theirs)
    difference = behaviour_difference(first.copy(), second.copy(), first.subject)
    derived = [name for name in changed if name in derived_fields(game)]
    if difference and derived and derived == changed:
        raise Flaw(
            "derived field",
            f"{', '.join(derived)}: marked Derived, but does not follow from the other fields: equal boards "
            f"differ in {difference}; drop Derived, or mend its update in play()",
        )
    if difference:
        raise Flaw(
            "equality",
            f"== ignores state: equal boards differ in {difference}{listing(changed)}; "
            "compare all of the position in __eq__",
        )
    if defines(game, "__hash__") and not same_hash:
        message = f"equal boards have different hashes{listing(changed)}; hash only what __eq__ compares"
        raise Flaw("hash", message)
    if derived and game.repetition is None:  # such games count their moves in Derived fields
        raise Flaw(NOTE, f"The Derived field {derived[0]} differs between equal boards; no result showed it.")


def check_identity(position: Position) -> None:
    """A board against its own copy, and against that copy with the other player to move."""
    board, twin = position.board, position.copy()
    game = type(board)
    if game.hash_is_injective and not defines(game, "__hash__"):
        raise Flaw("injective hash", "hash_is_injective is set, but there is no __hash__; add one")
    difference = identity_difference(board, twin)
    if difference and not changed_fields(board, twin):  # a clone may leave out a cache
        if difference == "==":
            raise Flaw("equality", "a board is not equal to its copy; compare the fields' values in __eq__")
        raise Flaw("hash", "a board and its copy have different hashes; hash the fields' values")
    if "turn" not in state_of(board) or "turn" in derived_fields(game) or not position.moves:
        return
    try:
        twin.turn = 1 - board.turn  # type: ignore[misc]
        is_merged = board.__hash__() == twin.__hash__() if game.hash_is_injective else board == twin
        subject = position.subject
        difference = behaviour_difference(position.copy(), twin, subject, ("turn",)) if is_merged else None
    except Exception:  # play may never reach such a board, so the game need not cope with it
        return
    if difference:
        kind, method = ("injective hash", "__hash__") if game.hash_is_injective else ("equality", "__eq__")
        raise Flaw(
            kind,
            f"{method} ignores the turn: with the other player to move the board counts as the same, but "
            f"differs in {difference}; include turn, or annotate `turn: Derived[int]` if it follows anyway",
        )
