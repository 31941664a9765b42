"""Python's built-in functions and containers, written in Python so that they are compiled like a game's code.

Nothing here ever runs interpreted. Each function is compiled anew for the types that it is called with.
"""
