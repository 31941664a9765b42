from dataclasses import InitVar
from enum import Enum, IntEnum
from typing import ClassVar, Final

import numpy as np
import pytest

from parsearch import Board, Derived, HashableArray, Int8, UInt64, compiled
from parsearch.board.compiled import compiled_fields
from parsearch.board.fields import Field, Role

UNKNOWN = "Missing"
Stone, Side = Enum("Stone", "RED BLUE"), IntEnum("Side", "LEFT RIGHT")


def field_for(hint):
    game = compiled(type("Game", (Board,), {"__annotations__": {"x": hint}, "__module__": __name__}))
    assert compiled_fields(game)["turn"] == Field("turn", Role.STATE, "q")
    return compiled_fields(game).get("x")


@pytest.mark.parametrize(
    "hint",
    [float, str, int | None, list[set[str]], Stone, Side, list[Side], "Missing", list[UNKNOWN], "a b", 3],
)
def test_other_annotations_say_nothing(hint):
    assert field_for(hint) == Field("x", Role.STATE)


@pytest.mark.parametrize(
    ("hint", "role"),
    [
        (Derived[float], Role.DERIVED),
        (Derived[UNKNOWN], Role.DERIVED),
        ("parsearch.Derived[Missing]", Role.DERIVED),
        (Final[UNKNOWN], Role.CONSTANT),
        ("Final[Missing]", Role.CONSTANT),
    ],
)
def test_a_role_is_kept(hint, role):
    assert field_for(hint) == Field("x", role)


@pytest.mark.parametrize("hint", [ClassVar[int], "ClassVar[Missing]", InitVar[int]])
def test_what_is_no_field(hint):
    assert field_for(hint) is None


@pytest.mark.parametrize(
    ("hint", "storage"),
    [
        (int, ("q", False, False)),
        (list[bool], ("?", True, False)),
        (UInt64, ("Q", False, True)),
        ("list[list[Int8]]", ("b", True, True)),
        (HashableArray, ("b", True, False)),
        (HashableArray[Int8], ("b", True, True)),
        (np.ndarray, (None, True, False)),
    ],
)
def test_storage(hint, storage):
    assert field_for(hint) == Field("x", Role.STATE, *storage)
