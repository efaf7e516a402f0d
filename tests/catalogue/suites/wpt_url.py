from plain_loops import ACCEPTANCE, REJECTION, having, json_of, lines

SAMPLE = {
    "urltestdata.json": lines(
        [
            "first",
            {"input": "apple", "base": "peach", "href": "lemon", "origin": "mango"},
            {"input": "grape", "base": None, "failure": True},
        ]
    )
}


def loop(root):
    for test in json_of(root / "tests/wpt/urltestdata.json"):
        if isinstance(test, dict):
            test.pop("comment", None)
            asked = {"input": test.pop("input"), "base": test.pop("base")}
            yield None, asked, REJECTION if test.get("failure") else having(test)
            if test.get("failure") and asked["base"] is None:
                yield None, {"input": "about:blank", "base": asked["input"]}, REJECTION
            if "relativeTo" in test:
                yield None, asked | {"base": "https://example.org/a/b"}, ACCEPTANCE
            if test.get("relativeTo") == "any-base":
                yield None, asked | {"base": "about:blank"}, ACCEPTANCE
