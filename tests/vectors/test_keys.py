import base64

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import PrivateFormat, PublicFormat
from jose_keys import (
    ED25519_JWK,
    HMAC_JWK,
    KEYS,
    P256_JWK,
    RSA,
    RSA_JWK,
    decode,
    encode,
    private_der,
    public_der,
    suite_key,
)
from listing import listed, refusal

KNOWN = {
    # RFC 8032, 7.1, test 1
    "Ed25519": (
        "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
        "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
    ),
    # RFC 8032, 7.4, "Blank"
    "ed448": (
        "6c82a562cb808d10d632be89c8513ebf6c929f34ddfa8c9f63c9960ef6e348a3"
        "528c8a3fcc2f044e39a3fc5b94492f8f032e7549a20098f95b",
        "5fd7449b59b461fd2ce787ec616ad46a1da1342485a70e1f8a0ea75d80e96778"
        "edf124769b46c7061bd6783df1e50f6cd1fa1abeafe8256180",
    ),
    # RFC 7748, 6.1, Alice
    "X25519": (
        "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a",
        "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a",
    ),
    # RFC 6979, A.2.5
    "P-256": (
        "C9AFA9D845BA75166B5C215767B1D6934E50C3DB36E89B127B8A622B120F6721",
        "0460FED4BA255A9D31C961EB74C6356D68C049B8923B61FA6CE669622E60F29FB6"
        "7903FE1008B8BC99A41AE9E95628BC64F2F1B20C2D7E9F5177A3C294D4462299",
    ),
    # SEC 2, 2.4.1: the generator, compressed
    "secp256k1": (
        "00" * 31 + "01",
        "0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798",
    ),
}


def write(work, algorithm, form="public_key_hex", **changes):
    seed, public = KNOWN[algorithm]
    key = {"algorithm": algorithm, "seed_hex": seed, "public_key_hex": public} | changes
    keys = {"k": {name: value for name, value in key.items() if value is not None}}
    inputs = {"deep": [{"$key": "k", "as": form}]}
    work.suite("s.json", [{"id": "v", "inputs": inputs}], keys=keys)


def form_of(work, algorithm, form, **changes):
    write(work, algorithm, form, **changes)
    return listed(work, "s.json").inputs[0]["deep"][0]


@pytest.mark.parametrize("algorithm", KNOWN)
def test_known_answers_load_and_another_seed_does_not(work, algorithm):
    seed, public = KNOWN[algorithm]
    assert form_of(work, algorithm, "public_key_hex") == public.lower()
    assert form_of(work, algorithm, "seed_hex") == seed.lower()
    write(work, algorithm, seed_hex=seed[:10] + "ff" + seed[12:])
    assert 'key "k": public_key_hex is not the key that seed_hex gives' in refusal(work, "s.json")


def test_jwk_of_rfc_8037(work):
    x = "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"
    assert form_of(work, "Ed25519", "public_key_jwk") == {"kty": "OKP", "crv": "Ed25519", "x": x}


def test_jwk_of_a_compressed_point_has_both_coordinates(work):
    jwk = form_of(work, "secp256k1", "public_key_jwk", seed_hex=None)
    y = "483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8"
    assert (jwk["kty"], jwk["crv"]) == ("EC", "secp256k1")
    assert base64.urlsafe_b64decode(jwk["y"] + "=").hex() == y


def test_pem_has_the_prefix_of_rfc_8410(work):
    first, body, _ = form_of(work, "Ed25519", "public_key_pem").splitlines()
    assert first == "-----BEGIN PUBLIC KEY-----"
    assert base64.b64decode(body).hex() == "302a300506032b6570032100" + KNOWN["Ed25519"][1]


ORDER_OF_SECP256K1 = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("Ed25519", {"seed_hex": "9d61"}, "seed_hex is no ed25519 seed"),
        ("Ed25519", {"public_key_hex": "d7 5a"}, "public_key_hex is not hex"),
        ("Ed25519", {"public_key_hex": None, "seed_hex": None}, "it has neither"),
        ("Ed25519", {"sigil": "sg1"}, 'unknown member "sigil"'),
        ("Ed25519", {"form": "pem"}, 'cannot stand "as" pem'),
        ("Ed25519", {"form": "seed_hex", "seed_hex": None}, "has no seed_hex"),
        ("P-256", {"public_key_hex": "04" + "01" * 64}, "is no p-256 public key"),
        ("P-256", {"public_key_hex": ""}, "is no p-256 public key"),
        ("secp256k1", {"seed_hex": "00" * 32}, "is no secp256k1 seed"),
        ("secp256k1", {"seed_hex": f"{ORDER_OF_SECP256K1 + 1:x}"}, "is no secp256k1 seed"),
    ],
)
def test_bad_keys(work, name, changes, message):
    write(work, name, **changes)
    assert message in refusal(work, "s.json")


