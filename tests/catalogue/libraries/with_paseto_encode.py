import pyseto


def encode(test):
    secret = bytes.fromhex(test["key"])
    if test["purpose"] == "local":
        key = pyseto.Key.new(test["version"], "local", secret)
    else:
        key = pyseto.Key.from_asymmetric_key_params(test["version"], d=secret[:32])
    nonce = bytes.fromhex(test["nonce"] or "")
    texts = test["payload"], test["footer"], test["implicit_assertion"]
    return pyseto.encode(key, *texts, nonce=nonce).decode()
