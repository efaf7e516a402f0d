from plain_loops import ACCEPTANCE, REJECTION, json_of, text_of

SAMPLE = {
    "plain/first.json": '"apple"',
    "plain/second.json5": "'grape'",
    "other/third.js": "peach",
    "other/fourth.txt": "mango",
}


def loop(root):
    verdicts = {".json5": ACCEPTANCE, ".js": REJECTION, ".txt": REJECTION}
    for file in root.glob("*/*"):
        if file.suffix in (".json", *verdicts):
            yield None, text_of(file), verdicts.get(file.suffix) or json_of(file)
