"""A compiled game whose scores turn from small ints into floats at a chosen ply."""

from parsearch import Board, compiled
from parsearch.backends.native import prepare

NEVER = 1000
LOWEST_POWER = -60
POWERS_OF_TEN = tuple(10.0**power for power in range(LOWEST_POWER, 61))


@compiled
class Drift(Board):
    place: int
    plies: int
    turn: int
    length: int
    floats_from: int
    power: int

    def __init__(self, floats_from=NEVER, length=9, power=-1):
        """The floats are multiples of `10.0 ** power`."""
        self.place = self.plies = self.turn = 0
        self.floats_from, self.length, self.power = floats_from, length, power

    def legal_moves(self):
        return range(4)

    def play(self, move):
        self.place = (self.place * 5 + move * move + 1) % 211
        self.plies += 1
        self.turn ^= 1

    def outcome(self):
        return (self.place % 3 - 1) / 4 if self.plies == self.length else None

    def evaluate(self):
        score = self.place * 37 % 101 - 50
        unit = POWERS_OF_TEN[self.power - LOWEST_POWER]
        return score * unit if self.plies >= self.floats_from else score

    def move_value(self, move):
        return -abs(move - 1.75) / 8


def widths_of(board):
    return prepare.prepare(board, ()).program.widths


def start_narrow(monkeypatch, cache_folder):
    """Forget that `Drift` needs wide scores. Programs stay in memory, so each is compiled only once."""
    monkeypatch.setenv("PARSEARCH_CACHE_DIR", str(cache_folder))
    monkeypatch.setattr(prepare, "_widths", {})
    assert not widths_of(Drift()).scores
