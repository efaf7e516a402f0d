"""The library as vecrun calls it: `python = "vecrun.envelope:handle"`, `returns = "reply"`."""

from contextlib import suppress
from typing import Any

from .signer import Signer
from .state import State
from .verifier import verify
from .wire import canonical_body, is_object


def handle(request: dict[str, Any]) -> dict[str, Any]:
    """The reply to one input of the envelope profile. Nothing is kept between calls."""
    match op := request.get("op"):
        case "verify":
            return _verify(request["envelope"], _state(request))
        case "derive_key":
            signer = Signer(bytes.fromhex(request["seed_hex"]))
            output = {"public_key_hex": signer.public_key.hex(), "sigil": signer.sigil}
            return {"verdict": "valid", "output": output}
        case _:
            # The reference has every op, so answering `unsupported` would only hide a typo.
            raise ValueError(f'unknown op {op!r}: expected "verify" or "derive_key"')


def _verify(envelope: object, state: State) -> dict[str, Any]:
    reply: dict[str, Any] = {"verdict": verify(envelope, state)}
    if is_object(envelope):
        with suppress(ValueError):  # Some malformed envelopes have no canonical form.
            reply["detail"] = {"canonical_hex": canonical_body(envelope).hex()}
    return reply


def _state(request: dict[str, Any]) -> State:
    state = State()
    state.keys = {sigil: bytes.fromhex(key) for sigil, key in request["keys"].items()}
    state.replay_cache = {(sender, nonce) for sender, nonce in request["replay_cache"]}
    state.traces = dict(request["traces"])
    for parent, child in request["lineage"]:
        state.record_birth(parent, child)
    return state
