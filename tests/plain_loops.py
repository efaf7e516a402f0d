"""Each public suite, read as its own README says, with no code of vecrun's.

A loop takes a copy of the suite's repository. It yields the operation (or None), the input and what
is wanted: a value, a function that judges the value, or one of the constants below.
"""

import json
import re

import yaml

REJECTION, ACCEPTANCE, NOTHING = object(), object(), object()


class MayReject:
    def __init__(self, value):
        self.value = value


def text_of(file):
    return file.read_bytes().decode()


def checked_out(file):
    """Some repositories have git give CRLF to the files that are named so."""
    return re.sub("\r?\n", "\r\n", text_of(file)) if "crlf." in file.name else text_of(file)


def json_of(file):
    return json.loads(file.read_bytes())


def tests_in(folder, glob, member="tests"):
    return [test for file in folder.glob(glob) for test in json_of(file)[member]]


def having(members):
    return lambda got: all(got[name] == value for name, value in members.items())


def acvp(root):
    for file in root.rglob("prompt.json"):
        prompt, answers = json_of(file), json_of(file.with_name("expectedResults.json"))
        by_id = {t["tcId"]: t for group in answers["testGroups"] for t in group["tests"]}
        shared = {name: prompt[name] for name in ("algorithm", "mode", "revision")}
        for group in prompt["testGroups"]:
            shared |= {name: group[name] for name in ("testType", "parameterSet")}
            for test in group["tests"]:
                keys = {name: bytes.fromhex(by_id[test["tcId"]][name]) for name in ("ek", "dk")}
                yield None, shared | {"d": test["d"], "z": test["z"]}, keys


def bip39(root):
    for language, tests in json_of(root / "vectors.json").items():
        for entropy, mnemonic, seed, xprv in tests:
            asked = {"language": language, "entropy": entropy, "passphrase": "TREZOR"}
            yield None, asked, {"mnemonic": mnemonic, "seed": bytes.fromhex(seed), "xprv": xprv}


def blake3(root):
    file = json_of(root / "test_vectors/test_vectors.json")
    shared = {"key": file["key"], "context": file["context_string"], "length": 131}
    for test in file["cases"]:
        data = bytes(n % 251 for n in range(test.pop("input_len")))
        yield None, shared | {"data": data.hex()}, {k: bytes.fromhex(v) for k, v in test.items()}


def _extended_json(wanted):
    def with_doubles_as_floats(members):
        if isinstance(members.get("$numberDouble"), str):
            members["$numberDouble"] = float(members["$numberDouble"]).hex()
        return members

    def meaning(text):
        return json.loads(
            text, object_hook=with_doubles_as_floats, parse_float=lambda spelt: float(spelt).hex()
        )

    return lambda got: meaning(got) == meaning(wanted)


def bson_corpus(root):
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


def cbor(root):
    for test in json_of(root / "appendix_a.json"):
        data = bytes.fromhex(test["hex"])
        yield (
            ("decode", data, test["decoded"]) if "decoded" in test else ("diagnose", data, NOTHING)
        )
        if test["roundtrip"]:
            yield "round-trip", data, data


def commonmark(root):
    fence = "`" * 32
    for block in text_of(root / "spec.txt").replace("→", "\t").split(f"{fence} example")[1:]:
        markdown, html = f"{block.partition(fence)[0]}".split("\n.\n", 1)
        wanted = html.replace(">\n<", "><")
        yield None, f"{markdown}\n"[1:], lambda got, w=wanted: got.replace(">\n<", "><") == w


