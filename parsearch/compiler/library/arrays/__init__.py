"""NumPy's arrays and numbers. This is loaded only for a game that has imported NumPy."""

from parsearch.compiler.library.arrays import converting, making, methods

__all__ = ["converting", "making", "methods"]
