from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def verify(case: dict[str, str]) -> None:
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(case["key"]))
    key.verify(bytes.fromhex(case["signature"]), bytes.fromhex(case["message"]))
