import yaml
from plain_loops import text_of

SAMPLE = {
    "specification.yml": "section: fruit\n---\ntitle: first\ncontext: {}\ntemplate: apple\n"
    "result: lemon\n---\ntitle: second\ncontext: {}\ntemplate: grape\nerror: melon\n"
}


def loop(root):
    for test in yaml.load_all(text_of(root / "specification.yml"), yaml.CSafeLoader):
        if "section" in test:
            continue
        asked = {name: test[name] for name in ("template", "context")}
        asked["now"] = "2017-01-19T16:27:20.974Z"
        if "error" not in test:
            yield None, asked, {"result": test["result"]}
        elif test["error"] is True:
            yield None, asked, lambda got: "error" in got
        else:
            yield None, asked, {"error": {"message": test["error"]}}
