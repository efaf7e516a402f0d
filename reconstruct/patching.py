"""A vector's `edit` or `patch` (RFC 6902), applied by the jsonpatch library within our limits.

A long chain of derived vectors must not copy its base at each link. So a patched value shares
with its base all that the patch leaves alone, and nothing that is shared is ever changed.
"""

import copy
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import jsonpatch  # pyright: ignore[reportMissingTypeStubs]
import jsonpointer  # pyright: ignore[reportMissingTypeStubs]

from ..base.errors import VecrunError, counted, suggest
from ..base.jsontext import show
from ..base.limits import Limits
from ..base.pointers import pointer, pointer_steps, value_at
from ..base.values import ABSENT, depth, is_array, is_object, same

_SizeOf = Callable[[Any], int]
_library: Any = jsonpatch
_POINTER = re.compile(r"(/([^~/]|~[01])*)*")
_OPERANDS = {
    "add": "value",
    "replace": "value",
    "test": "value",
    "move": "from",
    "copy": "from",
    "remove": "path",
}


class _CopyingPointer(jsonpointer.JsonPointer):
    """Copies each object or array on its way, so that the library edits only our own copies."""

    def walk(self, doc: Any, part: Any) -> Any:
        standard: Any = super()
        child = standard.walk(doc, part)
        if is_object(child) or is_array(child):
            child = doc[standard.get_part(doc, part)] = child.copy()
        return child


class _Shared(NamedTuple):
    """A value to insert. The library's deep copy of it is the value itself."""

    value: Any

    def __deepcopy__(self, _memo: object) -> Any:
        return self.value


def apply_patch(
    value: Any, operations: list[dict[str, Any]], member: str, limits: Limits, size_of: _SizeOf
) -> Any:
    """`member` is the name under which the vector states the operations."""
    if isinstance(value, bytes):
        raise VecrunError("its input is bytes, which cannot be patched")
    for number, operation in enumerate(operations):
        try:
            _check(operation)
            value = _apply(value, operation, limits, size_of)
        except VecrunError as error:
            raise error.at(f"{member}[{number}]") from None
    return value


def _apply(value: Any, operation: dict[str, Any], limits: Limits, size_of: _SizeOf) -> Any:
    kind, path = operation["op"], operation["path"]
    origin = operation["from"] if kind in ("move", "copy") else path
    found = value_at(value, origin)
    if found is ABSENT and kind != "add":
        raise VecrunError(f'there is nothing at "{origin}"', _nearest(value, origin))
    if kind == "test":
        # Numbers are compared as outputs are, which the library cannot do for long fractions.
        if not same(found, operation["value"]):
            raise VecrunError(f'the test fails: the value at "{path}" is {show(found)}')
        return value
    placed = found if kind in ("move", "copy") else operation.get("value")
    if path.count("/") + depth(placed) > limits.nesting:
        raise limits.exceeded("nesting", "the nesting of the patched input")
    edit = operation | {"op": "add" if kind == "copy" else kind, "value": _Shared(placed)}
    try:
        step = _library.JsonPatch.operations[edit["op"]](edit, pointer_cls=_CopyingPointer)
        patched = step.apply(copy.copy(value))
    except (_library.JsonPatchException, jsonpointer.JsonPointerException):
        raise VecrunError(_why_refused(value, operation), _nearest(value, path)) from None
    if kind == "copy" and size_of(patched) > limits.vector_bytes:
        raise limits.exceeded("vector_bytes", "the size of the patched input")
    return patched


def _nearest(value: Any, path: str) -> str | None:
    """The first member on the way to `path` that is missing, and what stands in its place."""
    walked: list[str] = []
    for step in pointer_steps(path):
        owner = value_at(value, pointer(walked))
        if is_object(owner) and step not in owner:
            name = f'"{pointer(walked)}"' if walked else "the input"
            return f'{name} has no "{step}"; {suggest(step, owner)}'
        walked.append(step)
    return None


def _why_refused(value: Any, operation: dict[str, Any]) -> str:
    path = operation["path"]
    if not path:
        return "the whole input cannot be removed"
    if operation["op"] == "move" and path.startswith(f"{operation['from']}/"):
        return "a value cannot be moved into itself"
    above = path.rpartition("/")[0]
    if (parent := value_at(value, above)) is ABSENT:
        return f'there is nothing at "{above}"'
    if is_array(parent):
        return f'"{path}" is no place in a list of {counted(len(parent), "item")}'
    return f'"{above}" is {show(parent, 60)}, which has no members'


def _check(operation: Any) -> None:
    kind = operation.get("op") if is_object(operation) else None  # `$key` can make it a text.
    if not isinstance(kind, str) or kind not in _OPERANDS:
        raise VecrunError(f"there is no op {show(kind)}", suggest(str(kind), _OPERANDS))
    for name in ("path", _OPERANDS[kind]):
        if name not in operation:
            raise VecrunError(f'{kind} needs the member "{name}"')
        text = operation[name]
        if name != "value" and not (isinstance(text, str) and _POINTER.fullmatch(text)):
            raise VecrunError(f'"{name}" is a JSON Pointer such as "/a/0", not {show(text)}')
