"""The front end: a code object of any supported CPython, read as one version-independent stack code."""
