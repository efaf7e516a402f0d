import hashlib
import json

import jsonschema
import pytest
from listing import listed, refusal
from support import REPOSITORY

# RFC 8032, 7.1, test 1
SEED = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
PUBLIC = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
SIGNATURE_OF_NOTHING = (
    "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
    "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b"
)
SIGIL = "sg1" + hashlib.sha256(bytes.fromhex(PUBLIC)).hexdigest()[:40]
KEY = {"algorithm": "ed25519", "seed_hex": SEED, "public_key_hex": PUBLIC}
BIRTH = {
    "id": "birth",
    "id_hex": "aa",
    "sig_hex": "bb",
    "inputs": {
        "type": "birth",
        "from": SIGIL,
        "nonce": "01",
        "parent": None,
        "payload": {"child": "c"},
    },
}


def envelopes(work, vectors, name="s.json", sigil=SIGIL):
    work.suite(name, vectors, profile="envelope", keys={"alpha": KEY | {"sigil": sigil}})


def test_the_envelope_request(work):
    inputs = {"from": SIGIL, "nonce": "02", "parent": "aa", "trace": "aa", "submission_index": 2}
    child = {"id": "child", "id_hex": "cc", "sig_hex": "dd", "inputs": inputs}
    tampered = {"id": "tampered", "inputs": {"based_on": "child", "nonce": "03"}}
    envelopes(work, [BIRTH, child | {"given": ["birth"], "known_keys": []}, tampered])
    suite = listed(work, "s.json")
    asked = suite.each("input")
    assert asked["birth"] == {
        "op": "verify",
        "envelope": BIRTH["inputs"] | {"id": "aa", "sig": "bb", "trace": "aa"},
        "keys": {SIGIL: PUBLIC},
        "replay_cache": [],
        "traces": {},
        "lineage": [],
    }
    assert asked["child"]["replay_cache"] == [[SIGIL, "01"], [SIGIL, "02"]]
    assert asked["tampered"] == {
        "op": "verify",
        "envelope": asked["child"]["envelope"] | {"nonce": "03"},
        "keys": {},
        "replay_cache": [[SIGIL, "01"]],
        "traces": {"aa": "aa"},
        "lineage": [[SIGIL, "c"]],
    }
    assert not any(suite.each("given").values())
    assert asked["key/alpha"] == {"op": "derive_key", "seed_hex": SEED}
    output = suite.vectors["key/alpha"]["expected"]["output"]
    assert output == {"public_key_hex": PUBLIC, "sigil": SIGIL}


def test_a_key_that_two_files_state_is_tested_once(work):
    envelopes(work, [BIRTH], "s/1.json")
    envelopes(work, [BIRTH | {"id": "other"}], "s/2.json")
    assert list(listed(work, "s").vectors) == ["key/alpha", "birth", "other"]


@pytest.mark.parametrize(
    ("vector", "sigil", "message"),
    [
        (BIRTH, "sg1" + "0" * 40, f"but public_key_hex gives {SIGIL}"),
        (BIRTH | {"known_keys": ["alhpa"]}, SIGIL, 'did you mean "alpha"'),
        ({"id": "v", "id_hex": "aa", "inputs": {}}, SIGIL, '"sig_hex" is missing'),
    ],
)
def test_bad_envelope_suites(work, vector, sigil, message):
    envelopes(work, [vector], sigil=sigil)
    assert message in refusal(work, "s.json")


TICKETS = """
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from vecrun.runner import Profile

    class Tickets(Profile):
        members = inherited = ("signer", "sig_hex")

        def message(self, inputs, draft):
            return inputs | {"sig": draft.members["sig_hex"]}

        def request(self, message, given, draft):
            spent = [ticket["sig"] for ticket in given + [message] * draft.repeats]
            key = draft.keys[draft.members["signer"]].public_key
            return {"ticket": message, "key": key, "spent": spent}, []

    def verify(asked):
        ticket = asked["ticket"]
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(asked["key"]))
        try:
            key.verify(bytes.fromhex(ticket["sig"]), ticket["text"].encode())
        except InvalidSignature:
            return {"verdict": "forged"}
        return {"verdict": "spent" if ticket["sig"] in asked["spent"] else "valid"}
"""


def test_a_signed_protocol_of_ones_own_in_one_file(work):
    work.write("tickets.py", TICKETS)
    work.write("vecrun.toml", '[profiles]\ntickets = "tickets.py:Tickets"')
    signed = {"signer": "issuer", "sig_hex": SIGNATURE_OF_NOTHING}
    vectors = [
        {"id": "fresh", "inputs": {"text": ""}, **signed, "expected": {}},
        {
            "id": "edited",
            "inputs": {"based_on": "fresh", "text": "x"},
            "expected": {"verdict": "forged"},
        },
        {
            "id": "again",
            "inputs": {"based_on": "fresh", "submission_index": 2},
            "expected": {"verdict": "spent"},
        },
    ]
    work.suite("s.json", vectors, profile="tickets", keys={"issuer": KEY})
    done = work.run("s.json", "--python", "tickets.py:verify", "--returns", "reply")
    assert (done.code, done.report["summary"]["pass"]) == (0, 3), done


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise ValueError('no good')", 'vector "v": no good'),
        ("return draft.members['none']", "the profile raised KeyError"),
        ("return {1, 2}", "JSON cannot hold a set"),
    ],
)
def test_a_faulty_profile_is_an_error_of_the_suite(work, body, message):
    code = f"""
        from vecrun.runner import Profile
        class P(Profile):
            def message(self, inputs, draft): {body}
    """
    work.write("p.py", code)
    work.write("vecrun.toml", '[profiles]\nmine = "p.py:P"')
    work.suite("s.json", [{"id": "v", "inputs": {}}], profile="mine")
    assert message in refusal(work, "s.json")


def test_a_suite_cannot_name_code(work):
    work.write("p.py", "open('ran', 'w')")
    work.suite("s.json", [{"id": "v", "inputs": {}}], profile="p.py:P")
    assert "name its code in the config" in refusal(work, "s.json")
    assert not (work.path / "ran").exists()


def profile_of(work, body):
    work.write("p.py", f"from vecrun.runner import Profile\nclass P(Profile):\n{body}")
    work.write("vecrun.toml", '[profiles]\nmine = "p.py:P"')


def test_a_profile_sees_the_edit_and_the_finished_base(work):
    profile_of(
        work, " def message(self, inputs, draft): return {'n': inputs['n'], 'base': draft.base}"
    )
    add = [{"op": "add", "path": "/patched", "value": True}]
    edit = [{"op": "replace", "path": "/n", "value": 2}]
    vectors = [
        {"id": "base", "inputs": {"n": 1}, "patch": add},
        {"id": "v", "inputs": {"based_on": "base"}, "edit": edit},
    ]
    work.suite("s.json", vectors, profile="mine")
    base = {"n": 1, "base": None, "patched": True}
    assert listed(work, "s.json").inputs == [base, {"n": 2, "base": base}]


def test_a_member_that_a_profile_declares_stays_the_profiles(work):
    declared = " members = ('edit', 'given_inputs')"
    profile_of(work, f"{declared}\n def message(self, _, draft): return dict(draft.members)")
    members = {"edit": "undo", "given_inputs": [1]}
    file = work.suite("s.json", [{"id": "v", "inputs": {}, **members}], profile="mine")
    suite = listed(work, "s.json")
    assert (suite.inputs, suite.each("given"), suite.doubts) == ([members], {"v": None}, [])
    schema = json.loads((REPOSITORY / "vectors/schemas/suite.json").read_bytes())
    jsonschema.validate(json.loads(file.read_bytes()), schema)
