"""NumPy's arrays and numbers. This is loaded only for a game that has imported NumPy."""

from parsearch.compiler.library.arrays import converting, joining, making, methods, splicing

__all__ = ["converting", "joining", "making", "methods", "splicing"]
