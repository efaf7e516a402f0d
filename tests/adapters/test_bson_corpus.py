"""The BSON corpus as the operations of one suite, against pymongo and against a plain loop."""

import json
import runpy
from collections import Counter

import pytest
from bundles import sealed
from support import SUITES, needs_suites

CORPUS = SUITES / "bson-corpus/source/bson-corpus/tests"
ADAPTER = """
import decimal
import bson
from bson import json_util
from bson.codec_options import CodecOptions, DatetimeConversion

REJECTIONS = (bson.errors.BSONError, ValueError, TypeError, decimal.DecimalException)
_OPTIONS = CodecOptions(tz_aware=True, datetime_conversion=DatetimeConversion.DATETIME_AUTO)

def decode(data):
    return bson.decode(data, _OPTIONS)

def round_trip(data):
    return bson.encode(decode(data), codec_options=_OPTIONS)

def to_json(data):
    return json_util.dumps(decode(data), json_options=json_util.CANONICAL_JSON_OPTIONS)

def parse(asked):
    if asked["type"] == "0x13":
        bson.Decimal128(asked["text"])
    else:
        bson.encode(json_util.loads(asked["text"]))
"""
CONFIG = """
[suites.bson]
path = "${VECRUN_SUITES}/bson-corpus/source/bson-corpus/tests"
format = "json"
id = ["path", "index"]
count = 983

[suites.bson.operations.round-trip]
cases = "valid"
input = "from_hex(case.canonical_bson)"
expect = [{ output = "case.canonical_bson" }]
match = [{ at = "", as = "hex" }]

[suites.bson.operations.decode]
cases = "decodeErrors"
input = "from_hex(case.bson)"
expect = [{ verdict = "invalid" }]

[suites.bson.operations.parse]
cases = "parseErrors"
input = { text = "case.string", type = "file.bson_type" }
expect = [{ verdict = "invalid" }]

[suites.extended]
path = "${VECRUN_SUITES}/bson-corpus/source/bson-corpus/tests"
format = "json"
exclude = ["decimal128-6.json", "decimal128-7.json"]   # these have only errors
id = ["path", "index"]

[suites.extended.operations.to-json]
cases = "valid"
input = "from_hex(case.canonical_bson)"
expect = [{ output = "case.canonical_extjson" }]
match = [{ at = "", as = "json-text" }, { at = "/**/$numberDouble", as = "number-text" }]

[implementations.pymongo]
python = "adapter.py"
rejects = ["bson.errors.BSONError", "ValueError", "TypeError", "decimal.DecimalException"]
"""


def meaning(extended_json):
    def with_doubles_as_floats(members):
        if isinstance(members.get("$numberDouble"), str):
            members["$numberDouble"] = float(members["$numberDouble"]).hex()
        return members

    return json.dumps(json.loads(extended_json, object_hook=with_doubles_as_floats), sort_keys=True)


def plain_loop(adapter):
    def outcome(function, argument):
        try:
            return adapter[function](argument)
        except adapter["REJECTIONS"]:
            return "rejected"
        except Exception:
            return "crashed"

    for file in CORPUS.glob("*.json"):
        document = json.loads(file.read_bytes())
        for n, test in enumerate(document.get("valid", [])):
            data = bytes.fromhex(test["canonical_bson"])
            yield f"bson/round-trip/{file.stem}/{n}", outcome("round_trip", data) == data
            text = outcome("to_json", data)
            is_right = text[0] == "{" and meaning(text) == meaning(test["canonical_extjson"])
            yield f"extended/to-json/{file.stem}/{n}", is_right
        for n, test in enumerate(document.get("decodeErrors", [])):
            data = bytes.fromhex(test["bson"])
            yield f"bson/decode/{file.stem}/{n}", outcome("decode", data) == "rejected"
        for n, test in enumerate(document.get("parseErrors", [])):
            asked = {"text": test["string"], "type": document["bson_type"]}
            yield f"bson/parse/{file.stem}/{n}", outcome("parse", asked) == "rejected"


@needs_suites
@pytest.mark.slow
def test_each_status_is_that_of_a_plain_loop(work):
    pytest.importorskip("bson.json_util")
    adapter = runpy.run_path(work.write("adapter.py", ADAPTER))
    work.write("vecrun.toml", CONFIG)
    run = sealed(work, "b")
    assert run.statuses == {
        name: "pass" if right else "fail" for name, right in plain_loop(adapter)
    }
    assert [(row["suite"], row["counts"]["total"]) for row in run.report["rows"]] == [
        ("bson", 983),
        ("extended", 728),
    ]
    counts = Counter((name.split("/")[1], status) for name, status in run.statuses.items())
    assert (counts["round-trip", "pass"], counts["round-trip", "fail"]) == (717, 11)
