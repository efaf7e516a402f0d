import json

from plain_loops import json_of, lines

SAMPLE = {
    "suite.json": lines(
        {
            "10.a.yaml": [{"string": "apple", "msgpack": ["01-02", "03"]}],
            "20.b.yaml": [{"binary": "04-05", "msgpack": ["06"]}],
        }
    )
}


def loop(root):
    for tests in json_of(root / "dist/msgpack-test-suite.json").values():
        for test in tests:
            encodings = [bytes.fromhex(text.replace("-", "")) for text in test.pop("msgpack")]
            if "bignum" in test:
                value = int(test["bignum"])
            elif test.keys() & {"binary", "ext"}:
                value = json.loads(json.dumps(test).replace("-", ""))
            else:
                value = test if "timestamp" in test else next(iter(test.values()))
            yield "encode", value, encodings.__contains__
            yield from (("decode", data, value) for data in encodings)
