"""Reads a tablebase: a position's key, its record in the file, and what that proves in a game."""
