import random

import pytest

from parsearch import Board, InputError


class Recorder(Board):
    """Any of `names` may be played, five times over."""

    def __init__(self, names):
        self.names, self.played, self.turn = names, [], 0

    def legal_moves(self):
        return self.names

    def play(self, move):
        assert move in self.names and self.outcome() is None
        self.played.append(move)

    def outcome(self):
        return 0 if len(self.played) == 5 else None


def played(names, text):
    board = Recorder(names)
    board.read_position(text)
    return board.played


DIGITS, CELLS, PAIRS, TO_TWELVE = (
    [1, 2, 3],
    ["a1", "b2", "pass"],
    [(0, 1), (1, 0), (1, 10)],
    list(range(1, 13)),
)


@pytest.mark.parametrize("names", [DIGITS, CELLS, PAIRS, TO_TWELVE])
def test_moves_come_back_whatever_separates_them(names):
    chance = random.Random(1)
    separators = [" ", ",", " ; ", "\t"] + [""] * (names is not TO_TWELVE)
    for _ in range(200):
        moves = chance.choices(names, k=chance.randrange(6))
        words = [chance.choice([str.lower, str.upper])(str(move)) for move in moves]
        assert played(names, "".join(word + chance.choice(separators) for word in words)) == moves


@pytest.mark.parametrize(
    ("names", "text", "message"),
    [
        (DIGITS, "1241", "move 3: '4' is not a legal move; choose from: 1 2 3"),
        (DIGITS, "111111", "move 6: '1' comes after the end"),
        (TO_TWELVE, "112", "could begin with 1 or 11"),
        ([1, 10, 12], "11", "'11' is not a legal move"),
    ],
)
def test_a_refusal_names_the_move(names, text, message):
    with pytest.raises(InputError, match=message):
        played(names, text)


def test_case_counts_where_it_tells_moves_apart():
    assert played(["bc", "Bc"], "Bc bc") == ["Bc", "bc"]


@pytest.mark.parametrize("names", [DIGITS, CELLS, PAIRS, TO_TWELVE, ["", " ", "İ", "ß", "a b"]])
def test_any_text_gives_legal_moves_or_a_clear_error(names):
    chance, refusals = random.Random(2), 0
    pieces = [*map(str, names), *" ,;()0²İß\0\n", "SS", "9" * 100]
    for _ in range(1000):
        try:
            played(names, "".join(chance.choices(pieces, k=chance.randrange(8))))
        except InputError as error:
            assert str(error).startswith("move ") and len(str(error)) < 300
            refusals += 1
    assert 0 < refusals < 1000


def test_a_text_that_fits_two_moves_loosely_is_refused():
    class Steps(Board):
        turn = 0

        def legal_moves(self):
            return ["11 2", "1 12", "3 4"]

        def outcome(self):
            return None

    assert (Steps().parse_move("1 12"), Steps().parse_move("3  4")) == ("1 12", "3 4")
    with pytest.raises(InputError, match="choose from"):
        Steps().parse_move("1  12")
