"""Othello. `bitboards` holds the geometry, `endgame` solves the last moves, and `board` joins the parts."""

from .board import PASS, Othello

__all__ = ["PASS", "Othello"]
