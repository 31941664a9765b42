"""Solving: the exact value of a position, by null-window searches to the end of the game."""
