"""Puts a board's class together from its features, and sets a board up. A hook not asked for is absent."""

import functools
import zlib

from parsearch import Derived, Int8, Repetition, compiled
from tests.oracle import hooks
from tests.oracle.cells import cells_of
from tests.oracle.features import OF_THE_CLASS, draw_at, ply_limit, shortest_cycle
from tests.oracle.notations import OBJECT_MOVES, SCALES


class Boards:
    """The boards of one edition of a game: plain, or of the compiled class with the features in `build`."""

    def __init__(self, edition, build=None):
        graph, cells = edition.graph, cells_of(edition.graphs)
        features = graph.features
        if build is None:
            self.game = _plain_class(features & {*OF_THE_CLASS, *OBJECT_MOVES})
        else:
            self.game = _compiled_class(build)
        self._settings = {
            "cells": cells if build is None else bytearray(cells),
            "rules": edition.rules,
            "scale": list(SCALES).index(edition.scale),
            "notation": int("wide_moves" in features),
            "images": hooks.ROTATES * ("rotations" in features)
            | hooks.SWAPS_COLOURS * ("colour_swap" in features),
            "timed_width": graph.width if "plies_to_end" in features else 0,
        }
        if "settings_in_key" in features or (build is not None and "injective" not in build):
            self._settings["checksum"] = zlib.crc32(cells)

    def at(self, state, slots=()):
        """The board after the moves along the edges `slots` from `state`, which has no history."""
        place, turn = divmod(state.index, 2)
        board = self.game(place=place, turn=turn, facing=state.facing, clock=state.clock, **self._settings)
        for slot in slots:
            board.play(board.move_at(slot))
        return board


@functools.lru_cache(maxsize=64)
def _plain_class(features):
    notation = [mixin for name, mixin in OBJECT_MOVES.items() if name in features]
    return _class_with(features, [*notation, hooks.AnyScale], {})


@functools.cache
def _compiled_class(build):
    fields = dict.fromkeys(("place", "facing", "rules", "scale", "notation", "images", "timed_width"), Int8)
    fields |= {"turn": Derived[int] if "turnless_key" in build else int, "clock": Derived[int]}
    # An injective hash leaves every setting out. Otherwise the checksum stands for the cells in the key.
    fields |= {"cells": bytearray} if "injective" in build else {"cells": Derived[bytearray], "checksum": int}
    return compiled(_class_with(build, [hooks.Clone], {"__annotations__": fields}))


def _class_with(features, mixins, members):
    mixins = dict.fromkeys([*mixins, *(mixin for name, mixin in hooks.MIXINS.items() if name in features)])
    members = {**members, "__module__": __name__, "scored": "scored" in features}
    if draw_at(features):
        members["CLOCK_LIMIT"] = ply_limit(features) or 0
        members["repetition"] = Repetition(
            draw_at=draw_at(features), shortest_cycle=shortest_cycle(features), ply_limit=ply_limit(features)
        )
    return type("RandomGame", (*mixins, hooks.GraphBoard), members)
