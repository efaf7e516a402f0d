import base64

import pytest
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
        ("Ed25519", {"public_key_hex": None}, '"public_key_hex" is missing'),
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
