from plain_loops import NOTHING, json_of, lines, text_of

FOLDER = "json-ld"
SAMPLE = {
    "expand-manifest.jsonld": lines(
        {
            "baseIri": "peach/",
            "sequence": [
                {"@id": "#t1", "input": "expand/1.jsonld", "expect": "expand/3.jsonld"},
                {
                    "@id": "#t2",
                    "input": "expand/2.jsonld",
                    "option": {"processingMode": "mango"},
                    "expectErrorCode": "melon",
                },
            ],
        }
    ),
    "expand/1.jsonld": '["apple"]',
    "expand/2.jsonld": '["grape"]',
    "expand/3.jsonld": '["lemon"]',
}


def _in_any_order(node, name=None):
    if name == "@value" or not isinstance(node, list | dict):
        return node
    if isinstance(node, dict):
        return {key: _in_any_order(node[key], key) for key in sorted(node)}
    items = [_in_any_order(item) for item in node]
    return items if name == "@list" else sorted(items, key=repr)


def loop(root):
    folder = root / "tests"
    manifest = json_of(folder / "expand-manifest.jsonld")
    base = manifest["baseIri"]
    contexts = [f.relative_to(folder).as_posix() for f in folder.glob("expand/**/*context*.jsonld")]
    for test in manifest["sequence"]:
        options = {"base": base + test["input"]} | test.get("option", {})
        options.pop("normative", None)
        if options.pop("specVersion", None) == "json-ld-1.0":
            options["processingMode"] = "json-ld-1.0"
        if "expandContext" in options:
            options["expandContext"] = json_of(folder / options["expandContext"])
        names = [test["input"], *contexts] * ('.jsonld"' in text_of(folder / test["input"]))
        asked = {"document": json_of(folder / test["input"]), "options": options}
        asked["documents"] = {base + name: json_of(folder / name) for name in names}
        if test.get("option", {}).get("specVersion") == "json-ld-1.0":
            yield None, asked, NOTHING
        elif "expect" in test:
            reply = _in_any_order({"verdict": "valid", "output": json_of(folder / test["expect"])})
            yield None, asked, lambda got, reply=reply: _in_any_order(got) == reply
        else:
            yield None, asked, {"verdict": test["expectErrorCode"]}
