from plain_loops import json_of, lines

SAMPLE = {
    "test_vectors.json": lines(
        {
            "key": "apple",
            "context_string": "grape",
            "cases": [
                {"input_len": size, "hash": "01", "keyed_hash": "02", "derive_key": "03"}
                for size in (0, 3)
            ],
        }
    )
}


def loop(root):
    file = json_of(root / "test_vectors/test_vectors.json")
    shared = {"key": file["key"], "context": file["context_string"]}
    for test in file["cases"]:
        data = bytes(n % 251 for n in range(test.pop("input_len")))
        for length in (131, 32):
            digests = {mode: bytes.fromhex(text)[:length] for mode, text in test.items()}
            yield None, shared | {"data": data.hex(), "length": length}, digests
