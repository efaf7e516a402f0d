"""ES256 tokens with PyJWT. Each function is an operation."""

from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.algorithms import ECAlgorithm

__version__ = jwt.__version__


def sign(request: dict[str, Any]) -> dict[str, Any]:
    key = ec.generate_private_key(ec.SECP256R1())
    token = jwt.encode(request["claims"], key, "ES256")
    return {"token": token, "key": ECAlgorithm.to_jwk(key.public_key(), as_dict=True)}


def verify(request: dict[str, Any]) -> dict[str, Any]:
    return jwt.decode(request["token"], jwt.PyJWK(request["key"]), ["ES256"])