def write_key(work, key, form="seed_hex"):
    work.suite("s.json", [{"id": "v", "inputs": {"k": {"$key": "k", "as": form}}}], keys={"k": key})


def given_form(work, key, form):
    write_key(work, key, form)
    return listed(work, "s.json").inputs[0]["k"]


@pytest.mark.parametrize(
    ("name", "jwk"), [("hmac", HMAC_JWK), ("p256", P256_JWK), ("ed", ED25519_JWK)]
)
def test_private_jwks_are_those_of_the_rfcs(work, name, jwk):
    assert given_form(work, KEYS[name], "private_key_jwk") == jwk


def test_rsa_jwks(work):
    jwk = given_form(work, KEYS["rsa"], "private_key_jwk")
    assert RSA_JWK.items() <= jwk.items()
    assert jwk["dp"].startswith("BwKfV3Akq5_MFZDFZCnW-wzl")
    assert jwk["qi"].endswith("gh6A5603k2-ZQwVK0JKSHuLFkuQ3U")
    assert given_form(work, KEYS["rsa"], "public_key_jwk") == {n: jwk[n] for n in ("kty", "n", "e")}


def test_a_short_scalar_is_padded_in_a_jwk(work):
    assert (
        decode(form_of(work, "secp256k1", "private_key_jwk", seed_hex="01")["d"])
        == bytes(31) + b"\1"
    )


def test_the_thumbprint_of_rfc_7638(work):
    modulus = decode(
        "0vx7agoebGcQSuuPiLJXZptN9nndrQmbXEps2aiAFbWhM78LhWx4cbbfAAtVT86zwu1RK7aPFFxuhDR1L6tSoc_BJ"
        "ECPebWKRXjBZCiFV4n3oknjhMstn64tZ_2W-5JsGY4Hc5n9yBXArwl93lqt7_RN5w6Cf0h4QyQ5v-65YGjQR0_FDW"
        "2QvzqY368QQMicAtaSqzs8KJZgnYb9c7d0zgdAZHzu6qMQvRL5hajrn1n91CbOpbISD08qNLyrdkt-bFTWhAI4vMQ"
        "Fh6WeZu0fM4lFd2NcRwr3XPksINHaQ-G_xBniIqbw0Ls1jF44-csFCur-kEgU8awapJzKnqDKgw"
    )
    public = rsa.RSAPublicNumbers(65537, int.from_bytes(modulus)).public_key()
    key = {"algorithm": "RSA", "public_key_hex": public_der(public).hex()}
    assert given_form(work, key, "jwk_thumbprint") == "NzbLsXh8uDCcd-6MNwXF4W_7noWXFZAfHkxZsRGC9Xs"


def test_the_thumbprint_of_rfc_8037(work):
    thumbprint = given_form(work, KEYS["ed"], "jwk_thumbprint")
    assert thumbprint == "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k"


