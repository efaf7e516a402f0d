"""Two TOML libraries, with their results in the tagged form that toml-test expects."""

import datetime
import tomllib
from typing import Any

import tomlkit

_TYPES = {
    str: "string",
    int: "integer",
    float: "float",
    bool: "bool",
    datetime.date: "date-local",
    datetime.time: "time-local",
}


def with_tomllib(document: bytes) -> Any:
    return _tagged(tomllib.loads(document.decode("utf-8-sig")))


def with_tomlkit(document: bytes) -> Any:
    return _tagged(tomlkit.parse(document.decode("utf-8-sig")).unwrap())


def _tagged(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tagged(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_tagged(member) for member in value]
    if isinstance(value, datetime.datetime):
        return {"type": "datetime" if value.tzinfo else "datetime-local", "value": str(value)}
    return {"type": _TYPES[type(value)], "value": str(value)}
