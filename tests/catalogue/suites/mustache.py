from plain_loops import tests_in, two_of

SAMPLE = two_of(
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
)


def loop(root):
    for test in tests_in(root, "specs/[!~]*.json"):
        asked = {"template": test["template"], "data": test["data"]}
        yield None, asked | {"partials": test.get("partials", {})}, test["expected"]
