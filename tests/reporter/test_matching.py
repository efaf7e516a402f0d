"""Each row is an expected output, an observed one, and whether they match, all as JSON text."""

import json

import pytest

ECHO = """
import json, sys
print('{"vecrun": 1}', flush=True)
for line in sys.stdin:
    request = json.loads(line)
    reply = '{"id": %d, "verdict": "valid", "output": %s}' % (request["id"], request["input"])
    print(reply, flush=True)
"""


def leaf(kind, value):
    return json.dumps({"type": kind, "value": value})


# What json.go of toml-test d168c2a answers, built with Go 1.26.
TOML_TEST = [
    ("float", "1.5", "0x1.8p+0", True),
    ("float", "1.5", "0x1.8", False),
    ("float", "1000", "1_000.0", True),
    ("float", "1000", "1__000.0", False),
    ("float", "1.5", " 1.5", False),
    ("float", "0", "-1e-400", True),
    ("float", "inf", "+Infinity", True),
    ("float", "inf", "1e999", False),
    ("float", "inf", "0x1p1024", False),
    ("float", "nan", "--nan", True),
    ("float", "nan", "snan", False),
    ("datetime", "1987-07-05T17:45:00Z", "1987-07-05T17:45+00:00", False),
    ("datetime", "1987-07-05T17:45:00Z", "1987-07-05T17:44:60Z", False),
    ("datetime", "1987-07-05T17:45:00Z", "1987-07-06T17:45:00+24:00", True),
    ("datetime", "1987-07-05T17:45:00Z", "1987-07-06T18:45:00+25:00", False),
    ("datetime", "1987-07-05T17:45:00Z", "1987-07-05T7:45:00,0-10:00", True),
    ("datetime", "1987-07-05T17:45:00Z", "1987-07-05T17:45:00.0000000009Z", True),
    ("datetime", "1987-07-06T00:00:00Z", "1987-07-05T24:00:00Z", False),
    ("datetime", "0001-01-01T00:00:00Z", "0000-12-31T23:00:00-01:00", True),
    ("datetime-local", "1987-07-05T17:45:00", "1987-07-05 17:45", False),
    ("datetime-local", "1987-07-05T17:45:00", "1987-07-05T17:45:00Z", False),
    ("date-local", "1900-03-01", "1900-02-29", False),
    ("time-local", "07:45:00", "07:45", False),
    ("time-local", "07:45:00", "7:45:00", True),
    ("integer", "1", "+1", False),
]
RULES = {
    "": [
        ("1", "1.0", True),
        ("0.0", "-0.0", True),
        ("1", "true", False),
        ("[false]", "[0]", False),
        ('"1"', "1", False),
        ('{"a": null}', "{}", False),
        ("{}", '{"a": null}', False),
        ('{"a": 1, "b": 2}', '{"b": 2, "a": 1}', True),
        ("[1, 2]", "[2, 1]", False),
        ("[1]", "[1, 1]", False),
        ('"ab"', '"AB"', False),
        ("9007199254740993", "9007199254740992", False),
        ("9007199254740993", "9007199254740993.0", True),
        ("9007199254740993", "9007199254740992.0", False),
        ("9" * 5000, "9" * 5000, True),
        ("9" * 5000, "9" * 4999 + "8", False),
        ("1.2345678901234568e20", "123456789012345680000", True),
        ("100000000000000000000000", "1e23", False),
        ("0.1", "0.10000000000000001", True),
        ("0.1234567890123456789012345", "0.12345678901234568", False),
        ("1e400", "1e400", True),
        ("1e400", "1e401", False),
        ("0", "1e-400", False),
        ("[" * 500 + "]" * 500, "[" * 500 + "]" * 500, True),
    ],
    '{ at = "/*", as = "hex" }': [
        ('["ab"]', '["AB"]', True),
        ('["xy"]', '["XY"]', False),
        ('["ab"]', '["00ab"]', False),
    ],
    '{ at = "/a~1b", as = "ignore" }': [
        ('{"a/b": 1}', "{}", True),
        ('{"a/b": 1, "c": 1}', '{"c": 2}', False),
    ],
    '{ at = "", as = "unordered" }': [
        ("[1, 2, 2]", "[2, 1.0, 2]", True),
        ("[1, 2, 2]", "[1, 1, 2]", False),
        ("[1]", "[true]", False),
        ("[[1, 2]]", "[[2, 1]]", False),
    ],
    '{ at = "", as = "strict-numbers" }': [
        ("[1]", "[1.0]", False),
        ("0.0", "-0.0", False),
        ("1.5", "1.50", True),
    ],
    '{ at = "/x", tolerance = "t" }': [
        ('{"x": [10]}', '{"x": [13]}', True),
        ('{"x": 10.0}', '{"x": 13.01}', False),
        ('{"x": 13.5}', '{"x": 10}', True),
        ('{"x": 1}', '{"x": true}', False),
        ('{"x": 1e308}', '{"x": -1e308}', False),
        ('{"y": 10}', '{"y": 10.1}', False),
    ],
    '{ at = "", as = "unordered" }, { at = "/*", tolerance = "t" }': [
        ("[0, 0.5]", "[-0.5, 0]", True),
        ("[0, 5]", "[0, 0.1]", False),
    ],
    '{ at = "", as = "toml-test" }': [
        (leaf("float", "1e3"), leaf("float", "1000.0"), True),
        (leaf("float", "nan"), leaf("float", "-NaN"), True),
        (leaf("float", "1"), leaf("integer", "1"), False),
        (leaf("integer", "1"), leaf("integer", "01"), False),
        (leaf("bool", "true"), leaf("bool", "True"), True),
        (leaf("string", "a"), leaf("string", "A"), False),
        (
            leaf("datetime", "1987-07-05T17:45:00Z"),
            leaf("datetime", "1987-07-06 01:45:00.0+08:00"),
            True,
        ),
        (
            leaf("datetime", "1987-07-05T17:45:00Z"),
            leaf("datetime", "1987-07-05t17:45:00.000000001z"),
            False,
        ),
        (leaf("time-local", "10:32:00.5"), leaf("time-local", "10:32:00.500000"), True),
        (leaf("date-local", "1987-07-05"), leaf("date-local", "1987-07-06"), False),
        *((leaf(kind, want), leaf(kind, got), same) for kind, want, got, same in TOML_TEST),
    ],
}


