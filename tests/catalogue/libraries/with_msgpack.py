import msgpack


def decode(data):
    value = msgpack.unpackb(data)
    if isinstance(value, msgpack.Timestamp):
        return {"timestamp": [value.seconds, value.nanoseconds]}
    if isinstance(value, msgpack.ExtType):
        return {"ext": [value.code, value.data.hex()]}
    return {"binary": value.hex()} if isinstance(value, bytes) else value


def encode(value):
    match value:
        case {"timestamp": parts}:
            value = msgpack.Timestamp(*parts)
        case {"ext": [code, data]}:
            value = msgpack.ExtType(code, bytes.fromhex(data))
        case {"binary": data}:
            value = bytes.fromhex(data)
    return msgpack.packb(value)
