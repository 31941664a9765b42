"""Matches between two players, and the Elo difference that they show."""
