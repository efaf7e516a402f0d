"""Readers turn a file into records. Each is a module with a `records` function."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, field

from ...base.limits import Limits
from ...base.snapshot import Snapshot
from ..model import Origin
from ..spec import SuiteSpec


class Reading(Struct):
    """What a reader may need to know of its suite."""

    spec: SuiteSpec
    limits: Limits
    notes: dict[str, None]
    """An ordered set: a file can be read more than once."""
    companions: Mapping[Path, Snapshot]
    fields: frozenset[str] = frozenset()
    """The members of `case` that the mapping names."""
    needs_file: bool = False


class Records(Struct):
    """Consecutive records of one group. `scope` is what expressions see beside `case`."""

    origin: Origin
    values: list[Any]
    anchors: Sequence[Any]
    scope: dict[str, Any] = field(default_factory=dict[str, Any])
    first_index: int = 0
    keys: list[str] | None = None


class Reader(NamedTuple):
    module: str
    suffixes: tuple[str, ...]
    """What it takes from a folder."""
    keys: tuple[str, ...]
    """The config keys that only some readers take."""
    description: str

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        return importlib.import_module(f".{self.module}", __name__).records(snapshot, reading)


JSON_LINES = (".jsonl", ".ndjson")
YAML = (".yaml", ".yml")
READERS = {
    "native": Reader(
        "", (".json", *JSON_LINES, *YAML), ("scalars",), "vecrun's own: JSON, JSON Lines or YAML"
    ),
    "json": Reader(
        "documents", (".json", *JSON_LINES), ("cases", "groups"), "items of JSON or JSON Lines"
    ),
    "yaml": Reader("documents", YAML, ("cases", "groups", "scalars"), "items of YAML"),
    "csv": Reader("csv_rows", (".csv", ".tsv"), ("delimiter",), "rows under a header"),
    "rsp": Reader("rsp", (".rsp",), (), "records of NIST CAVP response files"),
    "files": Reader("files", ("",), ("pair",), "one file a vector, or a pair of files"),
}


def reader_for(name: str) -> str:
    """The reader of other people's files that a file's name suggests."""
    mapped = (item for item in READERS.items() if item[0] != "native")
    return next(format for format, reader in mapped if name.lower().endswith(reader.suffixes))


def mapping_hint(format: str) -> str:
    return f'it looks like {format}: set format = "{format}" in the config, and map its fields'
