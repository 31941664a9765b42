"""The walk and the form by which a book of format 1 knew its game. Nothing here may change.

It knew the rules by their bytecode, and guessed by names alone which tables are caches.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from types import FunctionType
from typing import Any

from parsearch.reflection.anatomy import is_random_generator
from parsearch.reflection.bytecode import Reading, read_code
from parsearch.reflection.form import StrictForm
from parsearch.reflection.reach import Reach
from parsearch.reflection.walk import Fingerprint


class Format1Reach(Reach):
    _note_module_on_path = Fingerprint._note_module_on_path

    @staticmethod
    def _in_order(classes: Sequence[type]) -> Sequence[type]:
        return classes

    def _is_own(self, module: str | None) -> bool:
        return (module or "").startswith("parsearch.adapters") or Fingerprint._is_own(self, module)

    @property
    def habits(self) -> Mapping[FunctionType, Reading]:
        functions = [each for each in self.objects.values() if type(each) is FunctionType]
        return {each: read_code(each.__code__) for each in functions if self._is_entered(each.__module__)}

    def _only_counted(self) -> set[str]:
        return set()

    def _is_cache(self, name: str, value: object, *, is_global: bool) -> bool:
        readings = [read_code(writer.__code__) for writer in self.writers]
        is_filled = any(
            name == filled and is_global == (not owner) for each in readings for owner, filled in each.filled
        )
        is_rebound = is_global and any(name in each.rebound for each in readings)
        return is_rebound or (is_filled and isinstance(value, dict | list | set))

    def _follow(self, names: Mapping[str, Any], name: str) -> None:
        if not self._is_cache(name, names.get(name), is_global=isinstance(names, dict)):
            Fingerprint._follow(self, names, name)

    def _counts(self, owner: type, name: str) -> bool:
        return not self._is_cache(name, vars(owner)[name], is_global=False)

    def _enter_content(self, value: Any) -> None:
        Fingerprint._enter_data(self, value)

    def _enter_code(self, function: FunctionType) -> None:
        Fingerprint._enter_function(self, function)

    def _enter_fields(self, owner: Any) -> None:
        pass

    def _follow_computed_names(self, function: FunctionType, reading: Reading) -> None:
        pass


class Format1Form(StrictForm):
    """Instances and sets stand where they are met, and a list in two places is written twice."""

    def of_attributes(self, attributes: Mapping[str, Any], unordered: Collection[str] = ()) -> str:
        def spell(name: str, value: Any) -> str:
            is_unordered = name in unordered and type(value) is dict
            return f"dict{self._in_any_order(list(value.items()))}" if is_unordered else self.spell(value)

        return "".join(f";{name}={spell(name, attributes[name])}" for name in sorted(attributes))

    def _container(self, value: Any) -> str:
        return self._content(value)

    def _type_of_number(self, number: Any) -> str:
        return ""

    def _kind_of_dict(self, mapping: Any) -> str:
        return type(mapping).__name__

    def _in_any_order(self, members: Collection[Any]) -> str:
        return f"{{{self._each(sorted(members, key=self._sketch))}}}"

    def _code(self, code: Any) -> str:
        return f"<{self._name_of(code)}>"

    def _instance(self, value: Any) -> str:
        return "random" if is_random_generator(value) else super()._instance(value)

    def _read_later(self, instance: Any) -> str:
        return self._read_numbered(instance)
