import rlp


def encode(value):
    return rlp.encode(value)


def decode(data):
    return rlp.decode(data)
