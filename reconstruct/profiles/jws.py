"""The `jws` profile, which signs a header and claims as a compact JWS (RFC 7515)."""

from typing import Any

from ...base.errors import VecrunError, suggest
from ...base.jsontext import dumps, show
from ...base.slips import slip_among
from ...base.values import is_object
from ...vectors.key_algorithms import base64url
from ...vectors.profile import Draft, Profile

_STATED = ("signer", "header", "claims")
_PARTS = (*_STATED, "signature")


class JwsProfile(Profile):
    def __init__(self) -> None:
        self.sent_form = _as_request
        self._sound_bases: dict[int, dict[str, Any]] = {}
        """By id, the bases whose signatures were checked. Holding one keeps its id from reuse."""
        self._last_signed: tuple[Any, str] = (object(), "")
        """A message and its signing input. Mostly its request comes next, and needs that too."""

    def message(self, inputs: dict[str, Any], draft: Draft) -> Any:
        if _has_its_token(inputs):
            return inputs
        _require(inputs, _STATED)
        base = draft.base if is_object(draft.base) and "signature" in draft.base else None
        if base and _signed_parts(inputs) == _signed_parts(base):
            return inputs
        if "signature" in inputs and not (base and inputs["signature"] == base["signature"]):
            hint = 'change it afterwards, with a "patch" of /signature'
            raise VecrunError('it states a "signature", which signing would replace', hint)
        if base:
            self._refuse_tampered(base, draft)
        signing_input = _signing_input(inputs)
        message = inputs | {"signature": _signature(inputs["signer"], signing_input, draft)}
        self._last_signed = message, signing_input
        return message

    def request(self, message: Any, given: list[Any], draft: Draft) -> tuple[Any, list[Any]]:
        signed, signing_input = self._last_signed
        asked = _with_token(message, signing_input) if message is signed else _as_request(message)
        return asked, given + [asked] * draft.repeats

    def _refuse_tampered(self, base: dict[str, Any], draft: Draft) -> None:
        """Signing is deterministic, so a base is sound if signing it gives its own signature."""
        if id(base) in self._sound_bases:
            return
        try:
            _require(base, _STATED)
            is_sound = _signature(base["signer"], _signing_input(base), draft) == base["signature"]
        except VecrunError:  # A patch has taken away what the base was signed with.
            is_sound = False
        if not is_sound:
            raise VecrunError(
                "it changes the signer, header or claims of a base that was tampered with, and "
                "signing it again would repair that",
                'make the change with "patch", or base this vector on one that is not patched',
            )
        self._sound_bases[id(base)] = base


def _has_its_token(message: dict[str, Any]) -> bool:
    """Whether the vector states a token that was made elsewhere, so that nothing is signed."""
    if "token" not in message:
        return False
    if parts := [name for name in _PARTS if name in message]:
        hint = 'rename the member, or state the "token" without signer, header and claims'
        raise VecrunError(f'it has "{parts[0]}" and "token", which the profile would replace', hint)
    return True


def _require(message: dict[str, Any], names: tuple[str, ...]) -> None:
    for name in names:
        if name not in message:
            hint = 'under the jws profile, "inputs" has "signer", "header" and "claims"'
            if near := slip_among(name, message):
                hint = f'is "{near}" meant to be "{name}"?'
            raise VecrunError(f'the member "{name}" is missing', hint)


def _signed_parts(message: dict[str, Any]) -> bytes:
    """As bytes, because the order of members is signed too, and to Python true equals 1."""
    return dumps([message.get(name) for name in _STATED])


def _signing_input(message: dict[str, Any]) -> str:
    return f"{base64url(dumps(message['header']))}.{base64url(dumps(message['claims']))}"


def _signature(signer: Any, signing_input: str, draft: Draft) -> str:
    if not isinstance(signer, str) or signer not in draft.keys:
        raise VecrunError(
            f"signer: there is no key {show(signer)}", suggest(str(signer), draft.keys)
        )
    return base64url(draft.keys[signer].sign(signing_input.encode()))


def _as_request(message: Any) -> Any:
    """The finished message, with the token in place of its parts."""
    if not is_object(message):
        raise VecrunError(
            f"its input is {show(message, 60)}, where the jws profile needs an object"
        )
    if _has_its_token(message):
        return message
    _require(message, ("header", "claims"))
    if not isinstance(message.get("signature"), str):
        hint = 'for a token without a signature, replace /signature with ""'
        raise VecrunError('its "signature" is no longer text', hint)
    return _with_token(message, _signing_input(message))


def _with_token(message: dict[str, Any], signing_input: str) -> dict[str, Any]:
    asked = {"token": f"{signing_input}.{message['signature']}", **message}
    for name in _PARTS:
        asked.pop(name, None)
    return asked
