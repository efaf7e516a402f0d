"""coincurve's verification of Schnorr signatures."""

from importlib.metadata import version

from coincurve import PublicKeyXOnly

__version__ = version("coincurve")


def verify(public_key: str, message: str, signature: str) -> bool:
    key_bytes = bytes.fromhex(public_key)
    try:
        key = PublicKeyXOnly(key_bytes)
    except ValueError:  # BIP-340 fails verification when the key is no point of the curve
        return False
    return key.verify(bytes.fromhex(signature), bytes.fromhex(message))
