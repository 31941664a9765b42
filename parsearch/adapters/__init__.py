"""Other libraries' games as boards. Each module needs the extra of its name."""
