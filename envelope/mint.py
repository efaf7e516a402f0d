"""The generator's own canonical form, hashing and signing.

Nothing here comes from the verifier or from its RFC 8785 library, so a mistake on one side fails
a vector instead of cancelling out. It also signs what the verifier must refuse.
"""

import hashlib
import json
from decimal import Decimal
from typing import Any, cast

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

# RFC 8032, section 7.1: TEST 1, TEST 2, TEST 3 and TEST 1024. Public, so never for real use.
SEEDS = {
    "alpha": "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
    "beta": "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb",
    "gamma": "c5aa8df43f9f837bedb7442f31dcb7b166d38535076f094b85ce3a2e0b4458f7",
    "delta": "f5e5767cf153319517630f226876b86c8160cc583bc013744c6bf255f5cc0ee5",
}


def sha256_hex(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def public_key(name: str) -> bytes:
    return _private_key(name).public_key().public_bytes_raw()


def sigil_of(name: str) -> str:
    return f"sg1{sha256_hex(public_key(name))[:40]}"


def signature(name: str, message: bytes) -> str:
    return _private_key(name).sign(message).hex()


def canonical(value: object, order: str = "utf-16-be") -> bytes:
    """RFC 8785, with members ordered by their bytes in the encoding `order`.

    A lone surrogate is escaped and a huge integer is written out, as a lax signer would.
    """
    return _write(value, order).encode("utf-8", "backslashreplace")


def _private_key(name: str) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(SEEDS[name]))


def _write(value: object, order: str) -> str:
    if isinstance(value, dict):
        members = cast("dict[str, Any]", value)
        names = sorted(members, key=lambda name: name.encode(order, "surrogatepass"))
        pairs = (f"{_write(name, order)}:{_write(members[name], order)}" for name in names)
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ",".join(_write(item, order) for item in cast("list[Any]", value)) + "]"
    if isinstance(value, float):
        return _number(value)
    return json.dumps(value, ensure_ascii=False)


def _number(value: float) -> str:
    """ECMAScript's spelling: the shortest digits, with an exponent only outside 1e-6 to 1e21."""
    if value == 0:
        return "0"
    shortest = Decimal(repr(value)).normalize()
    return format(shortest, "f" if 1e-6 <= abs(value) < 1e21 else "e")
