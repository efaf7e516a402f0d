from plain_loops import REJECTION, json_of, lines

REJECTIONS = ["rlp.exceptions.DecodingError"]
SAMPLE = {
    "rlptest.json": lines({"first": {"in": "dog", "out": "0x01"}}),
    "invalidRLPTest.json": lines({"second": {"in": "INVALID", "out": "02"}}),
}


def _item(value):
    if isinstance(value, list):
        return [_item(each) for each in value]
    return value.encode() if isinstance(value, str) else value.to_bytes(40).lstrip(b"\0")


def loop(root):
    for test in json_of(root / "RLPTests/rlptest.json").values():
        value = int(test["in"][1:]) if str(test["in"])[:1] == "#" else test["in"]
        yield "encode", value, bytes.fromhex(test["out"][2:])
        yield "decode", bytes.fromhex(test["out"][2:]), _item(value)
    for test in json_of(root / "RLPTests/invalidRLPTest.json").values():
        yield "decode", bytes.fromhex(test["out"].removeprefix("0x")), REJECTION
