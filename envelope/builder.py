"""Collects the generator's vectors in the native format. It never works out a verdict."""

from typing import Any

from .mint import canonical, sha256_hex, sigil_of, signature


class Builder:
    """Vectors in the order written. Each takes the `tag` that is set when it is added."""

    def __init__(self) -> None:
        self.vectors: dict[str, dict[str, Any]] = {}
        self.tag = ""

    def signed(
        self,
        name: str,
        verdict: str,
        description: str,
        *,
        by: str = "alpha",
        after: str | None = None,
        child: str | None = None,
        given: list[str] | None = None,
        without: str | None = None,
        order: str = "utf-16-be",
        **members: Any,
    ) -> None:
        """Add an envelope that is hashed and signed as it stands, however wrong its members are.

        `after` names the parent's vector, which is also `given` unless that is stated. `child`
        names a key, and makes this a birth. `without` leaves a member out.
        """
        inputs: dict[str, Any] = {
            "v": 1,
            "type": "birth" if child else "message",
            "from": sigil_of(by),
            # The nonce comes from the name, so that adding a vector changes no other.
            "nonce": sha256_hex(name.encode())[:32],
            "ts": 1,
            "parent": None,
        }
        if after:
            inputs |= {"parent": self.id_of(after), "trace": self._trace_of(after)}
            given = [after] if given is None else given
        inputs["payload"] = {"child": sigil_of(child)} if child else {"text": "hello"}
        inputs |= members

        body = {member: value for member, value in inputs.items() if member != without}
        if inputs["parent"] is None:
            body["trace"] = None
        id_hex = sha256_hex(canonical(body, order))
        beside: dict[str, Any] = {"id_hex": id_hex, "sig_hex": signature(by, bytes.fromhex(id_hex))}
        if verdict != "malformed":
            beside["canonical_hex"] = canonical(body).hex()
        if without:
            beside["patch"] = [{"op": "remove", "path": f"/{without}"}]
        if given:
            beside["given"] = given
        self._add(name, verdict, description, inputs, beside)

    def derived(
        self,
        name: str,
        verdict: str,
        description: str,
        base: str,
        members: dict[str, Any] | None = None,
        **beside: Any,
    ) -> None:
        """Add a variation of `base`, which keeps its id and signature unless they are stated."""
        self._add(name, verdict, description, {"based_on": base, **(members or {})}, beside)

    def id_of(self, name: str) -> str:
        return self.vectors[name]["id_hex"]

    def sig_of(self, name: str) -> str:
        return self.vectors[name]["sig_hex"]

    def nonce_of(self, name: str) -> str:
        return self.vectors[name]["inputs"]["nonce"]

    def _trace_of(self, name: str) -> str:
        return self.vectors[name]["inputs"].get("trace", self.id_of(name))

    def _add(
        self,
        name: str,
        verdict: str,
        description: str,
        inputs: dict[str, Any],
        beside: dict[str, Any],
    ) -> None:
        if name in self.vectors:
            raise ValueError(f"two vectors are named {name}")
        self.vectors[name] = {
            "id": name,
            "description": description,
            "tags": [self.tag],
            "inputs": inputs,
            **beside,
            "expected": {"verdict": verdict},
        }
