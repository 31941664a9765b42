"""An Elo difference, and how far it can be trusted, from pairs of games."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_Z = statistics.NormalDist().inv_cdf(0.975)
_IMAGINED_PAIRS = (0.0, 0.0, 1.0, 1.0)


class Elo(NamedTuple):
    """Each is infinite where the games set no limit."""

    difference: float
    low: float
    high: float


def estimate(shares: Sequence[float], mean: float | None = None) -> Elo:
    """The difference and its 95% interval. A share is one side's part of a pair's points, from 0 to 1.

    `mean` is the whole match's share, if repeated pairs were left out of `shares`.
    """
    share = statistics.fmean(shares) if mean is None else mean
    return Elo(_elo(share), *map(_elo, interval(shares, share)))


def interval(shares: Sequence[float], mean: float) -> tuple[float, float]:
    """The 95% interval of a share of the points, which always holds `mean`.

    The pair is the unit, because its two games have one opening. As in Agresti and Coull's interval, two
    lost and two won pairs are added, so that a few pairs that all end alike do not pass for certainty.
    """
    padded = [*shares, *_IMAGINED_PAIRS]
    centre, margin = statistics.fmean(padded), _Z * statistics.pstdev(padded) / math.sqrt(len(padded))
    return max(0.0, min(mean, centre - margin)), min(1.0, max(mean, centre + margin))


def _elo(share: float) -> float:
    if not 0 < share < 1:
        return math.copysign(math.inf, share - 0.5)
    return 400 * math.log10(share / (1 - share))
