"""One module a command, each with a function `command` whose heavy imports are inside it."""
