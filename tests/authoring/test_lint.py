import json

import pytest

# RFC 8032, section 7.1, test 1.
KEY = {
    "algorithm": "ed25519",
    "public_key_hex": "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
}


def lint(work, *arguments):
    done = work.vecrun("lint", *arguments, "--json", "-")
    (done.suite,) = json.loads(done.stdout)["suites"]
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
    assert work.vecrun("lint", "s.json").code == 2