def _without_places(node):
    if isinstance(node, list):
        return [_without_places(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {k: _without_places(v) for k, v in node.items() if k not in ("span", "annotations")}


def fluent(root):
    for file in root.glob("test/fixtures/*.ftl"):
        tree = _without_places(json_of(file.with_suffix(".json")))
        yield None, checked_out(file), lambda got, tree=tree: _without_places(got) == tree


def gherkin(root):
    for folder, kind in (("good", "pickles"), ("bad", "errors")):
        for file in root.glob(f"testdata/{folder}/*.feature"):
            lines = file.with_suffix(f".feature.{kind}.ndjson").read_bytes().splitlines()
            asked = {"text": checked_out(file), "uri": f"../testdata/{folder}/{file.name}"}
            yield None, asked, [json.loads(line) for line in lines]


def _unescaped(value):
    if isinstance(value, list):
        return [_unescaped(item) for item in value]
    if not isinstance(value, str):
        return value
    return re.sub(r"\\u(\w{4})|\\x\{(\w+)\}", lambda m: chr(int(m[1] or m[2], 16)), value)


def html5lib_tokenizer(root):
    for file in root.glob("tokenizer/*.test"):
        for test in json_of(file).get("tests", []):
            both = [test["input"], test["output"]]
            text, tokens = _unescaped(both) if test.get("doubleEscaped") else both
            for state in test.get("initialStates", ["Data state"]):
                asked = {"text": text, "state": state, "last_start_tag": test.get("lastStartTag")}
                yield None, asked, tokens


def html5lib_tree(root):
    for file in root.glob("tree-construction/**/*.dat"):
        for block in f"\n\n{text_of(file)}".split("\n\n#data")[1:]:
            data, rest = block.split("\n#errors\n", 1)
            heads, tree = f"\n{rest}".split("\n#document\n", 1)
            context = heads.partition("\n#document-fragment\n")[2].partition("\n")[0]
            asked = {"text": data[1:], "context": context or None}
            yield None, asked | {"scripting": "\n#script-on" in heads}, tree.rstrip("\n")


def idna(root):
    for line in text_of(root / "idna/tests/IdnaTestV2.txt").split("\n"):
        if cells := [c.strip(" \t") for c in line.partition("#")[0].split(";")][:-2]:
            source, unicode, unicode_status, ascii, ascii_status = cells
            name, result = (
                _unescaped("" if cell == '""' else cell)
                for cell in (source, ascii or unicode or source)
            )
            yield (
                None,
                name,
                result if (ascii_status or unicode_status) in ("", "[]") else REJECTION,
            )


def jmespath(root):
    for group in (group for file in root.glob("tests/*.json") for group in json_of(file)):
        for test in group["cases"]:
            asked = {"expression": test["expression"], "data": group["given"]}
            if "error" in test:
                yield None, asked, {"verdict": test["error"]}
            elif "result" in test:
                yield None, asked, {"verdict": "valid", "output": test["result"]}
            else:
                yield None, asked, NOTHING


def _in_any_order(node, name=None):
    if name == "@value" or not isinstance(node, list | dict):
        return node
    if isinstance(node, dict):
        return {key: _in_any_order(node[key], key) for key in sorted(node)}
    items = [_in_any_order(item) for item in node]
    return items if name == "@list" else sorted(items, key=repr)


def json_ld_expand(root):
    folder = root / "tests"
    manifest = json_of(folder / "expand-manifest.jsonld")
    base = manifest["baseIri"]
    contexts = [f.relative_to(folder).as_posix() for f in folder.glob("expand/**/*context*.jsonld")]
    for test in manifest["sequence"]:
        options = {"base": base + test["input"]} | test.get("option", {})
        options.pop("normative", None)
        if options.pop("specVersion", None) == "json-ld-1.0":
            options["processingMode"] = "json-ld-1.0"
        if "expandContext" in options:
            options["expandContext"] = json_of(folder / options["expandContext"])
        names = [test["input"], *contexts] * ('.jsonld"' in text_of(folder / test["input"]))
        asked = {"document": json_of(folder / test["input"]), "options": options}
        asked["documents"] = {base + name: json_of(folder / name) for name in names}
        if "expect" in test:
            reply = _in_any_order({"verdict": "valid", "output": json_of(folder / test["expect"])})
            yield None, asked, lambda got, reply=reply: _in_any_order(got) == reply
        else:
            yield None, asked, {"verdict": test["expectErrorCode"]}


def json_typedef(root):
    def ordered(errors):
        return sorted((error["instancePath"], error["schemaPath"]) for error in errors)

    for test in json_of(root / "tests/validation.json").values():
        errors = ordered(test.pop("errors"))
        yield None, test, lambda got, errors=errors: ordered(got) == errors
    for schema in json_of(root / "tests/invalid_schemas.json").values():
        yield None, {"schema": schema, "instance": None}, REJECTION


def json5(root):
    verdicts = {".json5": ACCEPTANCE, ".js": REJECTION, ".txt": REJECTION}
    for file in root.glob("*/*"):
        if file.suffix in (".json", *verdicts):
            yield None, text_of(file), verdicts.get(file.suffix) or json_of(file)


def kdl(root):
    for file in root.glob("tests/test_cases/input/*.kdl"):
        printed = file.parent.with_name("expected_kdl") / file.name
        yield None, text_of(file), text_of(printed) if printed.exists() else REJECTION


def msgpack(root):
    for tests in json_of(root / "dist/msgpack-test-suite.json").values():
        for test in tests:
            encodings = [bytes.fromhex(text.replace("-", "")) for text in test.pop("msgpack")]
            if "bignum" in test:
                value = int(test["bignum"])
            elif test.keys() & {"binary", "ext"}:
                value = json.loads(json.dumps(test).replace("-", ""))
            else:
                value = test if "timestamp" in test else next(iter(test.values()))
            yield "encode", value, encodings.__contains__
            yield from (("decode", data, value) for data in encodings)


def mustache(root):
    for test in tests_in(root, "specs/[!~]*.json"):
        asked = {"template": test["template"], "data": test["data"]}
        yield None, asked | {"partials": test.get("partials", {})}, test["expected"]


def paseto(root):
    for version in (1, 2, 3, 4):
        for test in tests_in(root, f"v{version}.json"):
            asked = {
                "version": version,
                "purpose": "local" if "key" in test else "public",
                "key": test.get("key") or test["public-key"],
                "pem": test.get("public-key" if version == 1 else "public-key-pem"),
                "token": test["token"],
                "footer": test["footer"],
                "implicit_assertion": test["implicit-assertion"],
            }
            yield None, asked, REJECTION if test["expect-fail"] else test["payload"]


def purl(root):
    for test in tests_in(root, "tests/**/*.json"):
        wanted = REJECTION if test["expected_failure"] else test["expected_output"]
        yield test["test_type"], test["input"], wanted


def rlp(root):
    for test in json_of(root / "RLPTests/rlptest.json").values():
        value = int(test["in"][1:]) if str(test["in"])[:1] == "#" else test["in"]
        yield "encode", value, bytes.fromhex(test["out"][2:])
    for test in json_of(root / "RLPTests/invalidRLPTest.json").values():
        yield "decode", bytes.fromhex(test["out"].removeprefix("0x")), REJECTION


def structured_fields(root):
    for test in (test for file in root.glob("*.json") for test in json_of(file)):
        wanted = REJECTION if test.get("must_fail") else test["expected"]
        asked = {"type": test["header_type"], "value": ", ".join(test["raw"])}
        yield None, asked, MayReject(wanted) if test.get("can_fail") else wanted


def structured_fields_serialise(root):
    files = [*root.glob("*.json"), *root.glob("serialisation-tests/*.json")]
    for test in (test for file in files for test in json_of(file) if "expected" in test):
        text = ", ".join(test.get("canonical", test.get("raw", [])))
        wanted = MayReject(text) if test.get("can_fail") else text
        asked = {"type": test["header_type"], "value": test["expected"]}
        yield None, asked, REJECTION if test.get("must_fail") else wanted


def uap(root):
    for test in yaml.safe_load(text_of(root / "tests/test_ua.yaml"))["test_cases"]:
        parts = {name: test[name] for name in ("family", "major", "minor", "patch")}
        yield None, test["user_agent_string"], parts


def _characters(numbers):
    return "".join(chr(int(number, 16)) for number in re.findall("[0-9A-F]+", numbers))


def _rows(file):
    rows = (line.partition("#")[0].strip() for line in text_of(file).split("\n"))
    return [row for row in rows if row and row[0] != "@"]


def unicode_grapheme(root):
    for row in _rows(root / "GraphemeBreakTest.txt"):
        yield None, _characters(row), [_characters(part) for part in row.split("÷")[1:-1]]


def unicode_normalization(root):
    for row in _rows(root / "NormalizationTest.txt"):
        source, *forms = map(_characters, row.split(";")[:5])
        yield None, source, dict(zip(("NFC", "NFD", "NFKC", "NFKD"), forms, strict=True))


def uritemplate(root):
    for group in (group for file in root.glob("*.json") for group in json_of(file).values()):
        for template, result in group["testcases"]:
            wanted = result.__contains__ if isinstance(result, list) else result
            asked = {"template": template, "variables": group["variables"]}
            yield None, asked, REJECTION if result is False else wanted


def wpt_url(root):
    for test in json_of(root / "tests/wpt/urltestdata.json"):
        if isinstance(test, dict):
            test.pop("comment", None)
            asked = {"input": test.pop("input"), "base": test.pop("base")}
            yield None, asked, REJECTION if test.get("failure") else having(test)


def wpt_url_setters(root):
    for setter, tests in json_of(root / "tests/wpt/setters_tests.json").items():
        for test in tests if setter != "comment" else []:
            asked = {"href": test["href"], "setter": setter, "value": test["new_value"]}
            yield None, asked, having(test["expected"])


def yaml_test_suite(root):
    for file in root.rglob("in.yaml"):
        events = text_of(file.with_name("test.event"))
        yield None, text_of(file), REJECTION if file.with_name("error").exists() else events
