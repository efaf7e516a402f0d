"""The sender's side: build a body, then sign it."""

import copy
import hashlib
import os
from typing import Any, Literal

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from .wire import Envelope, canonical_body, form_problem, sigil


def build(
    payload: Any,
    *,
    ts: int,
    parent: Envelope | None = None,
    kind: Literal["message", "birth"] = "message",
    nonce: bytes | None = None,
) -> Envelope:
    """An unsigned body: a genesis, or the successor of `parent`. The nonce defaults to random."""
    return {
        "v": 1,
        "type": kind,
        "nonce": (os.urandom(16) if nonce is None else nonce).hex(),
        "ts": ts,
        "parent": None if parent is None else parent["id"],
        "trace": None if parent is None else parent["trace"],
        "payload": payload,
    }


class Signer:
    """An Ed25519 key, made from its 32-byte seed."""

    def __init__(self, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public_key: bytes = self._key.public_key().public_bytes_raw()
        self.sigil: str = sigil(self.public_key)

    def sign(self, body: Envelope) -> Envelope:
        """The body as an envelope from this key. Raises ValueError if that would be malformed."""
        # The body is copied, so that later edits to the payload cannot break the signature.
        envelope = copy.deepcopy(body) | {"from": self.sigil}
        digest = hashlib.sha256(canonical_body(envelope)).digest()
        envelope |= {"id": digest.hex(), "sig": self._key.sign(digest).hex()}
        if envelope.get("parent") is None:
            envelope["trace"] = envelope["id"]
        if problem := form_problem(envelope):
            raise ValueError(f"cannot sign a malformed envelope: {problem}")
        return envelope
