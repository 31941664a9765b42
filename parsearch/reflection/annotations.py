"""Reads a user's annotations. From Python 3.14 that evaluates them, and they may name what is not there."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

if sys.version_info >= (3, 14):
    import annotationlib

    def annotations_of(owner: Any) -> dict[str, Any]:
        try:
            return annotationlib.get_annotations(owner, format=annotationlib.Format.FORWARDREF)
        except Exception:  # an annotation is any expression
            return annotationlib.get_annotations(owner, format=annotationlib.Format.STRING)

    def signature_of(function: Callable[..., Any]) -> inspect.Signature:
        try:
            return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)
        except Exception:
            return inspect.signature(function, annotation_format=annotationlib.Format.STRING)

else:

    def annotations_of(owner: Any) -> dict[str, Any]:
        return inspect.get_annotations(owner)

    def signature_of(function: Callable[..., Any]) -> inspect.Signature:
        return inspect.signature(function)
