from plain_loops import checked_out, json_of, lines

SAMPLE = {
    "first.ftl": "apple",
    "first.json": lines({"body": ["lemon"]}),
    "second.ftl": "grape",
    "second.json": lines({"body": ["melon"]}),
}


def _without_places(node):
    if isinstance(node, list):
        return [_without_places(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {k: _without_places(v) for k, v in node.items() if k not in ("span", "annotations")}


def loop(root):
    for file in root.glob("test/fixtures/*.ftl"):
        tree = _without_places(json_of(file.with_suffix(".json")))
        yield None, checked_out(file), lambda got, tree=tree: _without_places(got) == tree
