"""Builds a tablebase: lists every position, values them all, and packs them into a file."""
