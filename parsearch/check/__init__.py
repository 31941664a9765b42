"""`parsearch check`: finds the mistakes in a game's class."""
