"""`KEY=VALUE` texts as a constructor's arguments. Values are converted, never evaluated."""

from __future__ import annotations

import contextlib
import enum
import itertools
import re
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from inspect import Parameter, unwrap
from types import NoneType, SimpleNamespace, UnionType
from typing import Any

from parsearch.errors import InputError
from parsearch.reflection.annotations import signature_of

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}
_WANTED = {int: "a whole number", float: "a number", bool: "true or false"}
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
        arguments[key] = _convert(key, _type_of(options[key], constructor) if key in options else Any, text)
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


def _type_of(option: Parameter, constructor: Any) -> Any:
    """A postponed annotation may name what is not there, so each is resolved by itself."""
    function = unwrap(getattr(constructor, "func", constructor).__init__)  # easyAI's are partial
    names = vars(typing) | getattr(function, "__globals__", {})
    if option.annotation is not Parameter.empty:
        with contextlib.suppress(Exception):
            holder = SimpleNamespace(__annotations__={option.name: option.annotation})
            return typing.get_type_hints(holder, names)[option.name]
    return type(option.default)


def _convert(key: str, kind: Any, text: str) -> Any:
    origin, members = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin in (typing.Union, UnionType):
        return _convert_to_any(key, members, text)
    if origin in (tuple, list, Sequence):
        if re.search(r"[()\[\]]", inner := text.strip("()[]")):
            raise InputError(f"{key} must be a flat list such as 1,2,3, not {text!r:.60}")
        kinds = itertools.cycle([member for member in members if member is not ...] or [Any])
        items = [_convert(key, next(kinds), item) for item in re.findall(r"[^\s,]+", inner)]
        return items if origin is list else tuple(items)
    if origin is typing.Literal:
        return _choose(key, {str(member): member for member in members}, text)
    if isinstance(kind, enum.EnumType):
        return _choose(key, kind.__members__, text)
    try:
        if kind is bool:
            return _TRUTHS[text.lower()]
        return kind(text) if kind in (int, float, str) else guess_value(text)
    except (ValueError, KeyError):
        raise InputError(f"{key} must be {_WANTED[kind]}, not {text!r:.60}") from None


def _convert_to_any(key: str, kinds: Sequence[Any], text: str) -> Any:
    """A float could take a whole number, and a str anything, so they are tried last."""
    if NoneType in kinds and text.lower() == "none":
        return None
    *others, last = sorted((x for x in kinds if x is not NoneType), key=lambda x: (x is str, x is float))
    for kind in others:
        with contextlib.suppress(InputError):
            return _convert(key, kind, text)
    return _convert(key, last, text)


def _choose(key: str, choices: Mapping[str, Any], text: str) -> Any:
    by_name = {name.lower(): choice for name, choice in choices.items()}
    if text.lower() not in by_name:
        raise InputError(f"{key} must be one of {', '.join(by_name)}, not {text!r:.60}")
    return choices.get(text, by_name[text.lower()])
