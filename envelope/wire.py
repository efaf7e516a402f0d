"""The form of an envelope, and the bytes that its id covers."""

import hashlib
import re
from collections.abc import Callable
from typing import Any, TypeAlias, TypeGuard

import rfc8785

Envelope: TypeAlias = dict[str, Any]

_MAX_INTEGER = 2**53 - 1


def sigil(public_key: bytes) -> str:
    """The name under which the holder of a raw Ed25519 public key sends."""
    return "sg1" + hashlib.sha256(public_key).digest()[:20].hex()


def canonical_body(envelope: Envelope) -> bytes:
    """The bytes that `id` is the hash of. Raises ValueError if RFC 8785 cannot write them."""
    body = {name: value for name, value in envelope.items() if name not in ("id", "sig")}
    if body.get("parent") is None:
        body["trace"] = None  # A genesis's trace is its id, and an id cannot cover itself.
    return rfc8785.dumps(body)


def is_object(value: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict)


def form_problem(envelope: Envelope) -> str | None:
    """What is wrong with the members, if anything. `canonical_body` checks the other values."""
    for name, fits in _MEMBERS.items():
        if name not in envelope:
            return f'"{name}" is missing'
        if not fits(envelope[name]):
            return f'"{name}" has the wrong form'
    if len(envelope) != len(_MEMBERS):
        return "there is an extra member"
    payload = envelope["payload"]
    if envelope["type"] == "birth" and not (is_object(payload) and _is_sigil(payload.get("child"))):
        return 'the payload of a birth must be an object whose "child" is a sigil'
    return None


def _text(pattern: str) -> Callable[[object], bool]:
    matches = re.compile(pattern).fullmatch  # `$` would let a trailing newline through.
    return lambda value: isinstance(value, str) and matches(value) is not None


def _is_whole_number(value: object) -> bool:
    # JSON has one kind of number, so 1.0 counts; Python's bool is an int, but JSON's is not.
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return 0 <= value <= _MAX_INTEGER and value == int(value)


_is_sigil = _text("sg1[0-9a-f]{40}")
_is_id = _text("[0-9a-f]{64}")

_MEMBERS: dict[str, Callable[[object], bool]] = {
    "v": lambda value: _is_whole_number(value) and value == 1,
    "type": _text("message|birth"),
    "from": _is_sigil,
    "nonce": _text("[0-9a-f]{32}"),
    "ts": _is_whole_number,
    "parent": lambda value: value is None or _is_id(value),
    "trace": _is_id,
    "payload": lambda _: True,
    "id": _is_id,
    "sig": _text("[0-9a-f]{128}"),
}
