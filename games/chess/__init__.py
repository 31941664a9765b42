"""Chess on bitboards. `position` holds the pieces, `rules` moves them, and `board` joins all the parts."""

from .board import Chess

__all__ = ["Chess"]
