from plain_loops import ACCEPTANCE, REJECTION, json_of, lines, text_of

NAMES = {
    "source": "originalSource",
    "line": "originalLine",
    "column": "originalColumn",
    "name": "mappedName",
}
_ACTIONS = [
    {"actionType": "checkIgnoreList", "present": ["lemon"]},
    {"actionType": "checkMapping", "generatedLine": 1, "generatedColumn": 2}
    | dict.fromkeys(NAMES.values(), "melon"),
]
SAMPLE = {
    "source-map-spec-tests.json": lines(
        {
            "tests": [
                {"name": "first", "sourceMapFile": "apple.map", "sourceMapIsValid": False},
                {"name": "second", "sourceMapFile": "grape.map", "sourceMapIsValid": True}
                | {"testActions": _ACTIONS},
            ]
        }
    ),
    "resources/apple.map": "peach",
    "resources/grape.map": "mango",
}


def loop(root):
    for test in json_of(root / "source-map-spec-tests.json")["tests"]:
        text = text_of(root / "resources" / test["sourceMapFile"])
        yield "parse", text, ACCEPTANCE if test["sourceMapIsValid"] else REJECTION
        for action in test.get("testActions", []):
            if action["actionType"] == "checkIgnoreList":
                yield "parse", text, action["present"]
                continue
            more = [text_of(root / "resources" / n) for n in action.get("intermediateMaps", [])]
            asked = {"line": action["generatedLine"], "column": action["generatedColumn"]}
            wanted = {ours: action[theirs] for ours, theirs in NAMES.items()}
            yield "look-up", asked | {"maps": [text, *more]}, wanted
