from plain_loops import json_of, text_of, two_of

FILES_RUN_ALONE = False
SAMPLE = two_of(
    [
        {"expr": "apple", "data": "peach", "bindings": {"mango": 1}, "result": "lemon"},
        {"expr": "grape", "dataset": None, "code": "melon"},
        {"expr": "olive", "dataset": None, "undefinedResult": True},
    ]
)


def loop(root):
    suite = root / "test/test-suite"
    for file in suite.glob("groups/*/*.json"):
        tests = json_of(file)
        for test in tests if isinstance(tests, list) else [tests]:
            text = text_of(file.parent / test["expr-file"]) if "expr-file" in test else test["expr"]
            asked = {"expression": text, "bindings": test.get("bindings", {})}
            asked |= {name: test[name] for name in ("data", "timelimit", "depth") if name in test}
            if "data" not in test and test["dataset"] is not None:
                asked["data"] = json_of(suite / f"datasets/{test['dataset']}.json")
            if "undefinedResult" in test:
                yield None, asked, {}
            elif "result" in test:
                yield None, asked, {"result": test["result"]}
            else:
                error = test.get("error") or {k: test[k] for k in ("code", "token") if k in test}
                yield None, asked, lambda got, e=error: got.get("error", {}).items() >= e.items()
