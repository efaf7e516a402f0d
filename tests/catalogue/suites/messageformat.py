from plain_loops import json_of, two_of

SAMPLE = two_of(
    {
        "defaultTestProperties": {"locale": "czech", "bidiIsolation": "none"},
        "tests": [
            {"src": "apple", "exp": "lemon", "expParts": ["mango"]},
            {"src": "grape", "params": ["peach"], "expErrors": [{"type": "melon"}]},
        ],
    }
)


def _holds(got, wanted):
    """A part may have more members than the test states."""
    if isinstance(wanted, dict):
        return isinstance(got, dict) and all(k in got and _holds(got[k], wanted[k]) for k in wanted)
    if isinstance(wanted, list):
        return isinstance(got, list) and len(got) == len(wanted) and all(map(_holds, got, wanted))
    return got == wanted


def loop(root):
    for file in map(json_of, root.glob("test/tests/**/*.json")):
        for test in (file.get("defaultTestProperties", {}) | own for own in file["tests"]):
            asked = {
                "source": test["src"],
                "locale": test["locale"],
                "params": test.get("params", []),
                "bidi_isolation": test.get("bidiIsolation", "default"),
            }
            names = {"exp": "text", "expParts": "parts"}
            wanted = {ours: test[theirs] for theirs, ours in names.items() if theirs in test}
            wanted["errors"] = sorted(error["type"] for error in test.get("expErrors", []))
            yield (
                None,
                asked,
                lambda got, w=wanted: _holds(got | {"errors": sorted(got["errors"])}, w),
            )
