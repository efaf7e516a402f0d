import hashlib
import json

import pytest
from published import validate
from support import REPOSITORY

# RFC 8032, section 7.1, test 1.
KEY = {
    "algorithm": "ed25519",
    "public_key_hex": "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
}


def lint(work, *arguments):
    done = work.vecrun("lint", *arguments, "--json", "-")
    validate("lint", report := json.loads(done.stdout))
    (done.suite,) = report["suites"]
    done.found = [(finding["kind"], *finding["vectors"]) for finding in done.suite["findings"]]
    return done


def test_equal_inputs(work):
    groups = {
        "output": [{"output": 1}, {"output": True}],
        "verdict": [{"output": 1}, {"verdict": "invalid"}],
        "three": [{"output_any_of": pair} for pair in ([1, 2], [2, 3], [3, 1])],
        "same": [{"output": 1}, {"output": 1.0}],
        "vaguer": [{"verdict": "invalid"}, {"verdict": "bad-sig"}],
    }
    vectors = [
        {"id": f"{name}{n}", "input": name, "expected": expected}
        for name, group in groups.items()
        for n, expected in enumerate(group)
    ]
    work.suite("s.json", vectors)
    done = lint(work, "s.json")
    assert done.code == 1
    assert done.found == [
        ("contradiction", "s/output0", "s/output1"),
        ("contradiction", "s/verdict0", "s/verdict1"),
        ("contradiction", "s/three0", "s/three1", "s/three2"),
        ("duplicate", "s/same0", "s/same1"),
        ("overlap", "s/vaguer0", "s/vaguer1"),
    ]
    assert "s.json, line" in done.stderr


@pytest.mark.parametrize(
    ("second", "code"),
    [
        ({"inputs": {"based_on": "a"}}, 1),
        ({"input": {"y": 2, "x": 1}}, 1),
        ({"input": {"x": True, "y": 2}}, 0),
        ({"inputs": {"based_on": "a", "submission_index": 2}}, 0),
        ({"inputs": {"based_on": "a"}, "skip": "disputed"}, 0),
        ({"inputs": {"based_on": "a"}, "requires": ["strict"]}, 0),
    ],
)
def test_inputs_are_compared_as_an_implementation_gets_them(work, second, code):
    first = {"id": "a", "inputs": {"x": 1, "y": 2}, "expected": {}, "requires": ["lenient"]}
    work.suite("s.json", [first, {"id": "b", "expected": {"verdict": "invalid"}} | second])
    assert lint(work, "s.json").code == code


def test_unused_keys_and_rules_are_advice_unless_strict(work):
    inputs = {"k": {"$key": "used", "as": "public_key_hex"}}
    vectors = [{"id": "a", "inputs": inputs, "expected": {"output": {"list": [{"h": "ab"}]}}}]
    work.suite("s.json", vectors, keys={"used": KEY, "spare": KEY})
    rules = [("/list/*/h", "hex"), ("", "hex"), ("/lsit", "ignore"), ("/list/0", "unordered")]
    match = ", ".join(f'{{ at = "{at}", as = "{kind}" }}' for at, kind in rules)
    work.write("vecrun.toml", f'[suites.s]\npath = "s.json"\nmatch = [{match}]')
    done = lint(work)
    named = [finding["message"].split('"')[1] for finding in done.suite["findings"]]
    assert (done.code, named) == (0, ["spare", "/lsit", "/list/0"])
    assert lint(work, "--strict").code == 1


def test_a_key_that_an_envelope_suite_only_lists_is_unused(work):
    suite = json.loads((REPOSITORY / "envelope/suite/envelope.json").read_text())
    # RFC 8032, section 7.1, test SHA(abc).
    seed = "833fe62409237b9d62ec77587520911e9a759cec1d19755b7da901b96dca3d42"
    public = "ec172b93ad5e563bf4932c70e1245034c35467ef2efd4d64ebf819683467e2bf"
    sigil = "sg1" + hashlib.sha256(bytes.fromhex(public)).hexdigest()[:40]
    suite["keys"]["spare"] = KEY | {"seed_hex": seed, "public_key_hex": public, "sigil": sigil}
    work.write("s.json", suite)
    findings = lint(work, "s.json").suite["findings"]
    assert [finding["message"] for finding in findings] == ['no vector uses the key "spare"']


