from plain_loops import NOTHING, json_of, lines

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
        yield (
            ("decode", data, test["decoded"]) if "decoded" in test else ("diagnose", data, NOTHING)
        )
        if test["roundtrip"]:
            yield "round-trip", data, data
