"""Stored evaluations rely on the key and the word of every feature."""

import hashlib

import pytest

from parsearch import compiled, search
from parsearch.network.inputs import HOOK, Inputs, Pairs
from tests.network.games import Piece, Ring, Square, Suit, random_evaluation, random_positions


@compiled
class Nested(Ring):
    """Each kind of value is in a set's member or a dict's key, where it is read as a digest."""

    def network_inputs(self):
        last = self.last
        members = {(last / 2, frozenset({last, 9}), Square(last, 40), Piece(Suit.CUPS, last), "x", None)}
        return members, {(last, 0.5): [last]}, (last, (1, 2, 3)), (last, "x..o..x..o."), Piece(Suit.COINS, 99)


@compiled
class Spelled(Ring):
    """Its texts are too many for labels: a row of cells, a long name and short ones."""

    def network_inputs(self):
        name = "".join(["é", "'", "_"][(self.last + place) % 3] for place in range(self.last % 4))
        return f"x.{self.last:>9}", f"piece_number_{self.last}", name, {(name, 1)}


def test_nested_values_keep_their_features():
    pairs = [sorted(Pairs(board, Inputs.named(HOOK))) for board in random_positions(Nested(), 8)]
    assert hashlib.sha256(repr(pairs).encode()).hexdigest()[:16] == "9570979affcb1d45"


@pytest.mark.parametrize("game", [Nested, Spelled])
def test_compiled_code_reads_values_alike(game, unoptimised):
    options = {"depth": 2, "workers": 1, "evaluation": random_evaluation(game())}
    fast, plain = (search(game(), compile=each, **options) for each in (True, False))
    assert fast.compiled
    assert fast.score == plain.score != 0
