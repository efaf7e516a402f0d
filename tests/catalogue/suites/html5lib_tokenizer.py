from plain_loops import json_of, two_of, unescaped

SAMPLE = two_of(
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
)


def loop(root):
    for file in root.glob("tokenizer/*.test"):
        for test in json_of(file).get("tests", []):
            both = [test["input"], test["output"]]
            text, tokens = unescaped(both) if test.get("doubleEscaped") else both
            for state in test.get("initialStates", ["Data state"]):
                asked = {"text": text, "state": state, "last_start_tag": test.get("lastStartTag")}
                yield None, asked, tokens
