"""Tells the user's own modules from those that come with Python or a package."""

from __future__ import annotations

import functools
import sys
import sysconfig
from pathlib import Path


@functools.lru_cache(maxsize=1024)
def is_installed(module: str | None) -> bool:
    """Whether a module comes with Python or an installed package, so that any worker can import it."""
    name = str(module or "__main__")
    if package_of(name) == "parsearch" or name in sys.builtin_module_names:
        return True
    path = getattr(sys.modules.get(name), "__file__", None)
    if name == "__main__" or path is None:
        return False
    return not is_own_file(path)


def is_own_file(path: str) -> bool:
    in_package_folder = "site-packages" in path or "dist-packages" in path
    return path.endswith(".py") and not (in_package_folder or Path(path).resolve().is_relative_to(_library()))


@functools.cache
def _library() -> Path:
    """Where Python's own modules really are: Homebrew names that folder by a link."""
    return Path(getattr(sys, "_MEIPASS", None) or sysconfig.get_path("stdlib")).resolve()


def package_of(module: str | None) -> str:
    return str(module or "__main__").partition(".")[0]  # some Cython classes have a descriptor for a module
