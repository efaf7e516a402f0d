import hashlib
import json
import re
import struct
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from vecrun.envelope import Signer, State, accept, build, canonical_body, handle, mint, verify
from vecrun.envelope.verifier import CHECKS

SHIPPED = (files("vecrun.envelope") / "suite" / "envelope.json").read_bytes()
SUITE = json.loads(SHIPPED)

# RFC 8032, section 7.1: the secret and public keys of TEST 1, 2, 3 and 1024.
RFC_8032 = {
    "alpha": (
        "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
        "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
    ),
    "beta": (
        "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb",
        "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
    ),
    "gamma": (
        "c5aa8df43f9f837bedb7442f31dcb7b166d38535076f094b85ce3a2e0b4458f7",
        "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025",
    ),
    "delta": (
        "f5e5767cf153319517630f226876b86c8160cc583bc013744c6bf255f5cc0ee5",
        "278117fc144c72340f67d0f2316e8386ceffbf2b2428c9c51fef7c597f1d426e",
    ),
}
ALPHA, BETA, GAMMA, DELTA = (Signer(bytes.fromhex(seed)) for seed, _ in RFC_8032.values())
HELLO = ALPHA.sign(build({"text": "hello"}, ts=1, nonce=bytes(16)))


@pytest.fixture
def state():
    return State(signer.public_key for signer in (ALPHA, BETA, GAMMA))


@pytest.fixture(params=["library", "generator"])
def canonical(request):
    """Both canonicalisers, each as a function from a value to text."""
    if request.param == "generator":
        return lambda value: mint.canonical(value).decode()
    before, after = len('{"payload":'), len(',"trace":null}')
    return lambda value: canonical_body({"payload": value}).decode()[before:-after]


def birth(parent, child):
    return parent.sign(build({"child": child.sigil}, ts=1, kind="birth"))


def ask(envelope, **known):
    keys = {ALPHA.sigil: ALPHA.public_key.hex()}
    empty = {"replay_cache": [], "traces": {}, "lineage": []}
    return handle({"op": "verify", "envelope": envelope, "keys": keys, **empty, **known})


@pytest.mark.parametrize("name", RFC_8032)
def test_keys_are_those_of_rfc_8032(name):
    seed, public = RFC_8032[name]
    sigil = "sg1" + hashlib.sha256(bytes.fromhex(public)).hexdigest()[:40]
    output = {"public_key_hex": public, "sigil": sigil}
    assert handle({"op": "derive_key", "seed_hex": seed}) == {"verdict": "valid", "output": output}
    assert SUITE["keys"][name] == {"algorithm": "ed25519", "seed_hex": seed, **output}


def test_the_generator_signs_as_rfc_8032_does():
    assert mint.signature("beta", b"\x72") == (
        "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
        "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00"
    )


def test_rfc_8785_sample(canonical):
    sample = r"""{
        "numbers": [333333333.33333329, 1E30, 4.50, 2e-3, 0.000000000000000000000000001],
        "string": "\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/",
        "literals": [null, true, false]}"""
    assert canonical(json.loads(sample)) == (
        '{"literals":[null,true,false],"numbers":[333333333.3333333,1e+30,4.5,0.002,1e-27],'
        r""""string":"€$\u000f\nA'B\"\\\\\"/"}"""
    )


def test_rfc_8785_member_order(canonical):
    names = ["\r", "1", "\x80", "\xf6", "\u20ac", "\U0001f600", "\ufb33"]
    assert list(json.loads(canonical(dict.fromkeys(reversed(names))))) == names


@pytest.mark.parametrize(
    ("bits", "text"),
    [
        ("8000000000000000", "0"),
        ("8000000000000001", "-5e-324"),
        ("7fefffffffffffff", "1.7976931348623157e+308"),
        ("4340000000000000", "9007199254740992"),
        ("4430000000000000", "295147905179352830000"),
        ("44b52d02c7e14af5", "9.999999999999997e+22"),
        ("44b52d02c7e14af6", "1e+23"),
        ("444b1ae4d6e2ef4f", "999999999999999900000"),
        ("444b1ae4d6e2ef50", "1e+21"),
        ("3eb0c6f7a0b5ed8c", "9.999999999999997e-7"),
        ("3eb0c6f7a0b5ed8d", "0.000001"),
        ("becbf647612f3696", "-0.0000033333333333333333"),
        ("43143ff3c1cb0959", "1424953923781206.2"),
    ],
)
def test_rfc_8785_numbers(canonical, bits, text):
    assert canonical(struct.unpack(">d", bytes.fromhex(bits))[0]) == text


def test_a_genesis_hashes_a_null_trace_and_sends_its_id():
    body = (
        f'{{"from":"{ALPHA.sigil}","nonce":"{"0" * 32}","parent":null,'
        '"payload":{"text":"hello"},"trace":null,"ts":1,"type":"message","v":1}'
    ).encode()
    assert HELLO["trace"] == HELLO["id"] == hashlib.sha256(body).hexdigest()
    assert ask(HELLO) == {"verdict": "valid", "detail": {"canonical_hex": body.hex()}}


def test_the_library_signs_as_the_generator_does():
    vector = next(v for v in SUITE["vectors"] if v["id"] == "genesis-alpha-valid")
    envelope = ALPHA.sign(vector["inputs"])
    assert (envelope["id"], envelope["sig"]) == (vector["id_hex"], vector["sig_hex"])


