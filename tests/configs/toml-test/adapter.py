"""tomllib, with its result in toml-test's tagged form."""

import datetime
import io
import platform
import tomllib
from typing import Any

__version__ = platform.python_version()

_TYPES = {
    str: "string",
    int: "integer",
    float: "float",
    bool: "bool",
    datetime.date: "date-local",
    datetime.time: "time-local",
}


def decode(document: bytes) -> Any:
    return _tagged(tomllib.load(io.BytesIO(document)))


def _tagged(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tagged(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_tagged(member) for member in value]
    if isinstance(value, datetime.datetime):
        return {"type": "datetime" if value.tzinfo else "datetime-local", "value": str(value)}
    return {"type": _TYPES[type(value)], "value": str(value)}
