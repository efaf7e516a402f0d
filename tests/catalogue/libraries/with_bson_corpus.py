import bson
from bson import json_util

_OPTIONS = {"tz_aware": True, "datetime_conversion": bson.DatetimeConversion.DATETIME_AUTO}
_BINARY = bson.CodecOptions(**_OPTIONS)
_CANONICAL = json_util.CANONICAL_JSON_OPTIONS.with_options(**_OPTIONS)
_RELAXED = json_util.RELAXED_JSON_OPTIONS.with_options(**_OPTIONS)


def round_trip(data):
    return bson.encode(bson.decode(data, _BINARY), codec_options=_BINARY)


def to_json(data):
    return json_util.dumps(bson.decode(data, _BINARY), json_options=_CANONICAL)


def to_relaxed_json(data):
    return json_util.dumps(bson.decode(data, _BINARY), json_options=_RELAXED)


def from_json(text):
    return bson.encode(json_util.loads(text, json_options=_CANONICAL), codec_options=_BINARY)


def json_round_trip(text):
    return json_util.dumps(json_util.loads(text, json_options=_CANONICAL), json_options=_CANONICAL)


def relaxed_round_trip(text):
    return json_util.dumps(json_util.loads(text, json_options=_RELAXED), json_options=_RELAXED)
