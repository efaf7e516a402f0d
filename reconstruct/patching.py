"""The edits that make a derived input: RFC 6902 patches and `$key` references."""

from collections.abc import Mapping
from typing import Any

from ..vectors.errors import VecrunError, suggest
from ..vectors.jsontext import dumps, show
from ..vectors.keys import Key
from ..vectors.limits import Limits
from ..vectors.values import depth, is_array, is_object, pointer_steps, same

_OPERANDS = {
    "add": "value",
    "replace": "value",
    "test": "value",
    "move": "from",
    "copy": "from",
    "remove": "path",
}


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


def apply_patch(value: Any, operations: list[dict[str, Any]], limits: Limits) -> Any:
    import jsonpatch  # pyright: ignore[reportMissingTypeStubs]
    import jsonpointer  # pyright: ignore[reportMissingTypeStubs]

    library: Any = jsonpatch
    value = _unshared(value)
    for number, operation in enumerate(operations):
        try:
            _check(operation)
            if operation["op"] == "test":
                # The library's own test takes true for 1.
                if not same(found := _value_at(value, operation["path"]), operation["value"]):
                    raise VecrunError(f"the test fails: the value is {show(found)}")
                continue
            if "from" in operation and operation["op"] in ("move", "copy"):
                _value_at(value, operation["from"])
            value = library.apply_patch(value, [_unshared(operation)], in_place=True)
            if operation["op"] == "copy" and len(dumps(value)) > limits.vector_bytes:
                raise limits.exceeded("vector_bytes", "the size of the patched input")
            if operation["op"] != "remove" and depth(value) > limits.nesting:
                raise limits.exceeded("nesting", "the nesting of the patched input")
        except VecrunError as error:
            raise error.at(f"patch[{number}]") from None
        except (library.JsonPatchException, jsonpointer.JsonPointerException, TypeError) as error:
            what = f'patch[{number}] ({operation["op"]} "{operation["path"]}") does not apply'
            raise VecrunError(f"{what}: {str(error)[:200]}") from None
    return value


def _check(operation: dict[str, Any]) -> None:
    kind = operation.get("op")
    if not isinstance(kind, str) or kind not in _OPERANDS:
        raise VecrunError(f"there is no op {show(kind)}", suggest(str(kind), _OPERANDS))
    for name in ("path", _OPERANDS[kind]):
        if name not in operation:
            raise VecrunError(f'{kind} needs the member "{name}"')
        text = operation[name]
        if name != "value" and not (isinstance(text, str) and text[:1] in ("", "/")):
            raise VecrunError(f'"{name}" is a JSON Pointer such as "/a/0", not {show(text)}')


def _value_at(value: Any, path: str) -> Any:
    for step in pointer_steps(path):
        if is_object(value) and step in value:
            value = value[step]
        elif is_array(value) and step in map(str, range(len(value))):
            value = value[int(step)]
        else:
            raise VecrunError(f'there is nothing at "{path}"')
    return value


def _unshared(value: Any) -> Any:
    """A copy in which no two places are one object, as they can be after YAML's aliases."""
    if is_object(value):
        return {name: _unshared(member) for name, member in value.items()}
    return [_unshared(member) for member in value] if is_array(value) else value
