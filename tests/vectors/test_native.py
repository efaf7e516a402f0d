import json
from decimal import Decimal

import pytest
from jsonschema import Draft202012Validator
from listing import configure, listed, refusal
from support import REPOSITORY
from vecrun.runner import VecrunError

SCHEMA = json.loads((REPOSITORY / "vectors/schemas/suite.json").read_bytes())
HEAD = '{"format": "vecrun/1", "vectors": [\n'
SAME = {
    "s.json": HEAD + '{"id": "a", "inputs": {"x": 1, "y": "é"}, "expected": {"output": null}},\n'
    '{"id": "b", "inputs": {"based_on": "a", "x": 2}, "expected": {"verdict": "invalid"}}]}\n',
    "s.jsonl": '{"format": "vecrun/1"}\n'
    '{"id": "a", "inputs": {"x": 1, "y": "é"}, "expected": {"output": null}}\n\n'
    '{"id": "b", "inputs": {"based_on": "a", "x": 2}, "expected": {"verdict": "invalid"}}',
    "s.yaml": "format: vecrun/1\nvectors:\n"
    "- {id: a, inputs: {x: 1, y: é}, expected: {output: null}}\n"
    "- id: b\n  inputs: {based_on: a, x: 2}\n  expected: {verdict: invalid}\n",
}


@pytest.mark.parametrize("name", SAME)
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")],
)
def test_every_spelling_of_a_suite_is_the_same_suite(work, name, encoding, newline):
    work.write(name, SAME[name].replace("\n", newline).encode(encoding))
    suite = listed(work, name)
    assert suite.inputs == [{"x": 1, "y": "é"}, {"x": 2, "y": "é"}]
    assert suite.each("expected") == {
        "a": {"verdict": "valid", "output": None},
        "b": {"verdict": "invalid"},
    }


@pytest.mark.parametrize("name", ["s.json", "s.yaml"])
def test_values_are_kept_as_written(work, name):
    text = r'"\u0000 \ud800 \ud83d\ude00"'
    numbers = "18446744073709551617, 0.12345678901234567890123, 1.0e+400, -0.0"
    work.write(name, HEAD + f'{{"id": "a", "input": [{text}, {numbers}]}}]}}')
    found = listed(work, name).inputs[0]
    assert found[0] == "\0 \ud800 \U0001f600"
    assert found[1:] == [Decimal(number) for number in numbers.split(", ")]
    assert str(found[4]) == "-0.0"


def test_literal_inputs_are_not_interpreted(work):
    literal = {"based_on": "nothing", "k": {"$key": "none"}}
    vectors = [{"id": "a", "input": literal}, {"id": "b", "input_hex": "00FF"}]
    work.suite("s.json", [*vectors, {"id": "c", "inputs": {}}, {"id": "d", "input": None}])
    suite = listed(work, "s.json")
    assert suite.inputs == [literal, None, {}, None]
    assert suite.vectors["b"]["input_hex"] == "00ff"


