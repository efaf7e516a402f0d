from plain_loops import NOTHING, json_of, two_of

SAMPLE = two_of(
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
)


def loop(root):
    for group in (group for file in root.glob("tests/*.json") for group in json_of(file)):
        for test in group["cases"]:
            asked = {"expression": test["expression"], "data": group["given"]}
            if "error" in test:
                yield None, asked, {"verdict": test["error"]}
            elif "result" in test:
                yield None, asked, {"verdict": "valid", "output": test["result"]}
            else:
                yield None, asked, NOTHING
