import pyseto


def decode(test):
    key = pyseto.Key.new(
        test["version"], test["purpose"], test["pem"] or bytes.fromhex(test["key"])
    )
    token = pyseto.decode(key, test["token"], implicit_assertion=test["implicit_assertion"])
    return token.payload.decode()
