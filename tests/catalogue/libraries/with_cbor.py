import cbor2


def decode(data):
    return cbor2.loads(data)


def round_trip(data):
    return cbor2.dumps(cbor2.loads(data), canonical=True)
