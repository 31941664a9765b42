"""Python's built-in functions and containers, written in Python so that they are compiled like a game's code.

Each function is compiled anew for the types that it is called with. Only conversions and checks of a board
run interpreted. Three names change how a module is compiled, if it defines them:

    WRAPS             its ints wrap at 64 bits, unchecked; otherwise they behave as the game's do
    SPLITS_ARGUMENTS  each member of a union, and each label, gets a version of the function
    KEEPS_CONSTANTS   so does each constant int or bool
"""
