"""A shuffle may only order the moves. Like a set, it takes several orders, which must all give one result."""

from __future__ import annotations

import random
from typing import Any

from parsearch.compiler.library.primitives import order_of_set
from parsearch.compiler.library.registry import fresh, replaces


def shuffle(items: Any, /) -> None:
    """As the order grows, each item comes first and last, and each pair comes either way round."""
    order, before = order_of_set(len(items)), list(items)
    for place in range(len(before) if order else 0):
        items[place] = before[((order >> 1) + (~place if order & 1 else place)) % len(before)]


replaces(random.Random.shuffle)(lambda generator, x: shuffle(x))


@replaces(random.Random.sample)
@fresh
def sample(generator: Any, population: Any, /, k: int) -> list[Any]:
    if not 0 <= k <= len(population):
        raise ValueError("the sample is larger than the population, or negative")
    items = list(population)
    shuffle(items)
    return items[:k]
