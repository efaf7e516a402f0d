"""The edits that make a derived input: RFC 6902 patches and `$key` references."""

import re
from collections.abc import Mapping
from typing import Any

from ..base.errors import VecrunError, counted, suggest
from ..base.jsontext import dumps, show
from ..base.limits import Limits
from ..base.values import depth, is_array, is_object, pointer_steps, same
from ..vectors.keys import Key

_POINTER = re.compile(r"(/([^~/]|~[01])*)*")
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
    """A new value that shares with `value` all that the patch leaves alone."""
    for number, operation in enumerate(operations):
        try:
            _check(operation)
            value = _apply(value, operation, limits)
        except VecrunError as error:
            raise error.at(f"patch[{number}]") from None
    return value


def _apply(value: Any, operation: dict[str, Any], limits: Limits) -> Any:
    """Only single edits go to the library: its `test` takes true for 1, and its `copy` is deep."""
    kind, path = operation["op"], operation["path"]
    if kind in ("test", "remove", "replace"):
        found = _value_at(value, path)
        if kind == "test":
            if not same(found, operation["value"]):
                raise VecrunError(f'the test fails: the value at "{path}" is {show(found)}')
            return value
        if kind == "remove":
            return _edit(value, "remove", path)
    placed = _value_at(value, operation["from"]) if kind in ("move", "copy") else operation["value"]
    if kind == "move":
        if path.startswith(f"{operation['from']}/"):
            raise VecrunError("a value cannot be moved into itself")
        value = _edit(value, "remove", operation["from"]) if path else value
    if path.count("/") + depth(placed) > limits.nesting:
        raise limits.exceeded("nesting", "the nesting of the patched input")
    value = _edit(value, "replace" if kind == "replace" else "add", path, placed)
    if kind == "copy" and len(dumps(value)) > limits.vector_bytes:
        raise limits.exceeded("vector_bytes", "the size of the patched input")
    return value


def _edit(value: Any, kind: str, path: str, placed: Any = None) -> Any:
    import jsonpatch  # pyright: ignore[reportMissingTypeStubs]

    if not path:
        if kind == "remove":
            raise VecrunError("the whole input cannot be removed")
        return placed
    above, _, last = path.rpartition("/")
    parent = _value_at(value, above)
    if is_array(parent):
        if last != "-" and _index(last, len(parent) + 1) is None:
            raise VecrunError(f'"{path}" is no place in a list of {counted(len(parent), "item")}')
    elif not is_object(parent):
        raise VecrunError(f'"{above}" is {show(parent, 60)}, which has no members')
    elif kind == "replace":
        kind = "add"  # the same for a member that exists, and the library cannot replace "-"
    value = value.copy()
    node = value
    for step in pointer_steps(above):
        key: Any = int(step) if is_array(node) else step
        node[key] = node[key].copy()
        node = node[key]
    library: Any = jsonpatch
    return library.apply_patch(value, [{"op": kind, "path": path, "value": placed}], in_place=True)


def _check(operation: dict[str, Any]) -> None:
    kind = operation.get("op")
    if not isinstance(kind, str) or kind not in _OPERANDS:
        raise VecrunError(f"there is no op {show(kind)}", suggest(str(kind), _OPERANDS))
    for name in ("path", _OPERANDS[kind]):
        if name not in operation:
            raise VecrunError(f'{kind} needs the member "{name}"')
        text = operation[name]
        if name != "value" and not (isinstance(text, str) and _POINTER.fullmatch(text)):
            raise VecrunError(f'"{name}" is a JSON Pointer such as "/a/0", not {show(text)}')


def _value_at(value: Any, path: str) -> Any:
    for step in pointer_steps(path):
        if is_object(value) and step in value:
            value = value[step]
        elif is_array(value) and (index := _index(step, len(value))) is not None:
            value = value[index]
        else:
            raise VecrunError(f'there is nothing at "{path}"')
    return value


def _index(step: str, length: int) -> int | None:
    return int(step) if re.fullmatch(r"0|[1-9][0-9]{0,17}", step) and int(step) < length else None
