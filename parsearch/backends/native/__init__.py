"""The compiled backend. Only `build` imports the translator, and only when the cache misses."""