def run_rows(work, rule, rows):
    lines = [
        f'{{"id": "{number}", "input": {json.dumps(got)}, "expected": {{"output": {want}}}}}'
        for number, (want, got, *_) in enumerate(rows)
    ]
    work.write("s.jsonl", "\n".join(lines))
    work.write("echo.py", ECHO)
    tolerance = "[tolerances.t]\nabsolute = 0.5\nrelative = 0.25"
    work.write("vecrun.toml", f'[suites.s]\npath = "s.jsonl"\nmatch = [{rule}]\n{tolerance}')
    work.vecrun("run", "--stream", "python echo.py", "--json", "r.json")
    return json.loads(work.read("r.json"), parse_int=lambda text: int(text[:20]))["results"]


@pytest.mark.parametrize("rule", RULES)
def test_rule(work, rule):
    results = run_rows(work, rule, RULES[rule])
    judged = [
        (*row[:2], r["status"] == "pass") for row, r in zip(RULES[rule], results, strict=True)
    ]
    assert judged == RULES[rule]
    assert all("mismatch" in result for result in results if result["status"] == "fail")


def test_a_mismatch_names_the_path_the_rule_and_both_values(work):
    [result] = run_rows(
        work, '{ at = "", tolerance = "t" }', [('{"a/b": [0, 1]}', '{"a/b": [0, 9]}')]
    )
    assert result["mismatch"] == {
        "path": "/a~1b/1",
        "rule": "tolerance t (absolute 0.5, relative 0.25)",
        "expected": 1,
        "observed": 9,
    }
