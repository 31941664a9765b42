"""Stored evaluations rely on the key and the word of every feature."""

import hashlib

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


def test_nested_values_keep_their_features():
    pairs = [sorted(Pairs(board, Inputs.named(HOOK))) for board in random_positions(Nested(), 8)]
    assert hashlib.sha256(repr(pairs).encode()).hexdigest()[:16] == "9570979affcb1d45"


def test_compiled_code_reads_nested_values_alike(unoptimised):
    options = {"depth": 2, "workers": 1, "evaluation": random_evaluation(Nested())}
    fast, plain = (search(Nested(), compile=each, **options) for each in (True, False))
    assert fast.compiled
    assert fast.score == plain.score != 0
