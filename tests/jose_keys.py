"""The example keys of the JOSE RFCs, as JWKs and as the keys of a suite."""

import base64

from cryptography.hazmat.primitives import serialization as der
from cryptography.hazmat.primitives.asymmetric import rsa


def decode(text):
    return base64.urlsafe_b64decode(text + "==")


def encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


# RFC 7515, A.1
HMAC_JWK = {
    "kty": "oct",
    "k": "AyM1SysPpbyDfgZld3umj1qzKObwVMkoqQ-EstJQLr_T-1qS0gZH75aKtMN3Yj0iPS4hcgUuTwjAzZr1Z9CAow",
}
# RFC 7515, A.2. The modulus and the other private members follow from these.
RSA_JWK = {
    "kty": "RSA",
    "e": "AQAB",
    "d": "Eq5xpGnNCivDflJsRQBXHx1hdR1k6Ulwe2JZD50LpXyWPEAeP88vLNO97IjlA7_GQ5sLKMgvfTeXZx9SE-7YwVo"
    "l2NXOoAJe46sui395IW_GO-pWJ1O0BkTGoVEn2bKVRUCgu-GjBVaYLU6f3l9kJfFNS3E0QbVdxzubSu3Mkqzjkn439X0"
    "M_V51gfpRLI9JYanrC4D4qAdGcopV_0ZHHzQlBjudU2QvXt4ehNYTCBr6XCLQUShb1juUO1ZdiYoFaFQT5Tw8bGUl_x_"
    "jTj3ccPDVZFD9pIuhLhBOneufuBiB4cS98l2SR_RQyGWSeWjnczT0QU91p1DhOVRuOopznQ",
    "p": "4BzEEOtIpmVdVEZNCqS7baC4crd0pqnRH_5IB3jw3bcxGn6QLvnEtfdUdiYrqBdss1l58BQ3KhooKeQTa9AB0Hw"
    "_Py5PJdTJNPY8cQn7ouZ2KKDcmnPGBY5t7yLc1QlQ5xHdwW1VhvKn-nXqhJTBgIPgtldC-KDV5z-y2XDwGUc",
    "q": "uQPEfgmVtjL0Uyyx88GZFF1fOunH3-7cepKmtH4pxhtCoHqpWmT8YAmZxaewHgHAjLYsp1ZSe7zFYHj7C6ul7Tj"
    "eLQeZD_YwD66t62wDmpe_HlB-TnBA-njbglfIsRLtXlnDzQkv5dTltRJ11BKBBypeeF6689rjcJIDEz9RWdc",
}
# RFC 7515, A.3
P256_JWK = {
    "kty": "EC",
    "crv": "P-256",
    "x": "f83OJ3D2xF1Bg8vub9tLe1gHMzV76e8Tus9uPHvRVEU",
    "y": "x_FEzRu9m36HLN_tue659LNpXW6pCyStikYjKIWI5a0",
    "d": "jpsQnnGQmL-YBIffH1136cspYG6-0iY7X1fCE9-E9LI",
}
# RFC 8037, A.1
ED25519_JWK = {
    "kty": "OKP",
    "crv": "Ed25519",
    "x": "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo",
    "d": "nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A",
}


def _rsa_key():
    e, d, p, q = (int.from_bytes(decode(RSA_JWK[name])) for name in "edpq")
    public = rsa.RSAPublicNumbers(e, p * q)
    numbers = rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public)
    return numbers.private_key(unsafe_skip_rsa_key_validation=True)


def public_der(key, form=der.PublicFormat.SubjectPublicKeyInfo):
    return key.public_bytes(der.Encoding.DER, form)


def private_der(key, form=der.PrivateFormat.PKCS8):
    return key.private_bytes(der.Encoding.DER, form, der.NoEncryption())


def suite_key(algorithm, seed, public):
    return {"algorithm": algorithm, "seed_hex": seed.hex(), "public_key_hex": public.hex()}


RSA = _rsa_key()
KEYS = {
    "hmac": {"algorithm": "hmac-sha256", "seed_hex": decode(HMAC_JWK["k"]).hex()},
    "rsa": suite_key("rsa", private_der(RSA), public_der(RSA.public_key())),
    "p256": suite_key(
        "p-256", decode(P256_JWK["d"]), b"\4" + decode(P256_JWK["x"]) + decode(P256_JWK["y"])
    ),
    "ed": suite_key("ed25519", decode(ED25519_JWK["d"]), decode(ED25519_JWK["x"])),
}
