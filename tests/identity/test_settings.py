"""A used engine keeps its table only where that holds."""

import itertools

import pytest

from parsearch import Engine, solve
from tests.identity.nims import OWN_TABLE, nim, value

# Where the most stones that a move takes is kept, how it is read, and what a move changes beside it.
HIDING_PLACES = {
    "player in a list": ("[Player(most), Player(most)]", "[0].most", "[self.turn].taken += move"),
    "cell of a list": ("[most, 0]", "[0]", "[1] += move"),
    "length of a list": ("[0] * most", ".__len__()", "[move - 1] += 1"),
    "large dict": ("dict.fromkeys(range(40), 0) | {7: most}", "[7]", "[move] += 1"),
    "deep in lists": ("[[[[[most, 0]]]]]", "[0][0][0][0][0]", "[0][0][0][0][1] += 1"),
    "array": ("np.array([most, 0])", "[0]", "[1] += 1"),
    "tuple": ("(most, 0)", "[0]", " = self.kept[0], move"),
    "set": ("{-most}", ".copy().__and__({-2}).__len__() * -1 + 3", ".add(move)"),
    "bits of a number": ("most << 8", " >> 8", " += move"),
    "text": ("'.' * most", ".__len__()", " = 'x' + self.kept[1:]"),
    "pieces that shift": ("[Player(most), Player(9)]", "[self.turn].most", ".reverse()"),
}


@pytest.mark.parametrize("is_injective", [False, True])
@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_setting_that_equality_overlooks_empties_the_table(place, is_injective):
    made, read, change = HIDING_PLACES[place]
    game = nim(
        members=OWN_TABLE + f"hash_is_injective = {is_injective}",
        set_up=f"self.kept = {made}",
        moves=f"range(1, min(self.left, self.kept{read}) + 1)",
        play=f"self.left -= move; self.kept{change}",
    )
    with Engine(1, 4) as engine:
        for most, left in itertools.product((2, 3, 2), (13, 12, 9, 8)):
            assert engine.solve(game(left, most)).score == value(left, most)


def test_a_setting_may_lie_in_the_bits_that_equality_leaves_out():
    game = nim(
        members=OWN_TABLE + "left = property(lambda self: self.bits & 255, lambda self, _: None)",
        set_up="self.bits = most << 8 | left",
        moves="range(1, min(self.left, self.bits >> 8) + 1)",
        play="self.bits -= move",
    )
    with Engine(1, 4) as engine:
        assert [engine.solve(game(*each)).score for each in ((13, 2), (9, 3))] == [1, 1]


def test_a_counter_that_starts_elsewhere_empties_the_table():
    game = nim(
        members=OWN_TABLE,
        set_up="self.fuel = most",
        play="self.left -= move; self.fuel -= move",
        outcome="None if self.fuel > 0 else -1",
    )
    with Engine(1, 4) as engine:
        assert [engine.solve(game(20, fuel)).score for fuel in (9, 10, 9)] == [-1, 1, -1]


def test_a_compiled_hash_may_overlook_a_cell():
    game = nim(
        decorator="@parsearch.compiled",
        members="hash_is_injective = True\nkept: list[int]\n" + OWN_TABLE.splitlines()[-1],
        set_up="self.kept = [most, 0]",
        moves="range(1, min(self.left, self.kept[0]) + 1)",
        play="self.left -= move; self.kept[1] += move",
    )
    with Engine(1, 4) as engine:
        for most, left in itertools.product((2, 3), (13, 12, 9, 8)):
            assert engine.solve(game(left, most)).score == value(left, most)


def test_a_shared_setting_that_is_changed_in_place_empties_the_table():
    game = nim(
        members=OWN_TABLE.replace("copy.deepcopy", "copy.copy"),
        set_up="self.kept = [most]",
        moves="range(1, min(self.left, self.kept[0]) + 1)",
    )
    with Engine(1, 4) as engine:
        board = game(9)
        assert engine.solve(board).score == -1
        board.kept[0] = 3
        assert engine.solve(board).score == 1


@pytest.mark.parametrize(
    ("gaps", "moves"),
    [
        ({}, [1, 2, 1, 2, 1]),
        ({"set_up": "self.log = []", "play": "self.left -= move; self.log.append(move)"}, [1, 2]),
    ],
    ids=["differences that equality sees", "a log, two moves later"],
)
def test_the_table_is_kept(gaps, moves):
    board = nim(members=OWN_TABLE, **gaps)(40)
    with Engine(1, 4) as engine:
        engine.solve(board, seed=0)
        for move in moves:
            board.play(move)
        assert engine.solve(board, seed=0).nodes < solve(board, workers=1, seed=0).nodes / 2


@pytest.mark.parametrize("workers", [1, 2])
def test_a_file_that_the_rules_read_may_change(tmp_path, workers):
    file = tmp_path / "most.txt"
    game = nim(
        top=f"import pathlib\nFILE = pathlib.Path({str(file)!r})",
        members=OWN_TABLE,
        moves="range(1, min(self.left, int(FILE.read_text())) + 1)",
    )
    with Engine(workers, 4) as engine:
        for most in (2, 3):
            file.write_text(str(most))
            assert engine.solve(game(9)).score == value(9, most)


def test_a_global_with_a_computed_name_may_change():
    game = nim(
        top="MOST_2 = 2", members=OWN_TABLE, moves="range(1, min(self.left, globals()[f'MOST_{1 + 1}']) + 1)"
    )
    with Engine(1, 4) as engine:
        for most in (2, 3):
            game.play.__globals__["MOST_2"] = most
            assert engine.solve(game(9)).score == value(9, most)


@pytest.mark.parametrize(
    "gaps",
    [
        {
            "set_up": "self.order = {'a': 1, 'b': -1}",
            "play": "self.left -= move; move == self.left and self.order.update(a=self.order.pop('a'))",
            "outcome": "None if self.left else next(iter(self.order.values()))",
        },
        {
            "set_up": "self.hands = [[0], [0]]; self.hand = self.hands[0]",
            "play": "self.left -= move; self.hand[0] += not self.left; self.hand = self.hands[move - 1]",
            "outcome": "None if self.left else 2 * self.hands[0][0] - 1",
        },
    ],
    ids=["the order of a dict", "which of two equal lists is held"],
)
def test_a_plain_table_tells_apart_what_derived_equality_does_not(gaps):
    game = nim(decorator="@parsearch.compiled", **gaps)
    for left in range(1, 12):
        with_table, without = (solve(game(left), workers=1, compile=False, table_mb=size) for size in (1, 0))
        assert (with_table.score, with_table.plies) == (without.score, without.plies)
