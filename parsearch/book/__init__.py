"""A book: one SQLite file of proven results, and how it knows a game and a position again."""