@pytest.mark.parametrize(
    ("name", "content", "parts"),
    [
        (
            "s.json",
            HEAD + '{"id": "a", "input": 1, "expected": {"ouput": 1}}]}',
            ['s.json, line 2, vector "a"', '"ouput"', 'did you mean "output"'],
        ),
        (
            "s.json",
            HEAD + '{"id": "a", "input": 1},\n{"id": "a", "input": 2}]}',
            ["line 3", "this id is repeated", "the first is in s.json, line 2"],
        ),
        ("s.json", HEAD + '{"id": "a", "input": 1, "input": 2}]}', ['"input" is repeated']),
        ("s.json", HEAD + '{"id": "a", "input": NaN}]}', ["line 2", "NaN is not a number"]),
        ("s.json", HEAD + '{"id": "a", "input": 1},]}', ["no comma after the last item"]),
        ("s.json", HEAD + '{"id": \u201ca\u201d}]}', ["curly quotes"]),
        ("s.json", HEAD + "]}", ["has no vectors"]),
        ("s.json", HEAD.encode() + b'{"id": "\xe9"}]}', ["line 2", "0xe9 is not UTF-8"]),
        ("s.json", '{"format": "vecrun/2", "vectors": []}', ['did you mean "vecrun/1"']),
        ("s.json", '{"id": "a"}\n{"id": "b"}', ["end its name in .jsonl"]),
        ("s.jsonl", '{"id": "a", "input": 1}\n{"id": "b", "inp', ["line 2", "not valid JSON"]),
        ("s.jsonl", "[\n1]", ["end its name in .json"]),
        ("s.yaml", "format: vecrun/1\nvectors:\n\t- id: a", ["line 3", "not tabs"]),
        ("s.yaml", "format: vecrun/1\nformat: vecrun/1", ["line 2", "is repeated"]),
        ("s.yaml", "format: !!python/name:os.getcwd x", ["gives no JSON value"]),
        ("s.yaml", "# nothing", ["it is empty"]),
        ("s.xlsx", b"PK\x03\x04", ["save a spreadsheet as CSV"]),
        ("s.csv", "a,b\n1,2", ['set format = "csv"']),
    ],
)
def test_bad_files(work, name, content, parts):
    work.write(name, content)
    message = refusal(work, name)
    assert [part for part in parts if part not in message] == [], message


@pytest.mark.parametrize(
    ("written", "as_1_2"),
    [("0010", 10), ("1e5", 100000), ("no", "no"), ("12:34", "12:34"), ("0x1F", 31), ("1_0", "1_0")],
)
def test_yaml_never_retypes_unseen(work, written, as_1_2):
    content = f"format: vecrun/1\nvectors:\n- id: a\n  input: {written}\n"
    configure(work, "s.yaml", content)
    assert f"line 4: the unquoted value {written} is ambiguous" in refusal(work)
    configure(work, "s.yaml", content, 'scalars = "text"')
    assert listed(work).inputs == [written]
    configure(work, "s.yaml", content, 'scalars = "yaml-1.2"')
    assert listed(work).inputs == [as_1_2]


def test_a_yaml_key_can_be_an_anchor(work):
    work.write("s.yaml", "format: vecrun/1\nvectors: [{id: a, input: {&k x: 1, z: *k}}]")
    assert listed(work, "s.yaml").inputs == [{"x": 1, "z": "x"}]


def test_yaml_aliases_merges_and_tags(work):
    content = """
        format: vecrun/1
        vectors:
        - {id: a, inputs: &a {x: !!str 1, y: !!int "2", day: 2001-02-03}}
        - {id: b, inputs: {<<: *a, y: 3}}
    """
    work.write("s.yaml", content)
    assert listed(work, "s.yaml").inputs[1] == {"x": "1", "y": 3, "day": "2001-02-03"}


def test_a_folder_is_one_suite_with_exclusions_and_a_count(work):
    for name in ("all/a.json", "all/deep/b.JSON", "all/old/c.json", "all/.hidden/d.json"):
        work.suite(name, [{"id": name, "input": 1}])
    work.write("vecrun.toml", '[suites.s]\npath = "all"\nexclude = "old"\ncount = 2')
    assert list(listed(work).vectors) == ["all/a.json", "all/deep/b.JSON"]
    work.write("vecrun.toml", '[suites.s]\npath = "all/*/*.json"\ncount = 3')
    assert "has 2 vectors, but count = 3" in refusal(work)


MEMBERS = [
    *("id", "inputs", "input", "input_hex", "expected", "patch", "given", "tags", "requires"),
    *("skip", "description", "edit", "given_inputs", "id_hex", "known_keys", "other"),
]
VALUES = [None, True, 0, 1, 2.0, 1.5, "", "00", [], ["00"], [1], [{}], {}, {"other": 1}]
SIGNER = {
    "algorithm": "ED25519",
    "public_key_hex": "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
}


