"""One module a command, with a function `command`. `--help` imports all, so none loads NumPy at its top."""
