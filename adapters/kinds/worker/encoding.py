"""What a function returns, as the JSON text of a reply."""

from __future__ import annotations

import sys
from json.encoder import encode_basestring_ascii as quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class NotPlain(Exception):
    pass


def as_text(value: Any) -> str:
    """The value as JSON. Nothing is coerced: the parent compares plain data."""
    kind = value.__class__
    if type(value) is int:
        return str(value)
    if issubclass(kind, dict):
        members: list[str] = []
        for name, item in value.items():
            if not isinstance(name, str):
                raise NotPlain("a dict with a key that is not text")
            members.append(f"{quoted(name)}:{quoted(item) if type(item) is str else as_text(item)}")
        return f"{{{','.join(members)}}}"
    if issubclass(kind, str):
        return quoted(value)
    if value is None or kind is bool:
        return "null" if value is None else "true" if value else "false"
    if issubclass(kind, (list, tuple)):
        return f"[{','.join([as_text(item) for item in value])}]"
    if issubclass(kind, int):
        return int.__repr__(value)
    if issubclass(kind, float):
        if value - value != 0:
            raise NotPlain(f"{value}, which JSON cannot hold")
        return float.__repr__(value)
    if issubclass(kind, (bytes, bytearray, memoryview)):
        return f'"{bytes(value).hex()}"'
    raise NotPlain(f"an object of type {kind.__name__}")


def without_limits(convert: Callable[[Any], Any], value: Any) -> Any:
    """Call `convert`, and again with Python's limits on depth and digits lifted if it hits one.

    The limits are then put back, so the library under test never runs without them.
    """
    try:
        return convert(value)
    except (ValueError, RecursionError):
        set_digits = getattr(sys, "set_int_max_str_digits", int)
        depth, digits = sys.getrecursionlimit(), getattr(sys, "get_int_max_str_digits", int)()
        sys.setrecursionlimit(depth + 11_000)
        set_digits(0)
        try:
            return convert(value)
        finally:
            sys.setrecursionlimit(depth)
            set_digits(digits)


def encode(value: Any) -> str:
    try:
        return without_limits(as_text, value)
    except RecursionError:
        raise NotPlain("itself, or is nested too deeply") from None


def member(name: str, text: str) -> str:
    return f'"{name}":{quoted(text)}}}'


def output_reply(result: Any) -> str:
    try:
        return f'"verdict":"valid","output":{encode(result)}}}'
    except NotPlain as error:
        why = f"the output holds {error}; return lists, dicts, text, bytes and finite numbers"
    # A coroutine or an iterator has not done its work yet. An exception or a false object may mean
    # rejection. So none of these counts as accepting the input.
    pending = any(hasattr(result, name) for name in ("__await__", "__next__", "__anext__"))
    if pending or isinstance(result, BaseException) or (hasattr(result, "__bool__") and not result):
        return member("malformed", why)
    return f'"verdict":"valid",{member("unreadable", why)}'


def own_reply(result: Any) -> str:
    kind = result.__class__
    if not issubclass(kind, dict) or not result or "id" in result:
        return member(
            "malformed", 'returns = "reply" needs a dict such as {"verdict": "valid"}, without "id"'
        )
    try:
        return encode(result)[1:]
    except NotPlain as error:
        return member("malformed", f"the reply holds {error}")
