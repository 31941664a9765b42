"""How much of a game clock to spend on one move."""

_EXPECTED_MOVES = 25  # still to play, when no time control says
_OVERHEAD_SECONDS = 0.02  # what a move may cost outside the search
_LARGEST_SHARE = 0.75
_SHORTEST_SECONDS = 0.001


def budget(remaining: float, increment: float, moves_to_go: int | None = None, lag: float = 0) -> float:
    """Seconds to think, always above 0, with `remaining` on the clock and `increment` added after each move.

    `moves_to_go` counts the moves, this one included, until the clock is filled again. `lag` is what
    each loses on its way to the clock.
    """
    overhead = _OVERHEAD_SECONDS + lag
    moves = min(moves_to_go, _EXPECTED_MOVES) if moves_to_go and moves_to_go > 0 else _EXPECTED_MOVES
    # This move's increment comes too late to save it, and every move pays the overhead.
    spendable = remaining + (moves - 1) * increment - (moves + 1) * overhead
    most = _LARGEST_SHARE * (remaining - 2 * overhead)
    return max(_SHORTEST_SECONDS, min(spendable / moves, most))
