"""How classes, boards and moves travel between processes."""
