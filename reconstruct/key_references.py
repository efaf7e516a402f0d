"""`{"$key": NAME, "as": FORM}`, which stands for a key of the suite in an input."""

from collections.abc import Mapping
from typing import Any

from ..base.errors import VecrunError, suggest
from ..base.jsontext import show
from ..base.values import is_array, is_object
from ..vectors.keys import Key


def resolve_keys(value: Any, keys: Mapping[str, Key], used: set[str]) -> Any:
    if is_array(value):
        return [resolve_keys(member, keys, used) for member in value]
    if not is_object(value):
        return value
    if "$key" not in value:
        return {name: resolve_keys(member, keys, used) for name, member in value.items()}
    name = value["$key"]
    if not isinstance(name, str) or name not in keys:
        raise VecrunError(f"there is no key {show(name)}", suggest(str(name), keys))
    if value.keys() != {"$key", "as"}:
        hint = f'write {{"$key": "{name}", "as": "public_key_hex"}}'
        raise VecrunError('a key reference has the members "$key" and "as", and no others', hint)
    used.add(name)
    return keys[name].form(value["as"])
