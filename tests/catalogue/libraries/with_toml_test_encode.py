"""Two TOML encoders and two decoders, on toml-test's tagged form. LIBRARY chooses among them."""

import datetime
import os
import tomllib

import tomli_w
import tomlkit

ENCODERS = {"tomli-w": tomli_w.dumps, "tomlkit": tomlkit.dumps}
DECODERS = {"tomllib": tomllib.loads, "tomlkit": lambda text: tomlkit.parse(text).unwrap()}
_READERS = {
    "string": str,
    "integer": int,
    "float": float,
    "bool": "true".__eq__,
    "datetime": datetime.datetime.fromisoformat,
    "datetime-local": datetime.datetime.fromisoformat,
    "date-local": datetime.date.fromisoformat,
    "time-local": datetime.time.fromisoformat,
}
_TYPES = {
    str: "string",
    int: "integer",
    float: "float",
    bool: "bool",
    datetime.date: "date-local",
    datetime.time: "time-local",
}


def untagged(value):
    if isinstance(value, list):
        return [untagged(member) for member in value]
    if isinstance(value.get("type"), str):
        return _READERS[value["type"]](value["value"])
    return {key: untagged(member) for key, member in value.items()}


def tagged(value):
    if isinstance(value, dict):
        return {key: tagged(member) for key, member in value.items()}
    if isinstance(value, list):
        return [tagged(member) for member in value]
    if isinstance(value, datetime.datetime):
        return {"type": "datetime" if value.tzinfo else "datetime-local", "value": str(value)}
    return {"type": _TYPES[type(value)], "value": str(value)}


def encode(value):
    return ENCODERS[os.environ["LIBRARY"]](untagged(value))


def decode(document):
    return tagged(DECODERS[os.environ["LIBRARY"]](document.decode()))
