from plain_loops import REJECTION, json_of, lines

REJECTIONS = ["liquid.exceptions.LiquidError"]
SAMPLE = {
    "golden_liquid.json": lines(
        {
            "tests": [
                {"name": "first", "template": "apple", "data": {"peach": 1}, "result": "lemon"},
                {"name": "second", "template": "grape", "tags": ["strict"], "invalid": True},
                {"name": "third", "template": "olive", "results": ["melon", "mango"]},
            ]
        }
    )
}


def loop(root):
    for test in json_of(root / "golden_liquid.json")["tests"]:
        modes = [mode for mode in ("strict", "strict2") if mode in test.get("tags", [])]
        asked = {"template": test["template"], "mode": [*modes, "lax"][0]}
        asked |= {name: test.get(name, {}) for name in ("data", "templates")}
        if test.get("invalid"):
            yield None, asked, REJECTION
        else:
            yield None, asked, (test.get("results") or [test["result"]]).__contains__
