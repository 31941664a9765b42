"""A game's fingerprint, and how classes, boards and moves travel between processes."""
