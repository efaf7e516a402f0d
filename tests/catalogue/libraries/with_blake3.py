from blake3 import blake3


def digests(test):
    data, length = bytes.fromhex(test["data"]), test["length"]
    return {
        "hash": blake3(data).digest(length),
        "keyed_hash": blake3(data, key=test["key"].encode()).digest(length),
        "derive_key": blake3(data, derive_key_context=test["context"]).digest(length),
    }
