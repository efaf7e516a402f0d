"""A small, good suite in the shape of each preset of the catalogue: its files, by name."""

import json


def lines(value):
    """JSON with each member on a line of its own, so that a slip can repeat one."""
    return json.dumps(value, indent=0)


def two_of(value, first="alpha.json", second="gamma.json"):
    """A folder in which one file can be lost while the other keeps the suite going."""
    return dict.fromkeys((first, second), lines(value))


FENCE = "`" * 32
_QUESTIONS = [{"tcId": 1, "seed": "01"}, {"tcId": 2, "seed": "02"}]
_ANSWERS = [{"tcId": 2, "digest": "03"}, {"tcId": 1, "digest": "04"}]
_FIELDS = [
    {"name": "first", "raw": ["apple"], "header_type": "item", "expected": ["lemon", []]},
    {"name": "second", "raw": ["grape"], "header_type": "list", "must_fail": True},
    {
        "name": "third",
        "raw": ["peach"],
        "header_type": "item",
        "expected": ["melon", []],
        "can_fail": True,
        "canonical": ["mango"],
    },
]
_TOKEN = {"token": "apple", "footer": "", "implicit-assertion": "peach"}
_AGENT = "- user_agent_string: {}\n  family: {}\n  major: '7'\n  minor:\n  patch:\n"
_TREE = "#data\n{}\n#errors\n{}#document\n| {}\n"

