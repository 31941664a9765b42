"""Workers, the memory that they share, and the pool that gives them jobs."""
