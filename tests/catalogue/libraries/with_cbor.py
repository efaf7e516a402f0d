import cbor2
import cbor_diag


def decode(data):
    return cbor2.loads(data)


def diagnose(data):
    return cbor_diag.cbor2diag(data, pretty=False)


def round_trip(data):
    return cbor2.dumps(cbor2.loads(data), canonical=True)
