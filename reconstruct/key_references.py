"""`{"$key": NAME, "as": FORM}`, which stands for a key of the suite in an input."""

from collections.abc import Mapping
from typing import Any

from ..base.errors import VecrunError, suggest
from ..base.jsontext import show
from ..base.values import is_object
from ..vectors.keys import Key

_CONTAINERS = (dict, list)


class KeyReferences:
    def __init__(self, keys: Mapping[str, Key]) -> None:
        self._keys = keys
        self.used: set[str] = set()
        self._forms: dict[tuple[str, str], Any] = {}

    def resolve(self, value: Any) -> Any:
        """A copy of an object or an array, with each reference replaced."""
        copy = value.copy()
        if type(value) is list:
            places = enumerate(copy)
        elif "$key" in value:
            return self._form(value)
        else:
            places = copy.items()
        for step, member in places:
            if type(member) in _CONTAINERS:
                copy[step] = self.resolve(member)
        return copy

    def _form(self, reference: dict[str, Any]) -> Any:
        name = reference["$key"]
        if not isinstance(name, str) or name not in self._keys:
            raise VecrunError(f"there is no key {show(name)}", suggest(str(name), self._keys))
        if len(reference) != 2 or "as" not in reference:
            hint = f'write {{"$key": "{name}", "as": "public_key_hex"}}'
            message = 'a key reference has the members "$key" and "as", and no others'
            raise VecrunError(message, hint)
        if (which := (name, str(reference["as"]))) not in self._forms:
            self._forms[which] = self._keys[name].form(reference["as"])
            self.used.add(name)
        form = self._forms[which]
        return dict(form) if is_object(form) else form
