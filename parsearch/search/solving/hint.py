"""A number by which a game guesses a position's worth, and how far a solve has come to trust it."""

from __future__ import annotations

from parsearch.compiler.intrinsics import OwnWords, float_bits, float_of_bits

HINT_WORDS = 4
_SAMPLES, _MEAN, _SPREAD, _WEIGHT = range(HINT_WORDS)

_MANY_SAMPLES = 1000
_MOST_SPREADS = 4.0
_FIRST_WEIGHT, _LEAST_WEIGHT = 0.5, 0.2
_RATE = 0.002


class Hint:
    """It is measured in its own usual spread, which makes the game's unit irrelevant."""

    words: OwnWords

    def log_odds(self, number: float) -> float:
        return self.weight() * self.in_spreads(number)

    def helps(self) -> bool:
        """Enough to be worked out for every child."""
        return abs(self.weight()) > _LEAST_WEIGHT

    def weight(self) -> float:
        return _FIRST_WEIGHT + float_of_bits(self.words[_WEIGHT])

    def in_spreads(self, number: float) -> float:
        gap = tamed(number) - float_of_bits(self.words[_MEAN])
        return max(
            -_MOST_SPREADS, min(gap / (abs(float_of_bits(self.words[_SPREAD])) + 1e-30), _MOST_SPREADS)
        )

    def learn(self, number: float, error: float) -> None:
        words = self.words
        words[_WEIGHT] = float_bits(float_of_bits(words[_WEIGHT]) + _RATE * error * self.in_spreads(number))
        words[_SAMPLES] = samples = max(1, min(words[_SAMPLES] + 1, _MANY_SAMPLES))
        gap, spread = tamed(number) - float_of_bits(words[_MEAN]), float_of_bits(words[_SPREAD])
        words[_MEAN] = float_bits(float_of_bits(words[_MEAN]) + gap / samples)
        words[_SPREAD] = float_bits(spread + (abs(gap) - spread) / samples)


def tamed(number: float) -> float:
    """Infinite scores are allowed, and would turn an average into nonsense."""
    return max(-1e30, min(number, 1e30)) if number == number else 0.0
