"""What vectors hold: as a native suite writes them, and as keys for finding equal ones.

`1` is not `1.0` in a key, because an implementation sees which it is.
"""

from typing import Any

import msgspec
from msgspec import UNSET

from ..base.jsontext import builtins, canonical, dumps
from ..reconstruct.derive import NativeSuite
from ..reconstruct.suite import FileSuite, Suite
from ..vectors.model import Case
from ..vectors.native import Entry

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


def native_loader(suite: Suite) -> NativeSuite | None:
    loader = suite.loader if isinstance(suite, FileSuite) else None
    return loader if isinstance(loader, NativeSuite) else None


def recipe(entry: Entry) -> dict[str, Any]:
    """All of a vector that goes into what is asked."""
    vector = entry.vector
    parts = {
        "inputs": vector.inputs,
        "input": vector.input,
        "input_hex": vector.input_hex,
        "edit": vector.edit,
        "patch": vector.patch,
        "given": vector.given if vector.given is UNSET else list(vector.given),
        "given_inputs": vector.given_inputs,
        "operation": vector.operation,
        "members": entry.members,
    }
    return {name: part for name, part in parts.items() if part is not UNSET}
