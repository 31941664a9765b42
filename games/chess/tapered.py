"""Values with a middlegame and an endgame part, packed into one int so that they add up together."""

FULL_FORCE = 64  # of both sides' pieces, in pawns: from here on only the middlegame counts
_ENDGAME_UNIT = 1 << 20


def weight(text: str) -> int:
    """From `middlegame/endgame`."""
    middlegame, endgame = text.split("/")
    return int(middlegame) + int(endgame) * _ENDGAME_UNIT


def table(text: str) -> tuple[int, ...]:
    return tuple(weight(entry) for entry in text.split())


def blend(value: int, force: int) -> int:
    endgame = (value + _ENDGAME_UNIT // 2) // _ENDGAME_UNIT
    middlegame = value - endgame * _ENDGAME_UNIT
    return (middlegame * force + endgame * (FULL_FORCE - force)) // FULL_FORCE
