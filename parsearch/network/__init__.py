"""A learned evaluation (NNUE): the features that it reads from a board, its weights, and its file."""
