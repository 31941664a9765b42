"""The Universal Chess Interface: the engine as chess programs know it."""
