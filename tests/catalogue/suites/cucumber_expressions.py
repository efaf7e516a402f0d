import yaml
from plain_loops import text_of

SAMPLE = {
    "first.yaml": "expression: apple\ntext: peach\nexpected_args: [lemon]\n",
    "second.yaml": "expression: grape\nexception: melon\n",
    "third.yaml": "expression: olive\nexpected_regex: mango\n",
    "fourth.yaml": "expression: guava\nexpected_tokens: [lemon]\n",
    "fifth.yaml": "expression: prune\nexpected_ast: melon\n",
}
FOLDERS = {
    "cucumber-expression/tokenizer": ("tokenize", "expected_tokens"),
    "cucumber-expression/parser": ("parse", "expected_ast"),
    "cucumber-expression/transformation": ("to-regex", "expected_regex"),
    "cucumber-expression/matching": ("match-text", "expected_args"),
    "regular-expression/matching": ("match-regex", "expected_args"),
}


def loop(root):
    for folder, (operation, field) in FOLDERS.items():
        for file in (root / "testdata" / folder).iterdir():
            test = yaml.safe_load(text_of(file))
            asked = test["expression"]
            if field == "expected_args":
                asked = {"expression": asked, "text": test.get("text", "")}
            if "exception" in test:
                yield operation, asked, {"error": {"message": test["exception"]}}
            else:
                wanted = test[field]
                yield operation, asked, wanted if "regex" in operation else {"result": wanted}