def test_only_accept_records(state):
    assert [verify(HELLO, state), verify(HELLO, state)] == ["valid", "valid"]
    assert [accept(HELLO, state), accept(HELLO, state)] == ["valid", "replayed-nonce"]


def test_a_rejected_envelope_spends_no_nonce(state):
    assert accept(HELLO | {"sig": "00" * 64}, state) == "bad-signature"
    assert accept(HELLO, state) == "valid"


def test_a_chain(state):
    reply = BETA.sign(build("hi", ts=2, parent=HELLO))
    third = ALPHA.sign(build("bye", ts=3, parent=reply))
    assert accept(reply, state) == "unknown-parent"
    assert [accept(envelope, state) for envelope in (HELLO, reply, third)] == ["valid"] * 3
    astray = ALPHA.sign(build("?", ts=4, parent=reply) | {"trace": reply["id"]})
    assert verify(astray, state) == "parent-trace-mismatch"


def test_forgeries(state):
    assert verify(HELLO | {"ts": 2}, state) == "tampered"
    assert verify(DELTA.sign(build(None, ts=1)), state) == "unknown-signer"
    assert verify(HELLO | {"trace": "0" * 64}, state) == "genesis-trace-mismatch"


def test_lineage(state):
    assert accept(birth(ALPHA, BETA), state) == "valid"
    assert accept(birth(BETA, GAMMA), state) == "valid"
    for ancestor in (ALPHA, BETA, GAMMA):
        assert accept(birth(GAMMA, ancestor), state) == "rejected-lineage-cycle"
    assert accept(birth(ALPHA, GAMMA), state) == "valid"


def test_a_long_lineage_that_already_has_a_cycle():
    sigils = [ALPHA.sigil, *(f"sg1{n:040x}" for n in range(5000)), BETA.sigil, ALPHA.sigil]
    lineage = list(zip(sigils[1:], sigils, strict=False))
    assert ask(birth(ALPHA, BETA), lineage=lineage)["verdict"] == "rejected-lineage-cycle"
    assert ask(birth(ALPHA, GAMMA), lineage=lineage)["verdict"] == "valid"


def test_whole_floats_are_integers(state):
    assert verify(HELLO | {"v": 1.0, "ts": 1.0}, state) == "valid"


@pytest.mark.parametrize("payload", [1e21, 2.0**53, 2**53 - 1, 1 - 2**53, "\0", None])
def test_payloads_at_the_limits(state, payload):
    assert verify(ALPHA.sign(build(payload, ts=0)), state) == "valid"


@pytest.mark.parametrize(
    "value", [2**53, -(2**53), float("inf"), float("nan"), "\ud800", {"\udc00": 1}], ids=ascii
)
def test_unwritable_values_are_malformed_and_have_no_detail(value):
    assert ask(HELLO | {"payload": {"deep": [value]}}) == {"verdict": "malformed"}


@pytest.mark.parametrize("envelope", [None, True, 1, "text", [], [HELLO], {}])
def test_what_is_no_envelope_is_malformed(envelope):
    assert ask(envelope)["verdict"] == "malformed"


@pytest.mark.parametrize("member", HELLO)
def test_every_member_is_required(state, member):
    assert verify({k: v for k, v in HELLO.items() if k != member}, state) == "malformed"


@pytest.mark.parametrize("member", [member for member in HELLO if member != "payload"])
def test_every_member_has_a_form(state, member):
    reply = ALPHA.sign(build("hi", ts=1, parent=HELLO))
    wrong = [True, -1, 0.5, 2**53, 2.0**53, float("inf"), float("nan"), "", "\ud800", [], {}]
    if isinstance(text := reply[member], str):
        wrong += [text + "\n", text + "0", text[:-1], text[:-1] + "A", text[:-1] + "\u0661"]
    for value in wrong:
        assert verify(reply | {member: value}, state) == "malformed", ascii(value)


@pytest.mark.parametrize(
    "body",
    [
        build("no child", ts=1, kind="birth"),
        build(None, ts=-1),
        build(None, ts=1, nonce=b""),
        build(2**53, ts=1),
        build(None, ts=1) | {"extra": 1},
    ],
)
def test_sign_refuses_a_malformed_body(body):
    with pytest.raises(ValueError):
        ALPHA.sign(body)


def test_a_signed_envelope_keeps_its_own_payload(state):
    payload = ["before"]
    envelope = ALPHA.sign(build(payload, ts=1))
    payload.append("after")
    assert verify(envelope, state) == "valid"


def test_an_unknown_op_is_an_error():
    with pytest.raises(ValueError, match="unknown op 'verfy'"):
        handle({"op": "verfy"})


def test_the_example_in_the_docs_runs():
    page = (Path(__file__).parents[2] / "docs" / "envelope.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})


def test_the_generator_reproduces_the_shipped_suite(tmp_path):
    command = [sys.executable, "-m", "vecrun.envelope.generate", "new/folder"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "new/folder/envelope.json").read_bytes() == SHIPPED


def test_the_suite_expects_every_verdict():
    assert len(CHECKS) == 9
    assert {vector["expected"]["verdict"] for vector in SUITE["vectors"]} == {*CHECKS, "valid"}
