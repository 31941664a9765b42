"""Turns Python classes with annotated fields into one object file, with Numba as the front end."""
