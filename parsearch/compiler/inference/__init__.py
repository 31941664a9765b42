"""The types of compiled values, and how they widen until they hold all that a game can do."""
