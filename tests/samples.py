"""A small, good suite for each reader and preset: its files, and the keys of its config."""

from catalogue_samples import CATALOGUE
from plain_loops import lines

MAPPING = """
id = "case.name"
input = { text = "case.text" }
expect = [
  { when = "case.result == 'rejected'", verdict = "invalid" },
  { when = "has(case, 'output')", output = "case.output" },
  { verdict = "valid" },
]
"""
RECORDS = [
    {"name": "first", "text": "apple", "result": "accepted", "output": "lemon"},
    {"name": "second", "text": "grape", "result": "rejected", "output": "melon"},
]


def two_files(suffix, text):
    """A folder in which one file can be lost while the other keeps the suite going."""
    return {
        f"plain/alpha.{suffix}": text,
        f"other/gamma.{suffix}": text.replace("first", "third").replace("second", "fourth"),
    }


def under_globs(suffix, text, keys=""):
    include = f'include = ["plain/*.{suffix}", "other/*.{suffix}"]\n'
    return two_files(suffix, text), include + keys + MAPPING


def records_as(template, between=""):
    return between.join(template.format(**record) for record in RECORDS)


NATIVE = {
    "format": "vecrun/1",
    "vectors": [
        {"id": "first", "inputs": {"text": "apple", "size": 1}, "expected": {"output": "lemon"}},
        {
            "id": "second",
            "inputs": {"based_on": "first", "text": "grape"},
            "expected": {"verdict": "invalid"},
        },
    ],
}
SCHEMA_TESTS = [
    {
        "description": "first",
        "schema": {"type": "string"},
        "tests": [
            {"description": "second", "data": "apple", "valid": True},
            {"description": "fifth", "data": 1, "valid": False},
        ],
    }
]
PATCH_TESTS = [
    {"comment": "first", "doc": "apple", "patch": [], "expected": "lemon"},
    {"comment": "second", "doc": "grape", "patch": [1], "error": "melon"},
    {"comment": "fifth", "doc": "peach", "patch": [2], "disabled": True},
]
SELECTORS = [
    {"name": "first", "selector": "apple", "document": 1, "result": [1], "tags": ["melon"]},
    {"name": "second", "selector": "grape", "invalid_selector": True},
]
WYCHEPROOF = {
    "algorithm": "Sealed",
    "numberOfTests": 2,
    "testGroups": [
        {
            "type": "AeadTest",
            "tests": [
                {"tcId": 1, "flags": ["Tiny"], "ct": "01", "msg": "02", "result": "acceptable"},
                {"tcId": 2, "flags": [], "ct": "03", "msg": "04", "result": "invalid"},
            ],
        }
    ],
}
LEAF = lines({"apple": {"type": "string", "value": "lemon"}})

SAMPLES = {
    **{name: (files, "") for name, files in CATALOGUE.items()},
    "native": (two_files("json", lines(NATIVE)), ""),
    "json": under_globs(
        "json",
        lines({"groups": [{"tests": RECORDS[:1]}, {"tests": RECORDS[1:]}]}),
        'cases = "groups[].tests[]"',
    ),
    "yaml": under_globs(
        "yaml",
        "tests:\n"
        + records_as("- name: {name}\n  text: {text}\n  result: {result}\n  output: {output}\n"),
        'cases = "tests"',
    ),
    "csv": under_globs(
        "csv", "name,text,result,output\n" + records_as("{name},{text},{result},{output}\n")
    ),
    "rsp": under_globs(
        "rsp",
        "[Section]\n\n"
        + records_as("name = {name}\ntext = {text}\nresult = {result}\noutput = {output}\n", "\n"),
    ),
    "toml": under_globs(
        "toml",
        records_as(
            '[[tests]]\nname = "{name}"\ntext = "{text}"\n'
            'result = "{result}"\noutput = "{output}"\n'
        ),
        'cases = "tests"',
    ),
    "xml": (
        two_files(
            "xml",
            "<tests>\n"
            + records_as(
                '<check name="{name}" result="{result}">\n'
                "<text>{text}</text>\n<output>{output}</output>\n</check>\n"
            )
            + "</tests>",
        ),
        """
cases = "check"
id = 'case."@name"'
input = 'case.text[0]."#text"'
expect = [
  { when = "case.\\"@result\\" == 'rejected'", verdict = "invalid" },
  { when = "has(case, 'output')", output = 'case.output[0]."#text"' },
  { verdict = "valid" },
]
""",
    ),
    "text": under_globs(
        "text",
        "title\n" + records_as("check {name}: {text} {result} {output}\n"),
        "record = 'check (?P<name>.+): (?P<text>.+) (?P<result>.+) (?P<output>.+)'\n"
        "ignore = 'title'",
    ),
    "files": (
        {"input/first.text": "apple", "input/second.text": "grape", "output/first.data": "lemon"},
        """
include = "input/*.text"
pair = "../output/{stem}.data"
id = "path"
input = "case.text"
expect = [{ when = "pair != null", output = "pair.text" }, { verdict = "invalid" }]
""",
    ),
    "json-patch-tests": (
        {"tests.json": lines(PATCH_TESTS), "spec_tests.json": lines(PATCH_TESTS[:1])},
        "",
    ),
    "json-schema-test-suite": (
        {"alpha.json": lines(SCHEMA_TESTS), "gamma.json": lines(SCHEMA_TESTS)},
        "",
    ),
    "jsonpath-cts": ({"cts.json": lines({"tests": SELECTORS})}, ""),
    "toml-test": (
        {
            "valid/first.toml": "apple",
            "valid/first.json": LEAF,
            "valid/third.toml": "peach",
            "valid/third.json": LEAF,
            "invalid/second.toml": "grape",
        },
        "",
    ),
    "wycheproof": (
        {"alpha.json": lines(WYCHEPROOF), "gamma.json": lines(WYCHEPROOF)},
        'options = { acceptable = { Tiny = "invalid" } }',
    ),
}
