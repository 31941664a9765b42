"""Reads any Python code and data: what it reaches, its canonical form, and a copy. It knows no game."""
