"""The nine checks, in the order in which they decide."""

import hashlib
from collections.abc import Callable
from typing import Literal, TypeAlias

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from .state import State
from .wire import Envelope, canonical_body, form_problem, is_object

Verdict: TypeAlias = Literal[
    "malformed",
    "tampered",
    "unknown-signer",
    "bad-signature",
    "genesis-trace-mismatch",
    "unknown-parent",
    "parent-trace-mismatch",
    "replayed-nonce",
    "rejected-lineage-cycle",
    "valid",
]


def verify(envelope: object, state: State) -> Verdict:
    """The verdict on any parsed JSON value. The state is left as it is."""
    if not is_object(envelope):
        return "malformed"
    for verdict, fails in CHECKS.items():
        if fails(envelope, state):
            return verdict
    return "valid"


def accept(envelope: object, state: State) -> Verdict:
    """Verify, and record the envelope if it is valid: a forgery must not use up a nonce."""
    verdict = verify(envelope, state)
    if verdict == "valid" and is_object(envelope):
        state.record(envelope)
    return verdict


def _malformed(envelope: Envelope, _: State) -> bool:
    try:
        canonical_body(envelope)
    except ValueError:  # It has a lone surrogate, an integer over 2^53-1, an infinity or a NaN.
        return True
    return form_problem(envelope) is not None


def _tampered(envelope: Envelope, _: State) -> bool:
    return hashlib.sha256(canonical_body(envelope)).hexdigest() != envelope["id"]


def _unknown_signer(envelope: Envelope, state: State) -> bool:
    return envelope["from"] not in state.keys


def _bad_signature(envelope: Envelope, state: State) -> bool:
    key = Ed25519PublicKey.from_public_bytes(state.keys[envelope["from"]])
    try:
        key.verify(bytes.fromhex(envelope["sig"]), bytes.fromhex(envelope["id"]))
    except InvalidSignature:
        return True
    return False


def _genesis_trace_mismatch(envelope: Envelope, _: State) -> bool:
    return envelope["parent"] is None and envelope["trace"] != envelope["id"]


def _unknown_parent(envelope: Envelope, state: State) -> bool:
    return envelope["parent"] is not None and envelope["parent"] not in state.traces


def _parent_trace_mismatch(envelope: Envelope, state: State) -> bool:
    return envelope["parent"] is not None and envelope["trace"] != state.traces[envelope["parent"]]


def _replayed_nonce(envelope: Envelope, state: State) -> bool:
    return (envelope["from"], envelope["nonce"]) in state.replay_cache


def _lineage_cycle(envelope: Envelope, state: State) -> bool:
    if envelope["type"] != "birth":
        return False
    sender, child = envelope["from"], envelope["payload"]["child"]
    return child == sender or child in state.ancestors(sender)


# Each check may assume that those above it passed.
CHECKS: dict[Verdict, Callable[[Envelope, State], bool]] = {
    "malformed": _malformed,
    "tampered": _tampered,
    "unknown-signer": _unknown_signer,
    "bad-signature": _bad_signature,
    "genesis-trace-mismatch": _genesis_trace_mismatch,
    "unknown-parent": _unknown_parent,
    "parent-trace-mismatch": _parent_trace_mismatch,
    "replayed-nonce": _replayed_nonce,
    "rejected-lineage-cycle": _lineage_cycle,
}