def test_a_key_that_a_profile_looks_up_is_used(work):
    work.write(
        "p.py",
        """
        from vecrun.runner import Profile

        class Signed(Profile):
            def message(self, inputs, draft):
                return inputs | {"by": draft.keys["signer"].public_key.hex()}
        """,
    )
    work.write("vecrun.toml", '[profiles]\nsigned = "p.py:Signed"')
    vectors = [{"id": "a", "inputs": {}, "expected": {"output": 1}}]
    work.suite("s.json", vectors, profile="signed", keys={"signer": KEY, "spare": KEY})
    findings = lint(work, "s.json").suite["findings"]
    assert [finding["message"] for finding in findings] == ['no vector uses the key "spare"']


def test_weakness_is_what_trivial_implementations_really_pass(work):
    verdicts = ["valid", "invalid", "invalid", "code", ["valid", "invalid"]]
    expected = [{"output": 1}, *({"verdict": verdict} for verdict in verdicts)]
    work.suite(
        "s.json", [{"id": str(n), "input": n, "expected": e} for n, e in enumerate(expected)]
    )
    work.write("i.py", "def accept(_): return True\ndef reject(_): return False")
    done = lint(work, "s.json", "--strict")
    assert done.code == 0
    for name in ("accept", "reject"):
        run = work.run("s.json", "--python", f"i.py:{name}", "--returns", "bool")
        assert done.suite[f"{name}_all_passes"] == run.report["summary"]["pass"] > 0


def test_a_suite_that_catches_nothing_is_weak(work):
    work.suite("s.json", [{"id": "a", "input": 1, "expected": {}}, {"id": "b", "input": 2}])
    assert lint(work, "s.json").found == [("no-expectation", "s/b"), ("weak",)]


def test_an_unreadable_suite_cannot_be_judged(work):
    work.write("s.json", "{")
    earlier = work.write("r.json", {"schema": "vecrun.lint/1", "exit_code": 0})
    assert work.vecrun("lint", "s.json", "--json", "r.json").code == 2
    assert not earlier.exists()


def test_weakness_goes_by_the_rules_and_by_each_implementations_settings(work):
    suites = {
        "codes": [{"verdict": "late"}, {"verdict": "early"}],
        "features": [{}, {"verdict": "invalid"}],
        "ignored": [{"output": 1}, {"output": 2}],
        "success": [{"verdict": "success"}, {"verdict": "success"}],
        "sound": [{"output": 1}, {"verdict": "invalid"}],
    }
    config = ""
    for name, (one, other) in suites.items():
        last = {"id": "b", "input": 2, "expected": other, "requires": ["f"] * (name == "features")}
        work.suite(f"{name}.json", [{"id": "a", "input": 1, "expected": one}, last])
        config += f'[suites.{name}]\npath = "{name}.json"\n'
        config += 'match = [{ at = "", as = "ignore" }]\n' * (name == "ignored")
    settings = {
        "plain": 'python = "a.py:f"\nfeatures = ["f"]',
        "ignoring": 'python = "a.py:f"\nfeatures = ["f"]\ncodes = "ignore"',
        "lacking": 'python = "a.py:f"\nfeatures = []',
        "greeting": 'stream = ["a"]',
        "elsewhere": 'exec = ["a"]\ncodes = "ignore"\nsuites = ["sound"]',
    }
    config += "".join(f"[implementations.{name}]\n{keys}\n" for name, keys in settings.items())
    work.write("vecrun.toml", config)
    lines = work.vecrun("lint").stdout.splitlines()
    assert [line for line in lines if line.startswith("weak")] == [
        'weak  codes: with the settings of "ignoring", an implementation that rejects everything '
        "passes the whole suite",
        'weak  features: with the settings of "lacking", an implementation that accepts everything '
        "passes the 1 vector that it is sent",
        "weak  ignored: an implementation that accepts everything passes the whole suite",
        "weak  success: an implementation that accepts everything passes the whole suite",
    ]


def test_a_given_must_not_name_a_vector_that_is_to_be_rejected(work):
    verdicts = {"ok": "valid", "either": ["valid", "invalid"], "bad": "invalid", "code": "expired"}
    vectors = [{"id": n, "input": n, "expected": {"verdict": v}} for n, v in verdicts.items()]
    vectors += [
        {"id": "disputed", "input": 0, "expected": {"verdict": "invalid"}, "skip": "unclear"},
        {"id": "later", "inputs": {}, "given": [*verdicts, "bad", "disputed"], "expected": {}},
    ]
    work.suite("s.json", vectors)
    done = lint(work, "s.json")
    assert done.found == [("rejected-given", "s/later", f"s/{name}") for name in ("bad", "code")]
    assert (done.code, lint(work, "s.json", "--strict").code) == (0, 1)
