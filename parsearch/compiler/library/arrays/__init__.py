"""NumPy's arrays and numbers. This is loaded only for a game that has imported NumPy."""
