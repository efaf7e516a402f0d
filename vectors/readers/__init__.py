"""Readers turn a file into records. Each is a module with a `records` function."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, field

from ..errors import VecrunError
from ..limits import Limits
from ..model import Origin
from ..sources import Source
from ..spec import SuiteSpec


class Reading(Struct):
    """What a reader may need to know of its suite."""

    spec: SuiteSpec
    limits: Limits
    notes: dict[str, None]
    """An ordered set: a file can be read more than once."""
    companions: Mapping[Path, Source]
    fields: frozenset[str] = frozenset()
    """The members of `case` that the mapping names."""
    needs_file: bool = False
    keywords: Mapping[str, set[str]] = field(default_factory=dict[str, set[str]])
    """For each member of `case`, the texts that the mapping compares it with."""

    def refuse_near_misses(self, records: "Records") -> None:
        """A `true` where the mapping asks for `TRUE` would fall to another rule unseen."""
        for name, keywords in self.keywords.items():
            folded = {word.strip().lower(): word for word in sorted(keywords)}
            for record, anchor in zip(records.values, records.anchors, strict=True):
                value = record.get(name)
                near = isinstance(value, str) and value not in keywords
                if near and (word := folded.get(value.strip().lower())) is not None:
                    raise VecrunError(
                        f'{records.origin.place(anchor)}: {name} is "{value}", '
                        f'but the mapping compares it with "{word}"',
                        "to take both, compare lower(trim(...)); to tell them apart, name both",
                    )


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

    def records(self, source: Source, reading: Reading) -> Iterator[Records]:
        return importlib.import_module(f".{self.module}", __name__).records(source, reading)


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
