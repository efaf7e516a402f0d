"""The `jws` profile. PyJWT and the `jose` package say what a right token is."""

import json

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed448
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from jose_keys import ED25519_JWK, HMAC_JWK, KEYS, RSA, decode, suite_key
from listing import listed, refusal
from support import REPOSITORY, needs_jose

jwt = pytest.importorskip("jwt")
ED448 = ed448.Ed448PrivateKey.from_private_bytes(bytes(57))
K256 = ec.derive_private_key(7, ec.SECP256K1()).public_key()
ALL_KEYS = KEYS | {
    "ed448": suite_key("ed448", bytes(57), ED448.public_key().public_bytes_raw()),
    "k256": suite_key(
        "secp256k1", b"\7", K256.public_bytes(Encoding.X962, PublicFormat.CompressedPoint)
    ),
    "public": {"algorithm": "ed25519", "public_key_hex": KEYS["ed"]["public_key_hex"]},
    "dh": {"algorithm": "x25519", "public_key_hex": "09" + "00" * 31},
}
ALGORITHMS = {
    "hmac": "HS256",
    "rsa": "RS256",
    "p256": "ES256",
    "k256": "ES256K",
    "ed": "EdDSA",
    "ed448": "EdDSA",
}
ED = jwt.PyJWK(ED25519_JWK).key
HEADER, CLAIMS = {"alg": "EdDSA", "typ": "JWT"}, {"sub": "alice", "n": 1}
OK = {"id": "ok", "inputs": {"signer": "ed", "header": HEADER, "claims": CLAIMS, "method": "GET"}}
TOKEN = jwt.encode(CLAIMS, ED, "EdDSA")


def replace(path, value):
    return [{"op": "replace", "path": path, "value": value}]


def derived(name, base="ok", inputs=None, **members):
    return {"id": name, "inputs": {"based_on": base, **(inputs or {})}, **members}


FORGED = derived("forged", patch=replace("/claims/sub", "eve"))


def write(work, *vectors):
    work.suite("s.json", [OK, FORGED, *vectors], profile="jws", keys=ALL_KEYS)


def tokens(work, *vectors):
    write(work, *vectors)
    return {name: asked["token"] for name, asked in listed(work, "s.json").each("input").items()}


def test_the_token_takes_the_place_of_its_parts(work):
    write(work)
    suite = listed(work, "s.json")
    assert suite.each("input")["ok"] == {"token": TOKEN, "method": "GET"}
    assert suite.doubts == []


def test_tokens_are_byte_for_byte_those_of_pyjwt(work):
    secrets = {"hmac": decode(HMAC_JWK["k"]), "rsa": RSA, "ed448": ED448}
    vectors = [
        derived(name, inputs={"signer": name}, edit=replace("/header/alg", ALGORITHMS[name]))
        for name in secrets
    ]
    made = tokens(work, *vectors)
    for name, secret in secrets.items():
        assert made[name] == jwt.encode(CLAIMS, secret, ALGORITHMS[name])


def vectors_for_a_library(signers):
    """Sound tokens, and forged twins. Among 400 ECDSA signatures, some have a short r or s."""
    for signer in signers:
        form = "private_key_jwk" if signer == "hmac" else "public_key_jwk"
        inputs = {
            "signer": signer,
            "header": {"alg": ALGORITHMS[signer]},
            "jwk": {"$key": signer, "as": form},
            "private": {"$key": signer, "as": "private_key_jwk"},
            "thumbprint": {"$key": signer, "as": "jwk_thumbprint"},
        }
        for number in range(400 if signer == "p256" else 1):
            claims = {"name": "Zoë 𝄞", "n": number}
            name, expected = f"{signer}-{number}", {"output": claims}
            yield {"id": name, "inputs": inputs | {"claims": claims}, "expected": expected}
        forged = {"patch": replace("/claims/n", -1), "expected": {"verdict": "invalid"}}
        yield derived(f"{signer}-forged", f"{signer}-0", **forged)


PYJWT = """
    import jwt

    def verify(asked):
        algorithm = jwt.get_unverified_header(asked["token"])["alg"]
        public, private = (jwt.PyJWK(asked[name], algorithm).key for name in ("jwk", "private"))
        assert jwt.decode(jwt.encode({}, private, algorithm), public, [algorithm]) == {}
        return jwt.decode(asked["token"], public, [algorithm])
"""


