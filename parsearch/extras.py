"""Imports a library that comes with an extra, and tells one that is missing from one that is broken."""

import importlib
from types import ModuleType

from parsearch.errors import InputError


def import_extra(module: str, *, library: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except MemoryError:
        raise
    except Exception as error:
        install = f"'parsearch[{extra}]'"
        if is_missing(error, module):
            raise InputError(f"{library} is not installed; run: pip install {install}") from None
        raise InputError(
            f"{library} is installed, but cannot be imported ({in_one_line(error)}); "
            f"run: pip uninstall {library}, and then: pip install {install}"
        ) from None


def is_missing(error: Exception, module: str) -> bool:
    """Whether the import failed for want of the module's own package, and not of something within."""
    return isinstance(error, ModuleNotFoundError) and error.name == module.partition(".")[0]


def in_one_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split()):.200}"