CLAIMS_OF_RFC_7515 = (
    "eyJpc3MiOiJqb2UiLA0KICJleHAiOjEzMDA4MTkzODAsDQogImh0dHA6Ly9leGFtcGxlLmNvbS9pc19yb290Ijp0cnVlfQ"
)
SIGNATURES = {
    # RFC 7515, A.1 and A.2
    "hmac": (
        f"eyJ0eXAiOiJKV1QiLA0KICJhbGciOiJIUzI1NiJ9.{CLAIMS_OF_RFC_7515}",
        "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk",
    ),
    "rsa": (
        f"eyJhbGciOiJSUzI1NiJ9.{CLAIMS_OF_RFC_7515}",
        "cC4hiUPoj9Eetdgtv3hF80EGrhuB__dzERat0XF9g2VtQgr9PJbu3XOiZj5RZmh7AAuHIm4Bh-0Qc_lF5YKt_O8W2"
        "Fp5jujGbds9uJdbF9CUAr7t1dnZcAcQjbKBYNX4BAynRFdiuB--f_nZLgrnbyTyWzO75vRK5h6xBArLIARNPvkSjt"
        "QBMHlb1L07Qe7K0GarZRmB_eSN9383LcOLn6_dO--xi12jzDwusC-eOkHWEsqtFZESc6BfI7noOPqvhJ1phCnvWh6"
        "IeYI2w9QOYEUipUTI8np6LbgGY9Fs98rqVt5AXLIhWkWywlVmtVrBp0igcN_IoypGlUPQGe77Rw",
    ),
    # RFC 8037, A.4
    "ed": (
        "eyJhbGciOiJFZERTQSJ9.RXhhbXBsZSBvZiBFZDI1NTE5IHNpZ25pbmc",
        "hgyY0il_MGCjP0JzlnLWG1PPOt7-09PGcvMg3AIbQR6dWbhijcNR4ki4iylGjg5BhVsPt9g7sVvpAr_MuM0KAg",
    ),
    # RFC 6979, A.2.5. The ES256 example of RFC 7515 has a random nonce, so cannot be repeated.
    "nist": (
        "sample",
        encode(
            bytes.fromhex(
                "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716"
                "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8"
            )
        ),
    ),
}


def test_a_profile_signs_as_the_rfcs_do(work):
    code = """
        from vecrun.runner import Profile
        class Signing(Profile):
            def message(self, inputs, draft):
                return draft.keys[inputs["key"]].sign(inputs["text"].encode())
    """
    work.write("signing.py", code)
    work.write("vecrun.toml", '[profiles]\nsigning = "signing.py:Signing"')
    keys = KEYS | {"nist": suite_key("p-256", *map(bytes.fromhex, KNOWN["P-256"]))}
    vectors = [{"id": n, "inputs": {"key": n, "text": text}} for n, (text, _) in SIGNATURES.items()]
    work.suite("s.json", vectors, profile="signing", keys=keys)
    made = listed(work, "s.json").each("input_hex")
    assert made == {name: decode(signature).hex() for name, (_, signature) in SIGNATURES.items()}


@pytest.mark.parametrize(
    "key",
    [
        *(KEYS[name] for name in ("rsa", "p256", "ed")),
        *(suite_key(name, *map(bytes.fromhex, KNOWN[name])) for name in ("ed448", "X25519")),
    ],
    ids=lambda key: key["algorithm"],
)
def test_a_missing_public_half_is_derived(work, key):
    secret = {name: key[name] for name in ("algorithm", "seed_hex")}
    assert given_form(work, secret, "public_key_hex") == key["public_key_hex"]


OTHER_RSA = rsa.RSAPublicNumbers(3, RSA.public_key().public_numbers().n).public_key()
EC = ec.derive_private_key(1, ec.SECP256R1())


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("rsa", {"public_key_hex": public_der(OTHER_RSA)}, "is not the key that seed_hex gives"),
        ("rsa", {"public_key_hex": public_der(EC.public_key())}, "is no rsa public key"),
        (
            "rsa",
            {"public_key_hex": public_der(OTHER_RSA, PublicFormat.PKCS1)},
            "SubjectPublicKeyInfo",
        ),
        ("rsa", {"public_key_hex": b"\0"}, "is no rsa public key"),
        ("rsa", {"seed_hex": private_der(EC)}, "is no rsa seed"),
        ("rsa", {"seed_hex": private_der(RSA, PrivateFormat.TraditionalOpenSSL)}, "PKCS #8"),
        ("rsa", {"seed_hex": b""}, "is no rsa seed"),
        ("hmac", {"public_key_hex": b""}, "and no public_key_hex"),
    ],
)
def test_bad_rsa_and_hmac_keys(work, name, changes, message):
    write_key(work, KEYS[name] | {member: data.hex() for member, data in changes.items()})
    assert message in refusal(work, "s.json")


@pytest.mark.parametrize("form", ["public_key_hex", "public_key_pem", "public_key_jwk"])
def test_a_shared_secret_never_stands_as_a_public_key(work, form):
    write_key(work, KEYS["hmac"], form)
    assert 'vector "v": the key "k" is hmac-sha256, so has no public key' in refusal(work, "s.json")
