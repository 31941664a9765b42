"""Measuring a game: what each part of the search buys, and how it scales over workers."""
