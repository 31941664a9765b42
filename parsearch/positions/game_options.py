"""`KEY=VALUE` texts as a constructor's arguments. Values are converted, never evaluated."""

from __future__ import annotations

import enum
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter
from typing import Any

from parsearch.errors import InputError
from parsearch.reflection.annotations import signature_of

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def split_settings(settings: Iterable[str]) -> dict[str, str]:
    """Each key's text."""
    texts: dict[str, str] = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not key or not equals:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r:.60}")
        if texts.setdefault(key, text) != text:
            raise InputError(f"--set gives {key:.60} twice, as {texts[key]!r:.60} and {text!r:.60}; keep one")
    return texts


def named_parameters(constructor: Callable[..., Any]) -> dict[str, Parameter]:
    """The arguments that can be given by name."""
    by_name = Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY
    return {each.name: each for each in _parameters(constructor) if each.kind in by_name}


def arguments_for(constructor: Callable[..., Any], game: str, texts: Mapping[str, str]) -> dict[str, Any]:
    """`texts` as the types that the constructor's annotations, or else its defaults, show."""
    options = named_parameters(constructor)
    takes_any = any(each.kind is Parameter.VAR_KEYWORD for each in _parameters(constructor))
    arguments = {}
    for key, text in texts.items():
        if key not in options and not takes_any:
            cure = f"choose from: {', '.join(options)}" if options else "it takes none"
            raise InputError(f"{game} has no option {key!r:.60}; {cure}")
        arguments[key] = _convert(options[key], text) if key in options else guess_value(text)
    for key, option in options.items():
        if option.default is Parameter.empty and key not in arguments:
            raise InputError(f"{game} needs a value for {key}; add --set {key}=VALUE")
    return arguments


def guess_value(text: str) -> Any:
    """For an option of unknown type: a number, true, false or none if it looks like one, else the text."""
    if _NUMBER.fullmatch(text):
        try:
            return int(text)
        except ValueError:
            return float(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def _parameters(constructor: Callable[..., Any]) -> list[Parameter]:
    try:
        return list(signature_of(constructor).parameters.values())
    except (TypeError, ValueError):
        return []


def _convert(option: Parameter, text: str) -> Any:
    default, annotation = option.default, option.annotation
    kind = annotation if isinstance(annotation, type) and annotation is not Parameter.empty else type(default)
    if issubclass(kind, enum.Enum):
        members = {name.lower(): member for name, member in kind.__members__.items()}
        if text.lower() not in members:
            raise InputError(f"{option.name} must be one of {', '.join(members)}, not {text!r:.60}")
        return members[text.lower()]
    written = kind.__name__ if annotation is Parameter.empty else inspect.formatannotation(annotation)
    names = re.findall(r"\w+", written.lower())  # a postponed annotation is only text
    if text.lower() == "none" and {"none", "optional", "nonetype"} & set(names):
        return None
    for collection in ("tuple", "list", "sequence"):
        if collection in names:
            items = [item for item in re.split(r"[\s,]+", text.strip("()[]")) if item]
            values = [_convert_one(option.name, names, item) for item in items]
            return list(values) if collection == "list" else tuple(values)
    return _convert_one(option.name, names, text)


def _convert_one(key: str, type_names: list[str], text: str) -> Any:
    readers: dict[str, tuple[Callable[[str], Any], str]] = {
        "int": (int, "a whole number"),
        "float": (float, "a number"),
        "bool": (lambda text: _TRUTHS[text.lower()], "true or false"),
        "str": (str, "text"),
    }
    allowed = [reader for name, reader in readers.items() if name in type_names]
    for read, _ in allowed:
        try:
            return read(text)
        except (ValueError, KeyError):
            continue
    if allowed:
        raise InputError(f"{key} must be {allowed[-1][1]}, not {text!r:.60}")
    return guess_value(text)
