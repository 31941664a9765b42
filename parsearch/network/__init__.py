"""A learned evaluation: what it reads from a board, its weights, and its file."""
