"""What each algorithm does with a key's bytes. The `cryptography` library does the arithmetic.

`import_public` and `import_private` give that library's objects, or raise ValueError.
"""

import binascii
import functools
from typing import Any

from ..base.errors import VecrunError

Jwk = dict[str, str]
_URL_ALPHABET = bytes.maketrans(b"+/", b"-_")


def base64url(data: bytes) -> str:
    """Base64 as JOSE writes it: with the URL alphabet, and without padding."""
    return binascii.b2a_base64(data).translate(_URL_ALPHABET, b"=\n").decode()


class Algorithm:
    has_public_key = True
    can_sign = True

    def import_public(self, data: bytes) -> Any:
        raise NotImplementedError

    def import_private(self, seed: bytes) -> Any:
        raise NotImplementedError

    def public_bytes(self, public: Any) -> bytes:
        """The reverse of `import_public`."""
        raise NotImplementedError

    def public_jwk(self, data: bytes) -> Jwk:
        """Exactly the members of which RFC 7638 takes a thumbprint."""
        raise NotImplementedError

    def private_members(self, private: Any) -> Jwk:
        """What a private JWK has beyond the public one."""
        raise NotImplementedError

    def sign(self, private: Any, data: bytes) -> bytes:
        """The signature as JWS has it. The same key and data always give the same bytes."""
        raise NotImplementedError


class _OctetKeyPair(Algorithm):
    """The curves of RFC 8037, whose keys are raw bytes."""

    def __init__(self, curve: str, can_sign: bool = True) -> None:
        self._curve, self.can_sign = curve, can_sign

    def _classes(self) -> tuple[Any, Any]:
        from cryptography.hazmat.primitives.asymmetric import ed448, ed25519, x25519

        return {
            "Ed25519": (ed25519.Ed25519PrivateKey, ed25519.Ed25519PublicKey),
            "Ed448": (ed448.Ed448PrivateKey, ed448.Ed448PublicKey),
            "X25519": (x25519.X25519PrivateKey, x25519.X25519PublicKey),
        }[self._curve]

    def import_public(self, data: bytes) -> Any:
        return self._classes()[1].from_public_bytes(data)

    def import_private(self, seed: bytes) -> Any:
        return self._classes()[0].from_private_bytes(seed)

    def public_bytes(self, public: Any) -> bytes:
        return public.public_bytes_raw()

    def public_jwk(self, data: bytes) -> Jwk:
        return {"kty": "OKP", "crv": self._curve, "x": base64url(data)}

    def private_members(self, private: Any) -> Jwk:
        return {"d": base64url(private.private_bytes_raw())}

    def sign(self, private: Any, data: bytes) -> bytes:
        return private.sign(data)


class _Ecdsa(Algorithm):
    """A curve of 256 bits, for ES256 or ES256K."""

    _WIDTH = 32

    def __init__(self, curve: str, group_order: int) -> None:
        self._name, self._group_order = curve, group_order

    def _library(self) -> tuple[Any, Any]:
        from cryptography.hazmat.primitives.asymmetric import ec

        return ec, ec.SECP256R1() if self._name == "P-256" else ec.SECP256K1()

    def import_public(self, data: bytes) -> Any:
        ec, curve = self._library()
        return ec.EllipticCurvePublicKey.from_encoded_point(curve, data)

    def import_private(self, seed: bytes) -> Any:
        # Some versions of the library reduce a scalar that is too large, and say nothing.
        if not 0 < int.from_bytes(seed) < self._group_order:
            raise ValueError("the scalar is not from 1 to the group's order less one")
        ec, curve = self._library()
        return ec.derive_private_key(int.from_bytes(seed), curve)

    def public_bytes(self, public: Any) -> bytes:
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

        return public.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)

    def public_jwk(self, data: bytes) -> Jwk:
        point = self.import_public(data).public_numbers()
        x, y = (base64url(number.to_bytes(self._WIDTH)) for number in (point.x, point.y))
        return {"kty": "EC", "crv": self._name, "x": x, "y": y}

    def private_members(self, private: Any) -> Jwk:
        return {"d": base64url(private.private_numbers().private_value.to_bytes(self._WIDTH))}

    def sign(self, private: Any, data: bytes) -> bytes:
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives.asymmetric import ec, utils
        from cryptography.hazmat.primitives.hashes import SHA256

        try:
            der = private.sign(data, ec.ECDSA(SHA256(), deterministic_signing=True))
        except UnsupportedAlgorithm as error:
            hint = "deterministic ECDSA needs a `cryptography` built with OpenSSL 3.2 or later"
            raise VecrunError(str(error), hint) from None
        return b"".join(number.to_bytes(self._WIDTH) for number in utils.decode_dss_signature(der))


