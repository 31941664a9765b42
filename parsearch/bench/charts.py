"""What the pictures have in common. Matplotlib is an extra, and is imported only to draw."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from parsearch.errors import InputError
from parsearch.extras import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = (".png", ".svg", ".pdf")


def check_plot_path(path: Path) -> None:
    """Refuse now what would fail only after the work is done."""
    import_extra("matplotlib.figure", library="matplotlib", extra="plot")
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"--plot cannot write {path.name!r}; end the name in {', '.join(_FORMATS)}")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"--plot cannot write {str(path)!r}; name a file in a folder that exists")


@contextlib.contextmanager
def figure(path: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure that is saved at the end of the block. Text on it is never read as mathematics."""
    import matplotlib
    from matplotlib.figure import Figure

    style = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "font.size": 9}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        picture = Figure(figsize=(width, height), layout="constrained")
        yield picture
        try:
            picture.savefig(path, dpi=130)
        except OSError as error:
            raise InputError(
                f"--plot cannot write {str(path)!r}: {error.strerror}; name another file"
            ) from None
