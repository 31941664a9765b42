"""Games with chance: expectiminimax, and its scale of values."""
