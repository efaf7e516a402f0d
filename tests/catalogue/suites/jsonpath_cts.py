from plain_loops import REJECTION, json_of

FOLDER = "jsonpath"
REJECTIONS = ["jsonpath_rfc9535.exceptions.JSONPathError"]
OPTIONS = {"find_paths": {"output": "paths"}}


def loop(root, output="values"):
    ending = "_paths" * (output == "paths")
    for test in json_of(root / "cts.json")["tests"]:
        asked = {name: test[name] for name in ("selector", "document") if name in test}
        allowed = test.get(f"results{ending}") or [test.get(f"result{ending}")]
        yield None, asked, REJECTION if test.get("invalid_selector") else allowed.__contains__
