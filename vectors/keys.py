"""Keys, made both ways: from the seed, and from the raw public bytes."""

import base64
from collections.abc import Mapping
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from ..base.errors import VecrunError, suggest
from ..base.shapes import convert

_JWK_CURVES = {
    "ed25519": "Ed25519",
    "ed448": "Ed448",
    "x25519": "X25519",
    "p-256": "P-256",
    "secp256k1": "secp256k1",
}
_GROUP_ORDERS = {
    "p-256": 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
    "secp256k1": 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141,
}
_SEC1 = tuple(_GROUP_ORDERS)
_FORMS = ("public_key_hex", "seed_hex", "public_key_pem", "public_key_jwk")


class _KeySpec(Struct, forbid_unknown_fields=True):
    algorithm: str
    public_key_hex: str
    seed_hex: str | UnsetType = UNSET


class Key(Struct, frozen=True):
    """A suite's key. `members` holds what its profile adds."""

    name: str
    algorithm: str
    public_key: bytes
    seed: bytes | None
    members: Mapping[str, Any]

    def form(self, name: Any) -> Any:
        if name == "public_key_hex":
            return self.public_key.hex()
        if name == "seed_hex":
            if self.seed is None:
                raise VecrunError(f'the key "{self.name}" has no seed_hex')
            return self.seed.hex()
        if name == "public_key_jwk":
            return self._jwk()
        if name == "public_key_pem":
            from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

            key = _import_public(self.algorithm, self.public_key)
            return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
        raise VecrunError(f'a key cannot stand "as" {name}', suggest(str(name), _FORMS))

    def _jwk(self) -> dict[str, str]:
        def text(data: bytes) -> str:
            return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

        curve = _JWK_CURVES[self.algorithm]
        if self.algorithm not in _SEC1:
            return {"kty": "OKP", "crv": curve, "x": text(self.public_key)}
        point = _import_public(self.algorithm, self.public_key).public_numbers()
        x, y = point.x.to_bytes(32), point.y.to_bytes(32)
        return {"kty": "EC", "crv": curve, "x": text(x), "y": text(y)}


def read_hex(text: str, what: str) -> bytes:
    try:
        data = bytes.fromhex(text)
    except ValueError:
        data = None
    if data is None or len(text) != 2 * len(data):  # `fromhex` passes over white space.
        raise VecrunError(f"{what} is not hex", "write two hex digits a byte, and nothing else")
    return data


def load_key(name: str, written: dict[str, Any], added: tuple[str, ...], place: str) -> Key:
    own = {member: value for member, value in written.items() if member not in added}
    spec = convert(own, _KeySpec, place, "member")
    members = {member: written[member] for member in added if member in written}
    try:
        algorithm = spec.algorithm.lower()
        if algorithm not in _JWK_CURVES:
            message = f'unknown algorithm "{spec.algorithm}"'
            raise VecrunError(message, suggest(algorithm, _JWK_CURVES))
        public_key = read_hex(spec.public_key_hex, "public_key_hex")
        seed = None if spec.seed_hex is UNSET else read_hex(spec.seed_hex, "seed_hex")
        imported = _import_public(algorithm, public_key)
        if seed is not None and _derive_public(algorithm, seed) != imported:
            message = "public_key_hex is not the key that seed_hex gives"
            raise VecrunError(message, "one of the two was changed, or belongs to another key")
    except VecrunError as error:
        raise error.at(place) from None
    return Key(name, algorithm, public_key, seed, members)


def _import_public(algorithm: str, data: bytes) -> Any:
    try:
        if algorithm in _SEC1:
            ec, curve = _curve(algorithm)
            return ec.EllipticCurvePublicKey.from_encoded_point(curve, data)
        return _raw_classes(algorithm)[1].from_public_bytes(data)
    except ValueError as error:
        raise VecrunError(f"public_key_hex is no {algorithm} public key: {error}") from None


def _derive_public(algorithm: str, seed: bytes) -> Any:
    try:
        if algorithm in _SEC1:
            ec, curve = _curve(algorithm)
            # Some versions of the library reduce a scalar that is too large, and say nothing.
            if not 0 < int.from_bytes(seed) < _GROUP_ORDERS[algorithm]:
                raise ValueError("the scalar is not from 1 to the group's order less one")
            return ec.derive_private_key(int.from_bytes(seed), curve).public_key()
        return _raw_classes(algorithm)[0].from_private_bytes(seed).public_key()
    except ValueError as error:
        raise VecrunError(f"seed_hex is no {algorithm} seed: {error}") from None


def _curve(algorithm: str) -> tuple[Any, Any]:
    from cryptography.hazmat.primitives.asymmetric import ec

    return ec, ec.SECP256R1() if algorithm == "p-256" else ec.SECP256K1()


def _raw_classes(algorithm: str) -> tuple[Any, Any]:
    from cryptography.hazmat.primitives.asymmetric import ed448, ed25519, x25519

    return {
        "ed25519": (ed25519.Ed25519PrivateKey, ed25519.Ed25519PublicKey),
        "ed448": (ed448.Ed448PrivateKey, ed448.Ed448PublicKey),
        "x25519": (x25519.X25519PrivateKey, x25519.X25519PublicKey),
    }[algorithm]
