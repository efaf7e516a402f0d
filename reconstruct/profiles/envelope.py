"""The signed-envelope profile. It trusts the stored id and signature: it never hashes a body."""

import hashlib
from collections.abc import Iterable
from typing import Any

from ...base.errors import VecrunError, suggest
from ...base.values import is_array, is_object
from ...vectors.keys import Key
from ...vectors.profile import Draft, Profile


class EnvelopeProfile(Profile):
    members = ("id_hex", "sig_hex", "canonical_hex", "known_keys")
    inherited = ("known_keys",)
    key_members = ("sigil",)
    clue_member = "canonical_hex"

    def check_key(self, key: Key) -> None:
        if key.algorithm != "ed25519":
            raise ValueError("the envelope profile takes only Ed25519 keys")
        sigil = "sg1" + hashlib.sha256(key.public_key).digest()[:20].hex()
        if key.members.get("sigil") != sigil:
            stated = key.members.get("sigil", "missing")
            raise ValueError(f"its sigil is {stated}, but public_key_hex gives {sigil}")

    def key_vectors(self, key: Key) -> Iterable[dict[str, Any]]:
        if key.seed is not None:
            output = {"public_key_hex": key.public_key.hex(), "sigil": key.members["sigil"]}
            asked = {"op": "derive_key", "seed_hex": key.seed.hex()}
            yield {"id": f"key/{key.name}", "input": asked, "expected": {"output": output}}

    def message(self, inputs: dict[str, Any], draft: Draft) -> Any:
        envelope = dict(inputs)
        for name in ("id_hex", "sig_hex", "canonical_hex"):
            if not isinstance(draft.members.get(name, ""), str):
                raise ValueError(f"{name} must be text")
        for name in ("id", "sig"):
            if f"{name}_hex" in draft.members:
                envelope[name] = draft.members[f"{name}_hex"]
            elif name not in envelope and "malformed" not in draft.verdicts:
                raise ValueError(f'the member "{name}_hex" is missing')
        if envelope.get("parent") is None and "id_hex" in draft.members:
            envelope.setdefault("trace", envelope["id"])
        return envelope

    def request(self, message: Any, given: list[Any], draft: Draft) -> tuple[Any, list[Any]]:
        accepted = [*given, message] if draft.repeats else given
        pairs = {(_text(one, "from"), _text(one, "nonce")): None for one in accepted}
        births = [envelope for envelope in given if envelope.get("type") == "birth"]
        asked = {
            "op": "verify",
            "envelope": message,
            "keys": {key.members["sigil"]: key.public_key.hex() for key in _known_keys(draft)},
            "replay_cache": [list(pair) for pair in pairs],
            "traces": {_text(envelope, "id"): _text(envelope, "trace") for envelope in given},
            "lineage": [[birth["from"], _text(birth.get("payload"), "child")] for birth in births],
        }
        return asked, []


def _text(owner: Any, name: str) -> str:
    if not (is_object(owner) and isinstance(owner.get(name), str)):
        raise ValueError(f'an envelope that counts as accepted before has no "{name}"')
    return owner[name]


def _known_keys(draft: Draft) -> list[Key]:
    names = draft.members.get("known_keys", list(draft.keys))
    if not is_array(names) or not all(isinstance(name, str) for name in names):
        raise ValueError("known_keys must be a list of key names")
    for name in names:
        if name not in draft.keys:
            raise VecrunError(f'known_keys: there is no key "{name}"', suggest(name, draft.keys))
    return [draft.keys[name] for name in names]