CATALOGUE = {
    "acvp": {
        "prompt.json": lines(
            {
                "algorithm": "Sealed",
                "mode": "quick",
                "revision": "early",
                "testGroups": [{"tgId": 1, "size": 8, "tests": _QUESTIONS}],
            }
        ),
        "expectedResults.json": lines({"testGroups": [{"tgId": 1, "tests": _ANSWERS}]}),
    },
    "bip39": {
        "vectors.json": lines(
            {"english": [["00", "apple", "01", "lemon"]], "czech": [["02", "grape", "03", "melon"]]}
        )
    },
    "blake3": {
        "test_vectors.json": lines(
            {
                "key": "apple",
                "context_string": "grape",
                "cases": [
                    {"input_len": size, "hash": "01", "keyed_hash": "02", "derive_key": "03"}
                    for size in (0, 3)
                ],
            }
        )
    },
    "bson-corpus": two_of(
        {
            "bson_type": "0x13",
            "valid": [
                {
                    "description": "first",
                    "canonical_bson": "01",
                    "degenerate_bson": "02",
                    "canonical_extjson": '{"apple": 1}',
                    "relaxed_extjson": '{"lemon": 1}',
                    "degenerate_extjson": '{"peach": 1}',
                },
                {
                    "description": "second",
                    "canonical_bson": "03",
                    "canonical_extjson": '{"grape": 1}',
                    "lossy": True,
                },
            ],
            "decodeErrors": [{"description": "third", "bson": "04"}],
            "parseErrors": [{"description": "fourth", "string": "melon"}],
        }
    ),
    "cbor": {
        "appendix_a.json": lines(
            [
                {"hex": "01", "roundtrip": True, "decoded": "apple"},
                {"hex": "02", "roundtrip": False, "diagnostic": "grape"},
            ]
        )
    },
    "commonmark": {
        "spec.txt": f"# Fruit\n\n{FENCE} example\napple→\n.\nlemon\n{FENCE}\n\n"
        f"{FENCE} example\ngrape\n.\nmelon\n{FENCE}\n"
    },
    "fluent": {
        "first.ftl": "apple",
        "first.json": lines({"body": ["lemon"]}),
        "second.ftl": "grape",
        "second.json": lines({"body": ["melon"]}),
    },
    "gherkin": {
        "good/first.feature": "apple",
        "good/first.feature.pickles.ndjson": '{"pickle": "lemon"}',
        "good/third.feature": "peach",
        "good/third.feature.pickles.ndjson": "",
        "bad/second.feature": "grape",
        "bad/second.feature.errors.ndjson": '{"parseError": "melon"}',
    },
    "html5lib-tokenizer": two_of(
        {
            "tests": [
                {"description": "first", "input": "apple", "output": [["Comment", "lemon"]]},
                {
                    "description": "second",
                    "initialStates": ["upper", "lower"],
                    "lastStartTag": "peach",
                    "doubleEscaped": True,
                    "input": "grape \\u0000",
                    "output": [],
                },
            ]
        },
        "alpha.test",
        "gamma.test",
    ),
    "html5lib-tree": dict.fromkeys(
        ("alpha.dat", "gamma.dat"),
        _TREE.format("apple", "", "lemon")
        + "\n"
        + _TREE.format("grape", "#document-fragment\npeach\n#script-on\n", "melon"),
    ),
    "idna": {"IdnaTestV2.txt": "apple; lemon; ; ; ; ; # first\ngrape; ; [V6]; melon; ; ;\n"},
    "jmespath": two_of(
        [
            {
                "given": {"peach": 1},
                "cases": [
                    {"expression": "apple", "result": "lemon"},
                    {"expression": "grape", "error": "syntax"},
                    {"expression": "mango", "bench": "full"},
                ],
            }
        ]
    ),
    "json-ld-expand": {
        "expand-manifest.jsonld": lines(
            {
                "baseIri": "peach/",
                "sequence": [
                    {"@id": "#t1", "input": "expand/1.jsonld", "expect": "expand/3.jsonld"},
                    {
                        "@id": "#t2",
                        "input": "expand/2.jsonld",
                        "option": {"processingMode": "mango"},
                        "expectErrorCode": "melon",
                    },
                ],
            }
        ),
        "expand/1.jsonld": '["apple"]',
        "expand/2.jsonld": '["grape"]',
        "expand/3.jsonld": '["lemon"]',
    },
    "json-typedef": {
        "validation.json": lines(
            {"first": {"schema": {"type": "apple"}, "instance": 1, "errors": ["lemon"]}}
        ),
        "invalid_schemas.json": lines({"second": {"enum": "grape"}}),
    },
    "json5": {
        "plain/first.json": '"apple"',
        "plain/second.json5": "'grape'",
        "other/third.js": "peach",
        "other/fourth.txt": "mango",
    },
    "kdl": {
        "input/first.kdl": "apple",
        "expected_kdl/first.kdl": "lemon",
        "input/third.kdl": "peach",
        "expected_kdl/third.kdl": "mango",
        "input/second_fail.kdl": "grape",
    },
    "messageformat": two_of(
        {
            "defaultTestProperties": {"locale": "czech", "bidiIsolation": "none"},
            "tests": [
                {"src": "apple", "exp": "lemon", "expParts": ["mango"]},
                {"src": "grape", "params": ["peach"], "expErrors": [{"type": "melon"}]},
            ],
        }
    ),
    "msgpack": {
        "suite.json": lines(
            {
                "10.a.yaml": [{"string": "apple", "msgpack": ["01-02", "03"]}],
                "20.b.yaml": [{"binary": "04-05", "msgpack": ["06"]}],
            }
        )
    },
    "mustache": two_of(
        {
            "tests": [
                {"name": "first", "template": "apple", "data": 1, "expected": "lemon"},
                {
                    "name": "second",
                    "template": "grape",
                    "data": 2,
                    "partials": {"peach": "mango"},
                    "expected": "melon",
                },
            ]
        }
    ),
    "paseto": {
        f"v{version}.json": lines(
            {
                "tests": [
                    _TOKEN
                    | {"name": f"{version}-E", "expect-fail": False, "key": "01"}
                    | {"payload": "lemon"},
                    _TOKEN
                    | {"name": f"{version}-F", "expect-fail": True, "public-key": "02"}
                    | {"public-key-pem": "grape"},
                ]
            }
        )
        for version in (3, 4)
    },
    "purl": two_of(
        {
            "tests": [
                {"test_type": "parse", "input": "apple", "expected_output": {"name": "lemon"}},
                {"test_type": "validate", "input": "peach", "expected_output": "mango"},
                {
                    "description": "second",
                    "test_type": "build",
                    "input": {"name": "grape"},
                    "expected_failure": True,
                },
            ]
        }
    ),
    "rlp": {
        "rlptest.json": lines({"first": {"in": "apple", "out": "0x01"}}),
        "invalidRLPTest.json": lines({"second": {"in": "INVALID", "out": "02"}}),
    },
    "structured-fields": two_of(_FIELDS),
    "structured-fields-serialise": {
        "alpha.json": lines(_FIELDS),
        "serialisation-tests/gamma.json": lines(
            [{"name": "fifth", "header_type": "item", "expected": ["olive"], "must_fail": True}]
        ),
    },
    "uap": {
        "test_ua.yaml": "test_cases:\n"
        + _AGENT.format("apple", "lemon")
        + _AGENT.format("grape", "melon")
    },
    "unicode-grapheme": {"GraphemeBreakTest.txt": "# first\n÷ 0041 \xd7 030A ÷ 0042 ÷\n÷ 0043 ÷\n"},
    "unicode-normalization": {
        "NormalizationTest.txt": "@Part0\n212B;00C5;0041 030A;00C5;0041 030A; # first\n"
        "00B2;00B2;00B2;0032;0032;\n"
    },
    "uritemplate": two_of(
        {
            "first": {
                "variables": {"peach": "mango"},
                "testcases": [["apple", "lemon"], ["grape", False], ["olive", ["melon", "berry"]]],
            }
        }
    ),
    "wpt-url": {
        "urltestdata.json": lines(
            [
                "first",
                {"input": "apple", "base": "peach", "href": "lemon", "origin": "mango"},
                {"input": "grape", "base": None, "failure": True},
            ]
        )
    },
    "wpt-url-setters": {
        "setters_tests.json": lines(
            {
                "comment": ["first"],
                "host": [{"href": "apple", "new_value": "peach", "expected": {"port": "lemon"}}],
                "hash": [{"href": "grape", "new_value": "mango", "expected": {"search": "melon"}}],
            }
        )
    },
    "yaml-test-suite": {
        "A1/===": "first",
        "A1/in.yaml": "apple",
        "A1/test.event": "lemon",
        "B2/===": "second",
        "B2/in.yaml": "grape",
        "B2/test.event": "melon",
        "B2/error": "",
    },
}
