"""Dictionary keys for cases, equal where the cases have the same content.

`1` is not `1.0` here: an implementation sees which it is.
"""

from typing import Any

import msgspec

from ..base.jsontext import builtins, canonical, dumps
from ..vectors.model import Case

_SORTED = msgspec.json.Encoder(decimal_format="number", order="sorted")


def _keys(values: list[Any]) -> list[bytes]:
    try:
        return _SORTED.encode_lines(values).split(b"\n")[:-1]
    except UnicodeEncodeError:  # The encoder refuses a lone surrogate.
        if len(values) == 1:
            return [canonical(builtins(values[0]))]
        return [key for value in values for key in _keys([value])]


def question_keys(cases: list[Case]) -> list[bytes]:
    return _keys([case.question() for case in cases])


def content_keys(cases: list[Case]) -> list[bytes]:
    return _keys([case.meaning() for case in cases])


def spelled_apart(olds: list[Any], news: list[Any]) -> set[int]:
    """The indexes of the pairs that differ although Python finds them equal, as `true` and `1`."""
    if dumps(olds) == dumps(news):
        return set()
    pairs = enumerate(zip(_keys(olds), _keys(news), strict=True))
    return {index for index, (old, new) in pairs if old != new}
