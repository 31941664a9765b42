"""The picture of strength over a training's time."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from parsearch.bench.charts import figure
from parsearch.matches.tally import MatchResult

_OFF_THE_SCALE = 800.0


def draw(path: Path, game: str, by_seconds: Mapping[float, MatchResult]) -> None:
    points = [(0.0, 0.0, 0.0, 0.0)] + [
        (seconds, *map(_on_scale, (result.elo, result.elo_low, result.elo_high)))
        for seconds, result in sorted(by_seconds.items())
    ]
    times, elos, lows, highs = zip(*points, strict=True)
    with figure(path, 6, 3.4) as picture:
        axes = picture.add_subplot(title=game, xlabel="Seconds of training", ylabel="Elo over the start")
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.fill_between(times, lows, highs, alpha=0.2, linewidth=0, label="95% interval")
        axes.plot(times, elos, marker="o", label="A match at equal time")
        axes.legend(frameon=False)


def _on_scale(elo: float) -> float:
    return max(-_OFF_THE_SCALE, min(elo, _OFF_THE_SCALE))
