from plain_loops import REJECTION, having, json_of, lines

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
