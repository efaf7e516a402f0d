from plain_loops import MayReject, json_of, lines, spelt_as

REJECTIONS = ["cbor2.CBORDecodeError", "ValueError"]
SAMPLE = {
    "appendix_a.json": lines(
        [
            {"hex": "01", "roundtrip": True, "decoded": "apple"},
            {"hex": "02", "roundtrip": False, "diagnostic": "grape"},
        ]
    )
}


def loop(root):
    for test in json_of(root / "appendix_a.json"):
        data = bytes.fromhex(test["hex"])
        allowed = MayReject if data == b"\xf8\x18" else lambda wanted: wanted
        if "decoded" in test:
            yield "decode", data, spelt_as(test["decoded"])
        else:
            yield "diagnose", data, allowed(test["diagnostic"])
        if test["roundtrip"]:
            yield "round-trip", data, allowed(data)
