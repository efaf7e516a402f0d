import json
import random

import pytest
from listing import listed, refusal
from support import SUITES, needs_suites
from vecrun.runner import VecrunError

BASE = {"id": "base", "inputs": {"a": 1, "list": [1, 2], "deep": {"x": 1}}}


def derived(name, base="base", inputs=None, **members):
    return {"id": name, "inputs": {"based_on": base, **(inputs or {})}, **members}


def test_members_replace_then_the_patch_applies_and_the_base_is_untouched(work):
    patch = [
        {"op": "add", "path": "/deep/z", "value": 3},
        {"op": "copy", "from": "/list", "path": "/again"},
        {"op": "remove", "path": "/list/0"},
    ]
    base = BASE | {"expected": {"output": 1}, "tags": ["t"]}
    first = derived("first", inputs={"deep": {"y": 2}, "a": None}, patch=patch)
    work.suite("s/1.json", [derived("second", "first"), first])
    work.suite("s/2.json", [base, derived("third")])
    suite = listed(work, "s")
    patched = {"a": None, "list": [2], "again": [1, 2], "deep": {"y": 2, "z": 3}}
    assert suite.inputs == [patched, patched, BASE["inputs"], BASE["inputs"]]
    assert suite.vectors["third"].keys().isdisjoint({"expected", "tags"})


@pytest.mark.parametrize("order", ["forward", "backward", "shuffled"])
@pytest.mark.slow
def test_a_chain_ten_thousand_deep(work, order):
    vectors = [{"id": "v0", "inputs": {"root": True, "n": 0}, "expected": {"output": [True, 0]}}]
    for n in range(1, 10_001):
        vectors.append(derived(f"v{n}", f"v{n - 1}", {"n": n}, expected={"output": [True, n]}))
    if order == "backward":
        vectors.reverse()
    if order == "shuffled":
        random.Random(1).shuffle(vectors)
    work.suite("s.json", vectors)
    work.write("adapter.py", "def echo(asked): return [asked['root'], asked['n']]")
    done = work.run("s.json", "--python", "adapter.py:echo")
    assert done.report["summary"]["pass"] == 10_001


def test_given_is_inherited_but_submission_index_is_not(work):
    one, two = {"n": 1}, {"n": 2}
    vectors = [
        {"id": "one", "inputs": one},
        {"id": "two", "inputs": two | {"submission_index": 3}, "given": ["one"]},
        derived("inherits", "two"),
        derived("states", "two", given=[]),
        {"id": "not-in-turn", "input": 3, "given": ["two"]},
    ]
    work.suite("s.json", vectors)
    suite = listed(work, "s.json")
    assert suite.inputs == [one, two, two, two, 3]
    assert list(suite.each("given").values()) == [None, [one, two, two], [one], None, [two]]


def test_a_replay_runs_alone(work):
    replay = derived("replay", inputs={"submission_index": 2}, expected={"verdict": "invalid"})
    work.suite("s.json", [BASE | {"expected": {}}, replay])
    work.write("adapter.py", "def fresh(message, given=()): return message not in given")
    flags = ["--python", "adapter.py:fresh", "--returns", "bool", "--only", "s/replay"]
    assert work.run("s.json", *flags).statuses == {"s/replay": "pass"}


def patched(op, path, **members):
    return [derived("v", patch=[{"op": op, "path": path, **members}])]


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ([derived("v", "bse")], 'based_on "bse" is not in this suite\nhint: did you mean "base"?'),
        ([derived("v", "w"), derived("w", "gone")], "(v -> w -> gone)"),
        ([derived("v", "w"), derived("w", "v")], "based_on is a cycle: v -> w -> v"),
        ([derived("v", "v")], "cycle: v -> v"),
        ([derived("v", None)], "based_on is null, not a vector's id"),
        ([derived("v", given=["gone"])], 'given "gone" is not in this suite'),
        ([derived("v", inputs={"submission_index": True})], "not a whole number from 1"),
        ([derived("v", inputs={"k": {"$key": "k", "as": "seed_hex"}})], 'there is no key "k"'),
        ([{"id": "n", "input": 1}, derived("v", "n", {"a": 1})], "has no members to replace"),
        ([{"id": "b", "input_hex": ""}, derived("v", given=["b"])], "cannot hold bytes"),
        (patched("test", "/a", value=True), 'vector "v": patch[0]: the test fails'),
        (patched("remove", "/b"), 'there is nothing at "/b"'),
        (patched("add", "/list/3", value=0), "no place in a list of 2 items"),
        (patched("add", "/a/b", value=0), '"/a" is 1, which has no members'),
        (patched("move", "/deep/y", **{"from": "/deep"}), "moved into itself"),
        (patched("remvoe", "/a"), 'did you mean "remove"'),
    ],
)
def test_broken_references(work, vectors, message):
    work.suite("s.json", [BASE, *vectors])
    assert message in refusal(work, "s.json")


@needs_suites
def test_patch_against_the_json_patch_suite(work):
    files = sorted((SUITES / "json-patch").glob("*tests.json"))
    records = [r for f in files for r in json.loads(f.read_bytes()) if not r.get("disabled")]
    assert len(records) == 108
    for record in records:
        vectors = [{"id": "base", "input": record["doc"]}, derived("v", patch=record["patch"])]
        work.suite("s.json", vectors)
        try:
            outcome = listed(work, "s.json").inputs
        except VecrunError:
            outcome = "error"
        result = record.get("expected", record["doc"])
        assert outcome == ("error" if "error" in record else [record["doc"], result]), record


def test_an_edit_comes_between_the_members_and_the_patch(work):
    edit = [{"op": "move", "from": "/a", "path": "/b"}]
    patch = [{"op": "move", "from": "/b", "path": "/c"}]
    work.suite("s.json", [BASE, derived("v", inputs={"a": 2}, patch=patch, edit=edit)])
    assert listed(work, "s.json").inputs[1] == {"list": [1, 2], "deep": {"x": 1}, "c": 2}


def test_given_inputs_are_literal_and_are_inherited_as_given_is(work):
    earlier = [{"based_on": "nothing"}, None]
    vectors = [
        {"id": "base", "inputs": {"a": 1}, "given_inputs": earlier},
        derived("again", inputs={"submission_index": 2}),
        derived("by-id", given=["base"]),
        derived("none", "by-id", given_inputs=[]),
        {"id": "bytes", "input_hex": "00", "given_inputs": [1]},
    ]
    work.suite("s.json", vectors)
    assert listed(work, "s.json").each("given") == {
        "base": earlier,
        "again": [*earlier, {"a": 1}],
        "by-id": [{"a": 1}],
        "none": None,
        "bytes": [1],
    }


@pytest.mark.parametrize(
    ("vector", "message"),
    [
        ({"id": "v", "input": {}, "edit": []}, '"edit" goes with "inputs"'),
        (derived("v", edit=[{"op": "test", "path": "/a", "value": 2}]), "edit[0]: the test fails"),
        (derived("v", given=[], given_inputs=[]), '"given" or "given_inputs", not both'),
        (derived("v", given_inputs=["x" * 2000]), "vector_bytes = 1000"),
        (derived("v", edit=[{"op": "copy", "from": "", "path": "/list/-"}] * 40), "vector_bytes"),
    ],
)
def test_bad_edits_and_given_inputs(work, vector, message):
    work.write("vecrun.toml", "[limits]\nvector_bytes = 1000")
    work.suite("s.json", [BASE, vector])
    error = refusal(work, "s.json")
    assert message in error
    assert 'vector "v": ' in error