def test_pyjwt_accepts_every_algorithm(work):
    work.suite("s.json", list(vectors_for_a_library(ALGORITHMS)), profile="jws", keys=ALL_KEYS)
    work.write("adapter.py", PYJWT)
    rejects = "jwt.InvalidSignatureError"
    done = work.run("s.json", "--python", "adapter.py:verify", "--rejects", rejects)
    assert (done.code, done.report["summary"]["pass"]) == (0, 411), done


JOSE = """
    import assert from "node:assert";
    import { createInterface } from "node:readline";
    import * as jose from %s;

    console.log(JSON.stringify({ vecrun: 1 }));
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, input } = JSON.parse(line);
      assert.equal(await jose.calculateJwkThumbprint(input.jwk), input.thumbprint);
      const { alg } = jose.decodeProtectedHeader(input.token);
      await jose.importJWK(input.private, alg);
      const reply = await jose.jwtVerify(input.token, await jose.importJWK(input.jwk, alg)).then(
        ({ payload }) => ({ verdict: "valid", output: payload }),
        (error) => ({ verdict: error instanceof jose.errors.JWSSignatureVerificationFailed ? "invalid" : "error" }),
      );
      console.log(JSON.stringify({ id, ...reply }));
    }
"""  # noqa: E501


@needs_jose
def test_jose_accepts_every_algorithm_that_it_has(work):
    vectors = list(vectors_for_a_library(["hmac", "rsa", "p256", "ed"]))
    work.suite("s.json", vectors, profile="jws", keys=KEYS)
    module = REPOSITORY / "examples/dpop/node_modules/jose/dist/webapi/index.js"
    work.write("adapter.mjs", JOSE % json.dumps(module.as_uri()))
    done = work.run("s.json", "--stream", "node adapter.mjs")
    assert (done.code, done.report["summary"]["pass"]) == (0, 407), done


def test_header_and_claims_are_compact_utf8_in_written_order(work):
    parts = {"header": {"z": 1, "alg": "none"}, "claims": {"é": [1.5, 10**30], "a": "\n"}}
    header, claims, signature = tokens(work, derived("v", inputs=parts))["v"].split(".")
    assert decode(header) == b'{"z":1,"alg":"none"}'
    assert decode(claims) == f'{{"é":[1.5,{10**30}],"a":"\\n"}}'.encode()
    ED.public_key().verify(decode(signature), f"{header}.{claims}".encode())


def test_an_edit_signs_again_and_a_patch_tampers(work):
    made = tokens(
        work,
        derived("edited", edit=replace("/claims/sub", "eve")),
        derived("both", edit=replace("/claims/sub", "eve"), patch=replace("/claims/sub", "alice")),
        derived("unsigned", patch=replace("/signature", "")),
        derived("stated", inputs={"signature": "AA"}),
    )
    start, _, signature = TOKEN.rpartition(".")
    eves_start, _, eves_signature = made["edited"].rpartition(".")
    assert made["edited"] == jwt.encode(CLAIMS | {"sub": "eve"}, ED, "EdDSA")
    assert made["forged"] == f"{eves_start}.{signature}"
    assert made["both"] == f"{start}.{eves_signature}"
    assert (made["unsigned"], made["stated"]) == (f"{start}.", f"{start}.AA")


def test_a_tampered_base_is_not_repaired(work):
    made = tokens(
        work,
        derived("again", "forged", {"submission_index": 2}),
        derived("posted", "forged", {"method": "POST", "signer": "ed"}),
        derived("edited", "posted", edit=replace("/method", "PUT")),
    )
    assert made["again"] == made["posted"] == made["edited"] == made["forged"]


def test_a_patch_beside_the_token_is_no_tampering(work):
    base = derived("posted", patch=replace("/method", "POST"))
    made = tokens(work, base, derived("v", "posted", {"claims": {"n": 2}}))
    assert made["v"] == jwt.encode({"n": 2}, ED, "EdDSA")


@pytest.mark.parametrize(
    "claims", [{"n": 1, "sub": "alice"}, CLAIMS | {"n": True}, CLAIMS | {"n": 1.0}]
)
def test_claims_that_python_finds_equal_are_signed_again(work, claims):
    assert tokens(work, derived("v", inputs={"claims": claims}))["v"] == jwt.encode(
        claims, ED, "EdDSA"
    )


