import base64
import datetime
import decimal

import http_sf


def _plain(value):
    match value:
        case http_sf.Token() | http_sf.DisplayString():
            return {"__type": type(value).__name__.lower(), "value": str(value)}
        case bytes():
            return {"__type": "binary", "value": base64.b32encode(value).decode()}
        case datetime.datetime():
            return {"__type": "date", "value": int(value.timestamp())}
        case dict():
            return _plain(list(value.items()))
        case list() | tuple():
            return [_plain(item) for item in value]
    return float(value) if isinstance(value, decimal.Decimal) else value


def parse(field):
    return _plain(http_sf.parse(field["value"].encode(), tltype=field["type"]))
