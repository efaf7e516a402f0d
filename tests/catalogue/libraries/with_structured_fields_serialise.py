import base64
import datetime
import decimal

import http_sf

_TYPES = {
    "token": http_sf.Token,
    "displaystring": http_sf.DisplayString,
    "binary": base64.b32decode,
    "date": lambda seconds: datetime.datetime.fromtimestamp(seconds, datetime.UTC),
}


def _bare(value):
    if isinstance(value, dict):
        return _TYPES[value["__type"]](value["value"])
    if isinstance(value, list):
        return [_item(*each) for each in value]
    return decimal.Decimal(str(value)) if isinstance(value, float) else value


def _item(value, parameters):
    return _bare(value), {name: _bare(each) for name, each in parameters}


def serialise(field):
    kind, value = field["type"], field["value"]
    if kind == "item":
        return http_sf.ser(_item(*value))
    members = _bare(value) if kind == "list" else {name: _item(*each) for name, each in value}
    return http_sf.ser(members) if members else ""
