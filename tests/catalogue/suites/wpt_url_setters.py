from plain_loops import having, json_of, lines

FOLDER = "wpt-url"
SAMPLE = {
    "setters_tests.json": lines(
        {
            "comment": ["first"],
            "host": [{"href": "apple", "new_value": "peach", "expected": {"port": "lemon"}}],
            "hash": [{"href": "grape", "new_value": "mango", "expected": {"search": "melon"}}],
        }
    )
}


def loop(root):
    for setter, tests in json_of(root / "tests/wpt/setters_tests.json").items():
        for test in tests if setter != "comment" else []:
            asked = {"href": test["href"], "setter": setter, "value": test["new_value"]}
            yield None, asked, having(test["expected"])
