from plain_loops import FIELDS, REJECTION, MayReject, json_of, lines

FOLDER = "structured-fields"
SAMPLE = {
    "alpha.json": lines(FIELDS),
    "serialisation-tests/gamma.json": lines(
        [{"name": "fifth", "header_type": "item", "expected": ["olive"], "must_fail": True}]
    ),
}


def loop(root):
    files = [*root.glob("*.json"), *root.glob("serialisation-tests/*.json")]
    for test in (test for file in files for test in json_of(file) if "expected" in test):
        text = ", ".join(test.get("canonical", test.get("raw", [])))
        wanted = MayReject(text) if test.get("can_fail") else text
        asked = {"type": test["header_type"], "value": test["expected"]}
        yield None, asked, REJECTION if test.get("must_fail") else wanted
