"""A parsed file, and the records that were picked from it."""

from typing import Any, NamedTuple

from ..model import Origin
from .repeats import Repeated


class Document(NamedTuple):
    value: Any
    origin: Origin
    repeated: list[Repeated]


class Group(NamedTuple):
    chain: list[Any]
    """The document, and each group down to this one."""
    key: str | None
    records: list[Any]
    keys: list[str] | None
