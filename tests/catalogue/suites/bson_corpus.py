import json

from plain_loops import REJECTION, json_of, two_of

REJECTIONS = ["bson.errors.BSONError", "ValueError", "TypeError", "decimal.DecimalException"]
SAMPLE = two_of(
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
)


def _extended_json(wanted):
    def with_doubles_as_floats(members):
        if isinstance(text := members.get("$numberDouble"), str) and text[-1].isdigit():
            members["$numberDouble"] = float(text).hex()
        return members

    def meaning(text):
        return json.loads(
            text, object_hook=with_doubles_as_floats, parse_float=lambda spelt: float(spelt).hex()
        )

    return lambda got: meaning(got) == meaning(wanted)


def loop(root):
    for file in map(json_of, root.glob("source/bson-corpus/tests/*.json")):
        for test in file.get("valid", []):
            canonical = bytes.fromhex(test["canonical_bson"])
            as_json = _extended_json(test["canonical_extjson"])
            relaxed = test.get("relaxed_extjson")
            for data in filter(None, (test["canonical_bson"], test.get("degenerate_bson"))):
                yield "round-trip", bytes.fromhex(data), canonical
                yield "to-json", bytes.fromhex(data), as_json
                if relaxed:
                    yield "to-relaxed-json", bytes.fromhex(data), _extended_json(relaxed)
            for text in filter(None, (test["canonical_extjson"], test.get("degenerate_extjson"))):
                yield "json-round-trip", text, as_json
                if not test.get("lossy"):
                    yield "from-json", text, canonical
            if relaxed:
                yield "relaxed-round-trip", relaxed, _extended_json(relaxed)
        for test in file.get("decodeErrors", []):
            yield "round-trip", bytes.fromhex(test["bson"]), REJECTION
        for test in file.get("parseErrors", []):
            text, is_decimal = test["string"], file["bson_type"] == "0x13"
            wrapped = json.dumps({"d": {"$numberDecimal": text}}, separators=(",", ":"))
            yield "from-json", wrapped if is_decimal else text, REJECTION
