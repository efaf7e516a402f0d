"""A suite's keys: loading them, the forms that `$key` gives, and signing."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from ..base.errors import VecrunError, suggest
from ..base.jsontext import canonical
from ..base.shapes import convert
from .key_algorithms import ALGORITHMS, Jwk, base64url, private_key


class _KeySpec(Struct, forbid_unknown_fields=True):
    algorithm: str
    public_key_hex: str | UnsetType = UNSET
    seed_hex: str | UnsetType = UNSET


class Key(Struct, frozen=True):
    """A suite's key. `members` holds what its profile adds. An HMAC key's `public_key` is empty."""

    name: str
    algorithm: str
    public_key: bytes
    seed: bytes | None
    members: Mapping[str, Any]

    def sign(self, data: bytes) -> bytes:
        """The signature that JWS defines for this key: EdDSA, ES256, ES256K, RS256 or HS256.

        The same key and data always give the same bytes.
        """
        algorithm = ALGORITHMS[self.algorithm]
        if not algorithm.can_sign:
            able = ", ".join(name for name, other in ALGORITHMS.items() if other.can_sign)
            message = f'the key "{self.name}" cannot sign, because it is {self.algorithm}'
            raise VecrunError(message, f"keys of these algorithms can: {able}")
        if self.seed is None:
            raise VecrunError(f'the key "{self.name}" has no seed_hex, so it cannot sign')
        return algorithm.sign(private_key(self.algorithm, self.seed), data)

    def form(self, name: Any) -> Any:
        if not isinstance(name, str) or name not in _FORMS:
            raise VecrunError(f'a key cannot stand "as" {name}', suggest(str(name), _FORMS))
        return _FORMS[name](self)


def _public(key: Key) -> bytes:
    if not ALGORITHMS[key.algorithm].has_public_key:
        hint = 'its secret can stand "as" seed_hex or private_key_jwk'
        raise VecrunError(f'the key "{key.name}" is {key.algorithm}, so has no public key', hint)
    return key.public_key


def _seed(key: Key) -> bytes:
    if key.seed is None:
        raise VecrunError(f'the key "{key.name}" has no seed_hex')
    return key.seed


def _pem(key: Key) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    public = ALGORITHMS[key.algorithm].import_public(_public(key))
    return public.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def _public_jwk(key: Key) -> Jwk:
    return ALGORITHMS[key.algorithm].public_jwk(_public(key))


def _private_jwk(key: Key) -> Jwk:
    algorithm, private = ALGORITHMS[key.algorithm], private_key(key.algorithm, _seed(key))
    return algorithm.public_jwk(key.public_key) | algorithm.private_members(private)


def _thumbprint(key: Key) -> str:
    """RFC 7638, with SHA-256. For a shared secret, that RFC hashes the secret's own JWK."""
    import hashlib

    jwk = _public_jwk(key) if ALGORITHMS[key.algorithm].has_public_key else _private_jwk(key)
    return base64url(hashlib.sha256(canonical(jwk)).digest())


_FORMS: dict[str, Callable[[Key], Any]] = {
    "public_key_hex": lambda key: _public(key).hex(),
    "seed_hex": lambda key: _seed(key).hex(),
    "public_key_pem": _pem,
    "public_key_jwk": _public_jwk,
    "private_key_jwk": _private_jwk,
    "jwk_thumbprint": _thumbprint,
}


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
        if algorithm not in ALGORITHMS:
            message = f'unknown algorithm "{spec.algorithm}"'
            raise VecrunError(message, suggest(algorithm, ALGORITHMS))
        seed = None if spec.seed_hex is UNSET else read_hex(spec.seed_hex, "seed_hex")
        return Key(name, algorithm, _checked_public_key(algorithm, spec, seed), seed, members)
    except VecrunError as error:
        raise error.at(place) from None


def _checked_public_key(name: str, spec: _KeySpec, seed: bytes | None) -> bytes:
    """A key that states both its halves is made from each, so a typo shows here."""
    algorithm = ALGORITHMS[name]
    if not algorithm.has_public_key:
        if seed is None or spec.public_key_hex is not UNSET:
            raise VecrunError(f"an {name} key has its secret as seed_hex, and no public_key_hex")
        return b""
    try:
        derived = None if seed is None else private_key(name, seed).public_key()
    except ValueError as error:
        raise VecrunError(f"seed_hex is no {name} seed: {error}") from None
    if spec.public_key_hex is UNSET:
        if derived is None:
            raise VecrunError('it has neither "seed_hex" nor "public_key_hex"')
        return algorithm.public_bytes(derived)
    stated = read_hex(spec.public_key_hex, "public_key_hex")
    try:
        imported = algorithm.import_public(stated)
    except ValueError as error:
        raise VecrunError(f"public_key_hex is no {name} public key: {error}") from None
    if derived is not None and derived != imported:
        message = "public_key_hex is not the key that seed_hex gives"
        raise VecrunError(message, "one of the two was changed, or belongs to another key")
    return stated
