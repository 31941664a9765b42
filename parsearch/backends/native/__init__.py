"""The compiled backend. Only `translate` and `source` import Numba, and only when the cache misses."""
