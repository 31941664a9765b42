"""Players: whatever chooses a move for a board."""
