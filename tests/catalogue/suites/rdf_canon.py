from plain_loops import REJECTION, json_of, lines, text_of

_ENTRY = {"name": "fruit", "computationalComplexity": "low", "action": "apple.nq"}
SAMPLE = {
    "manifest.jsonld": lines(
        {
            "entries": [
                _ENTRY | {"id": "#a", "type": "rdfc:RDFC10EvalTest", "result": "lemon.nq"},
                _ENTRY | {"id": "#b", "type": "rdfc:RDFC10MapTest", "result": "melon.json"},
                _ENTRY | {"id": "#c", "type": "rdfc:RDFC10NegativeEvalTest", "hashAlgorithm": "X"},
            ]
        }
    ),
    "apple.nq": "peach",
    "lemon.nq": "mango",
    "melon.json": '{"grape": "olive"}',
}


def loop(root):
    folder = root / "tests"
    for test in json_of(folder / "manifest.jsonld")["entries"]:
        asked = {"nquads": text_of(folder / test["action"])}
        asked["hash_algorithm"] = test.get("hashAlgorithm", "SHA256")
        if "Map" in test["type"]:
            yield "issue-identifiers", asked, json_of(folder / test["result"])
        else:
            is_bad = "Negative" in test["type"]
            yield "canonicalize", asked, REJECTION if is_bad else text_of(folder / test["result"])
