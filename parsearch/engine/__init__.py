"""The front of the engine: what a caller asks, and what comes back."""