class _Rsa(Algorithm):
    """RS256. The library also reads other DER than a suite promises, so that is refused here."""

    def import_public(self, data: bytes) -> Any:
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
        from cryptography.hazmat.primitives.serialization import load_der_public_key

        try:
            public = load_der_public_key(data)
        except (ValueError, UnsupportedAlgorithm):
            public = None
        if not isinstance(public, RSAPublicKey) or self.public_bytes(public) != data:
            raise ValueError("it must be the SubjectPublicKeyInfo of an RSA key, as DER")
        return public

    def import_private(self, seed: bytes) -> Any:
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives import serialization as der
        from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

        try:
            private = der.load_der_private_key(seed, password=None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            private = None
        pkcs1 = der.Encoding.DER, der.PrivateFormat.TraditionalOpenSSL, der.NoEncryption()
        if not isinstance(private, RSAPrivateKey) or private.private_bytes(*pkcs1) == seed:
            raise ValueError(
                "it must be an RSA key in PKCS #8, as "
                "`openssl pkcs8 -topk8 -nocrypt -outform DER` writes it"
            )
        return private

    def public_bytes(self, public: Any) -> bytes:
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

        return public.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)

    def public_jwk(self, data: bytes) -> Jwk:
        numbers = self.import_public(data).public_numbers()
        return {"kty": "RSA"} | _as_base64url(n=numbers.n, e=numbers.e)

    def private_members(self, private: Any) -> Jwk:
        own = private.private_numbers()
        return _as_base64url(d=own.d, p=own.p, q=own.q, dp=own.dmp1, dq=own.dmq1, qi=own.iqmp)

    def sign(self, private: Any, data: bytes) -> bytes:
        from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
        from cryptography.hazmat.primitives.hashes import SHA256

        return private.sign(data, PKCS1v15(), SHA256())


def _as_base64url(**numbers: int) -> Jwk:
    """Each number in the fewest bytes that hold it."""
    return {name: base64url(n.to_bytes((n.bit_length() + 7) // 8)) for name, n in numbers.items()}


class _Hmac(Algorithm):
    """HS256. The seed is the shared secret."""

    has_public_key = False

    def import_private(self, seed: bytes) -> Any:
        return seed

    def public_jwk(self, data: bytes) -> Jwk:
        return {"kty": "oct"}

    def private_members(self, private: Any) -> Jwk:
        return {"k": base64url(private)}

    def sign(self, private: Any, data: bytes) -> bytes:
        import hmac

        return hmac.digest(private, data, "sha256")


ALGORITHMS: dict[str, Algorithm] = {
    "ed25519": _OctetKeyPair("Ed25519"),
    "ed448": _OctetKeyPair("Ed448"),
    "x25519": _OctetKeyPair("X25519", can_sign=False),
    "p-256": _Ecdsa("P-256", 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551),
    "secp256k1": _Ecdsa(
        "secp256k1", 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
    ),
    "rsa": _Rsa(),
    "hmac-sha256": _Hmac(),
}


@functools.lru_cache(maxsize=1024)
def private_key(algorithm: str, seed: bytes) -> Any:
    """Importing a key takes as long as signing with it, and for RSA a hundred times as long."""
    return ALGORITHMS[algorithm].import_private(seed)