def test_given_always_holds_requests(work):
    ready = {"token": "a.b", "method": "GET"}
    write(
        work,
        {"id": "ready", "inputs": ready | {"submission_index": 2}},
        derived("replay", inputs={"submission_index": 2}, given=["ready", "ok"]),
        {"id": "literal", "input": ready, "given": ["ok"]},
        derived("stated", given_inputs=[{"signer": "ed"}]),
    )
    other = work.suite("more.json", [{"id": "elsewhere", "inputs": {}, "given": ["ok"]}])
    work.write("vecrun.toml", f'[suites.s]\npath = ["s.json", "{other.name}"]')
    given, request = listed(work).each("given"), {"token": TOKEN, "method": "GET"}
    assert given["ready"] == [ready]
    assert given["replay"] == [ready, request, request]
    assert given["literal"] == given["elsewhere"] == [request]
    assert given["stated"] == [{"signer": "ed"}]


def test_a_file_that_forgets_the_profile_of_its_base(work):
    write(work)
    work.suite("t.json", [derived("v", edit=replace("/claims/n", 2))])
    assert 'vector "v": its base\'s input cannot be sent without' in refusal(work, "*.json")


def without(name):
    return {"id": "v", "inputs": {n: value for n, value in OK["inputs"].items() if n != name}}


TAMPERED = "of a base that was tampered with"


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ([without("signer")], 'the member "signer" is missing'),
        ([without("claims")], 'the member "claims" is missing'),
        (
            [derived("v", inputs={"signer": "edd"})],
            'there is no key "edd"\nhint: did you mean "ed"',
        ),
        ([derived("v", inputs={"signer": ["ed"]})], 'there is no key ["ed"]'),
        (
            [derived("v", inputs={"signer": "public"})],
            '"public" has no seed_hex, so it cannot sign',
        ),
        ([derived("v", inputs={"signer": "dh"})], '"dh" cannot sign, because it is x25519'),
        (
            [derived("v", edit=replace("/claim/n", 2))],
            'edit[0]: there is nothing at "/claim/n"\nhint: the input has no "claim"; '
            'did you mean "claims"?',
        ),
        ([derived("v", edit=replace("/claims/x/y", 2))], '"/claims" has no "x"'),
        ([derived("v", patch=replace("/signer", "dh"))], "its patch changes nothing that is sent"),
        ([derived("v", edit=replace("", 2))], "its input is 2, where the jws profile needs"),
        ([derived("v", inputs={"token": "a"})], '"token", which the profile would replace'),
        ([OK | {"id": "v", "inputs": OK["inputs"] | {"signature": ""}}], "signing would replace"),
        ([derived("v", inputs={"signature": "", "claims": {}})], "signing would replace"),
        ([derived("v", patch=[{"op": "remove", "path": "/signature"}])], "is no longer text"),
        ([derived("v", patch=[{"op": "remove", "path": "/header"}])], '"header" is missing'),
        ([derived("v", "forged", edit=replace("/claims/n", 2))], TAMPERED),
        ([derived("v", "forged", {"signer": "p256"})], TAMPERED),
        ([derived("b", "forged"), derived("v", "b", {"header": {}})], TAMPERED),
        (
            [derived("b", patch=replace("/signature", "")), derived("v", "b", {"claims": 1})],
            TAMPERED,
        ),
        (
            [
                derived("b", patch=replace("/signer", "?") + replace("/claims", 1)),
                derived("v", "b", {"signer": "ed"}),
            ],
            TAMPERED,
        ),
        ([{"id": "b", "input_hex": "00"}, derived("v", given=["b"])], "cannot hold bytes"),
    ],
)
def test_errors_name_the_vector(work, vectors, message):
    write(work, *vectors)
    error = refusal(work, "s.json")
    assert message in error
    assert 'vector "v": ' in error


KEY, MISSPELT = {"$key": "ed", "as": "seed_hex"}, {"key": "ed", "as": "seed_hex"}


@pytest.mark.parametrize(
    ("members", "doubts"),
    [
        ({"edit": replace("/claims/n", KEY)}, []),
        ({"edit": replace("/claims/n", dict(reversed(KEY.items())))}, []),
        ({"edit": replace("/claims/n", MISSPELT)}, ["value:key"]),
        ({"given_inputs": [KEY]}, ["value:$key"]),
    ],
)
def test_a_key_that_is_not_put_in_is_a_doubt(work, members, doubts):
    write(work, derived("v", **members))
    assert listed(work, "s.json").doubts == doubts


def test_a_slip_in_the_profiles_name(work):
    work.suite("s.json", [OK], profile="JWS")
    assert 'did you mean "jws"?' in refusal(work, "s.json")
