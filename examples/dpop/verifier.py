"""A DPoP verifier on PyJWT. Each function is one check of RFC 9449, section 4.3."""

import base64
import hashlib
import json
import re
from types import SimpleNamespace

import jwt

__version__ = jwt.__version__
_REQUIRED_IN_JWK = {"EC": "crv x y", "OKP": "crv x", "RSA": "e n", "oct": "k"}  # RFC 7638


def digest(text: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")


def thumbprint(jwk: dict) -> str:
    names = sorted(["kty", *_REQUIRED_IN_JWK[jwk["kty"]].split()])
    return digest(json.dumps({name: jwk[name] for name in names}, separators=(",", ":")))


def has_required_claims(proof: SimpleNamespace) -> bool:
    return proof.claims.keys() >= {"jti", "htm", "htu", "iat"}


def has_its_type(proof: SimpleNamespace) -> bool:
    return proof.header.get("typ") == "dpop+jwt"


def has_an_accepted_algorithm(proof: SimpleNamespace) -> bool:
    return proof.header.get("alg") in proof.request["algorithms"]


def is_signed_by_its_key(proof: SimpleNamespace) -> bool:
    algorithm, jwk = proof.header["alg"], proof.header.get("jwk")
    if not isinstance(jwk, dict):
        return False
    try:
        key = jwt.PyJWK(jwk, algorithm).key
        jwt.PyJWS().decode(proof.request["token"], key, [algorithm])
    except jwt.PyJWTError:
        return False
    return True


def shows_no_private_key(proof: SimpleNamespace) -> bool:
    return "d" not in proof.header["jwk"]


def is_for_this_method(proof: SimpleNamespace) -> bool:
    return proof.claims.get("htm") == proof.request["method"]


def is_for_this_uri(proof: SimpleNamespace) -> bool:
    return proof.claims.get("htu") == re.split("[?#]", proof.request["uri"])[0]


def has_the_servers_nonce(proof: SimpleNamespace) -> bool:
    return "nonce" not in proof.request or proof.claims.get("nonce") == proof.request["nonce"]


def is_recent(proof: SimpleNamespace) -> bool:
    made, request = proof.claims.get("iat"), proof.request
    return isinstance(made, int | float) and abs(request["now"] - made) <= request["window"]


def is_for_this_access_token(proof: SimpleNamespace) -> bool:
    access_token = proof.request.get("access_token")
    return access_token is None or proof.claims.get("ath") == digest(access_token)


def is_by_the_bound_key(proof: SimpleNamespace) -> bool:
    return "jkt" not in proof.request or proof.request["jkt"] == thumbprint(proof.header["jwk"])


def is_new(proof: SimpleNamespace) -> bool:
    """Section 11.1 offers this check, and section 4.3 does not require it."""
    return all(proof.claims["jti"] != read(earlier).claims["jti"] for earlier in proof.given)


CHECKS = [
    has_required_claims,
    has_its_type,
    has_an_accepted_algorithm,
    is_signed_by_its_key,
    shows_no_private_key,
    is_for_this_method,
    is_for_this_uri,
    has_the_servers_nonce,
    is_recent,
    is_for_this_access_token,
    is_by_the_bound_key,
    is_new,
]


def read(request: dict, given: list[dict] | tuple = ()) -> SimpleNamespace:
    parts = jwt.decode_complete(request["token"], options={"verify_signature": False})
    header, claims = parts["header"], parts["payload"]
    return SimpleNamespace(request=request, given=given, header=header, claims=claims)


def verify(request: dict, given: list[dict] | tuple = ()) -> bool:
    """`given` lists the requests that the server has accepted before."""
    if not re.fullmatch(r"[\w-]+\.[\w-]+\.[\w-]*", request["token"], re.ASCII):
        return False  # It is not one field with one JWT.
    try:
        proof = read(request, given)
    except jwt.InvalidTokenError:
        return False
    return all(check(proof) for check in CHECKS)