def candidate_suites():
    """One sound suite, with each member in turn given each kind of value, or left out."""

    def changed(sound, names):
        yield from ({n: v for n, v in sound.items() if n != name} for name in names)
        yield from (sound | {name: value} for name in names for value in VALUES)

    def suite(vector):
        return {"format": "vecrun/1", "vectors": [{"id": "base", "inputs": {}}, vector]}

    sound = {"id": "v", "inputs": {"a": 1}}
    for vector in changed(sound, MEMBERS):
        yield suite(vector | ({"given": ["base"]} if vector.get("given") == ["00"] else {}))
    for vector in changed({"id": "v", "input_hex": "ab"}, ["input_hex", "input", "patch", "edit"]):
        yield suite(vector)
    for expected in changed({"output": 1}, ["verdict", "output_any_of", "other"]):
        yield suite(sound | {"expected": expected})
    for expected in changed({}, ["output", "output_any_of"]):
        yield suite(sound | {"expected": expected})
    for inputs in changed({}, ["submission_index"]):
        yield suite(sound | {"inputs": inputs})
    for op in ("add", "copy"):
        operation = {"op": op, "path": "/b", "from": "/a", "value": 1}
        for written in changed(operation, ["op", "path", "from", "value", "other"]):
            yield suite(sound | {"patch": [written]})
    for key in changed(SIGNER, ["algorithm", "sigil"]):
        yield suite(sound) | {"keys": {"k": key}}
    yield suite(sound) | {"keys": {"k": SIGNER | {"seed_hex": None}}}
    for half in ({}, {"seed_hex": "11" * 32}):
        yield suite(sound) | {"keys": {"k": {"algorithm": "ed25519"} | half}}
    for requirements in (*({"t": value} for value in [*VALUES, " "]), {"": "A rule."}):
        yield suite(sound) | {"requirements": requirements}
    secret = {"algorithm": "HMAC-SHA256", "seed_hex": "00"}
    for key in changed(secret, ["seed_hex", "public_key_hex"]):
        yield suite(sound) | {"keys": {"k": key}}
    yield suite(sound | {"given": ["base"], "given_inputs": []})
    yield from changed(
        suite(sound),
        ["format", "version", "description", "keys", "requirements", "$schema", "other"],
    )


def test_the_schema_and_the_loader_agree(work):
    Draft202012Validator.check_schema(SCHEMA)
    validator = Draft202012Validator(SCHEMA)
    verdicts = set()
    for suite in candidate_suites():
        work.write("s.json", suite)
        try:
            loads = bool(listed(work, "s.json"))
        except VecrunError:
            loads = False
        assert loads == validator.is_valid(suite), suite
        verdicts.add(loads)
    assert verdicts == {True, False}


def test_the_schema_knows_the_envelope_profile():
    suite = json.loads((REPOSITORY / "envelope/suite/envelope.json").read_bytes())
    validator = Draft202012Validator(SCHEMA)
    validator.validate(suite)
    assert not validator.is_valid(suite | {"vectors": [suite["vectors"][0] | {"sig_hx": ""}]})


def test_the_files_of_a_suite_agree_on_its_version(work):
    work.suite("s/1.json", [{"id": "a", "input": 1}], version="2.0")
    work.suite("s/2.json", [{"id": "b", "input": 2}])
    assert list(listed(work, "s").vectors) == ["a", "b"]
    work.suite("s/3.json", [{"id": "c", "input": 3}], version="2.1")
    assert '3.json: its version is "2.1", but that of s/1.json is "2.0"' in refusal(work, "s")


@pytest.mark.parametrize(
    ("bound", "message"),
    [
        ("relative = 1e9", "has relative = 1e+09"),
        ("relative = 1", "a fraction below 1"),
        ("relative = inf", "must be finite"),
        ("absolute = inf", "must be finite"),
        ("absolute = nan", "absolute"),
    ],
)
def test_a_tolerance_that_lets_anything_pass_is_refused(work, bound, message):
    keys = f'match = [{{ at = "", tolerance = "t" }}]\n[tolerances.t]\n{bound}'
    configure(work, "s.jsonl", '{"id": "a", "input": 1, "expected": {"output": 1}}', keys)
    assert message in refusal(work)
