"""Chooses what a game's keys are to be made of, from its code and a few random games."""

from __future__ import annotations

import contextlib
import functools
import inspect
import itertools
import time
from collections.abc import Iterator, Sequence

from parsearch.backends.plain.exact_keys import CONTENT, PlainKeys, has_content
from parsearch.board.chance import has_chance
from parsearch.board.compiled import final_fields
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import without_history
from parsearch.compiler.lasting_names import LastingNames
from parsearch.errors import InputError
from parsearch.identity.behaviour import random_positions
from parsearch.identity.positions import images_of
from parsearch.identity.rules import Rules
from parsearch.reflection.form import Form
from parsearch.reflection.reach import Reach
from parsearch.reflection.value_kinds import state_of
from parsearch.search.probing.keys import asked
from parsearch.search.probing.tokens import Spelling

_SAMPLES, _SAMPLE_SECONDS = 400, 0.05
_SPELLING_SECONDS = 0.2
_LOOKS = 12  # at samples, where one is slow
_SOME_PLIES = 3


class Unsuited(InputError):
    """The game can have no tablebase, or none in this machine's memory."""


def sample_boards(root: Board) -> list[Board]:
    boards, deadline = [], time.perf_counter() + _SAMPLE_SECONDS
    with contextlib.suppress(Exception):  # the listing meets the game's mistake again, and tells where
        for board in itertools.islice(random_positions(root), _SAMPLES):
            boards.append(without_history(board))
            if time.perf_counter() > deadline:
                break
    return boards


def spelling_for(root: Board, samples: list[Board], *, is_compiled: bool, may_use_images: bool) -> Spelling:
    game, rules = type(root), Rules.of(root)
    if has_chance(game) and game.repetition is not None:
        raise Unsuited(
            f"{game.__name__} has both chance and a repetition rule, so a position's value depends on how it "
            "arose; drop the rule, and a tablebase counts play that never ends as 0"
        )
    clock = _clock_of(root, samples)
    read = attributes_read(root) | {name for each in samples[-1:] for name in attributes_read(each)}
    fields = read - {*clock, *final_fields(game), *(() if is_compiled else _tables_in(root, samples))}
    if has_content(root):
        fields = {CONTENT} if rules.own_keys(root) else {CONTENT, *fields}
    spelling = Spelling(tuple(sorted(fields)), clock)
    members = (inspect.getattr_static(game, name, None) for name in fields)
    needs_copy = any(isinstance(member, functools.cached_property) for member in members)
    needs_copy = needs_copy or _changes_when_asked(root, samples, spelling)
    spelling = Spelling(spelling.fields, clock, False, needs_copy)
    uses_images = may_use_images and defines(game, "symmetries") and _are_closed(root, samples, spelling)
    return Spelling(spelling.fields, clock, uses_images, needs_copy, only_changing=is_compiled)


def attributes_read(board: Board) -> set[str]:
    """By the rules, but for the turn. Code that a board holds may read any."""
    rules, names = Rules.of(board), LastingNames(board).in_rules
    Form(board, names).of_attributes(rules.state(board))
    is_whole = names.has_met_rules
    later = set() if is_whole or rules.reads_all else rules.reach.assigned & rules.reach.wanted
    later = {name for name in later if not hasattr(getattr(type(board), name, None), "__get__")}
    return (rules.state(board, is_whole=is_whole).keys() | later) - {*rules.left_out(rules.ignored, is_whole)}


def changing_options(root: Board, samples: Sequence[Board]) -> set[str]:
    """Those that a move sets after all, as through `__dict__`."""
    state, options = state_of(root), Rules.of(root).options(root)
    return {name for name in options for each in samples if state_of(each).get(name) != state[name]}


def _tables_in(root: Board, samples: list[Board]) -> set[str]:
    """The tuples that seem never to change. The listing holds each position to that."""
    tuples = {
        name for name in Rules.of(root).options(root) if isinstance(state_of(root)[name], tuple | frozenset)
    }
    return tuples - changing_options(root, samples)


def _changes_when_asked(root: Board, samples: list[Board], spelling: Spelling) -> bool:
    keys = PlainKeys(root, spelling)
    return any(
        keys.tokens_of(each) != keys.tokens_of(asked(without_history(each)))
        for each in while_time_lasts(_some_of(samples))
    )


def while_time_lasts(boards: Sequence[Board]) -> Iterator[Board]:
    """At least one. A board that holds large tables is slow to spell."""
    deadline = time.perf_counter() + _SPELLING_SECONDS
    for board in boards:
        yield board
        if time.perf_counter() > deadline:
            return


def _some_of(samples: list[Board]) -> list[Board]:
    return samples[:: 1 + len(samples) // _LOOKS]


def _clock_of(root: Board, samples: list[Board]) -> tuple[str, ...]:
    game, state = type(root), state_of(root)
    if game.repetition is None:
        return ()
    read = sorted(state.keys() & Reach.of(game, ["reversible_plies"]).wanted - {"turn"})
    counters = [name for name in read if type(state[name]) is int]
    clock = [name for name in counters if _with(root, {name: state[name] + 1}) == without_history(root)]
    if not game.repetition.ply_limit:
        return tuple(clock)
    for first in clock:
        later = ((x, _with(x, {first: getattr(x, first) + _SOME_PLIES})) for x in (root, *samples))
        if all(
            after.reversible_plies() == before.reversible_plies() + _SOME_PLIES for before, after in later
        ):
            return first, *(name for name in clock if name != first)
    if clock or not counters:
        raise Unsuited(
            f"{game.__name__} has a ply_limit, and a tablebase finds no way to set its reversible_plies(); "
            "keep that count in an int attribute of its own"
        )
    return ()


def _with(board: Board, values: dict[str, int]) -> Board:
    twin = without_history(board)
    for name, value in values.items():
        setattr(twin, name, value)
    return twin


def _are_closed(root: Board, samples: list[Board], spelling: Spelling) -> bool:
    """Whether each image has the same images. Otherwise a game could reach one that has no key."""
    keys = PlainKeys(root, spelling)

    def orbit(board: Board) -> set[tuple[int, ...]]:
        return {keys.tokens_of(each) for each in (board, *images_of(board))}

    boards = while_time_lasts([root, *_some_of(samples)])
    return all(
        orbit(image) == own
        for board in boards
        for own in [orbit(board)]
        for image in (board, *images_of(board))
    )
