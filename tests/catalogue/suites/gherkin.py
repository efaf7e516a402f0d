import json

from plain_loops import checked_out

SAMPLE = {
    "good/first.feature": "apple",
    "good/first.feature.pickles.ndjson": '{"pickle": "lemon"}',
    "good/third.feature": "peach",
    "good/third.feature.pickles.ndjson": "",
    "bad/second.feature": "grape",
    "bad/second.feature.errors.ndjson": '{"parseError": "melon"}',
}


def loop(root):
    for folder, kind in (("good", "pickles"), ("bad", "errors")):
        for file in root.glob(f"testdata/{folder}/*.feature"):
            lines = file.with_suffix(f".feature.{kind}.ndjson").read_bytes().splitlines()
            asked = {"text": checked_out(file), "uri": f"../testdata/{folder}/{file.name}"}
            yield None, asked, [json.loads(line) for line in lines]
