import json

from plain_loops import json_of

FOLDER = "json-schema"
REJECTIONS = []
OPTIONS = {"is_valid": {"remotes": True, "optional": True, "formats": True}}


def _remotes_for(schema, root):
    text, folder = json.dumps(schema), root / "remotes"
    if "//localhost:1234/" not in text:
        return []
    names = [file.relative_to(folder).as_posix() for file in sorted(folder.rglob("*.json"))]
    drafts = ["draft2020-12/", *["draft2019-09/"] * (":1234/draft2019-09/" in text)]
    chosen = [name for name in names if not name.startswith(("draft", "v1"))]
    chosen += [name for draft in drafts for name in names if name.startswith(draft)]
    return [{"uri": f"http://localhost:1234/{n}", "schema": json_of(folder / n)} for n in chosen]


def loop(root, **everything):
    for file in root.glob(f"tests/draft2020-12/{'**/' * bool(everything)}*.json"):
        for group in json_of(file):
            shared = {"schema": group["schema"]}
            if everything:
                shared["remotes"] = _remotes_for(group["schema"], root)
            if file.parent.name == "format":
                shared["assert_formats"] = True
            for test in group["tests"]:
                yield None, shared | {"data": test["data"]}, test["valid"]
