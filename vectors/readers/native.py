"""vecrun's own format, in any of its three syntaxes. Its vectors need no mapping."""

from collections.abc import Iterator
from typing import Any, Literal

from ...base.errors import VecrunError
from ...base.json_places import LongList
from ...base.snapshot import Snapshot
from .interface import Reader, Reading
from .json_values import (
    JSON_LINES,
    Lines,
    MoreThanOneValue,
    is_json_lines,
    read_json,
    read_lines,
    split_long_file,
)
from .parsed import Document
from .yaml_values import YAML, Scalars, YamlReader

Syntax = Literal["json", "json-lines", "yaml"]


class NativeReader(Reader, frozen=True, kw_only=True):
    description = "vecrun's own: JSON, JSON Lines or YAML"
    suffixes = (".json", *JSON_LINES, *YAML)
    is_mapped = False

    scalars: Scalars | None = None

    def syntax_of(self, snapshot: Snapshot) -> Syntax:
        if snapshot.path.suffix.lower() in YAML:
            return "yaml"
        return "json-lines" if is_json_lines(snapshot) else "json"

    def may_expand(self, snapshot: Snapshot) -> bool:
        return self.syntax_of(snapshot) == "yaml"

    def lines(self, snapshot: Snapshot, reading: Reading) -> Iterator[Lines] | None:
        """The values of a file that can be streamed. Any other file is a `document`."""
        return read_lines(snapshot, reading) if is_json_lines(snapshot) else None

    def long_list(self, snapshot: Snapshot, reading: Reading) -> tuple[Any, LongList] | None:
        """The header and the vectors of a JSON file that is too large to be worth holding whole."""
        is_json = self.syntax_of(snapshot) == "json"
        return split_long_file(snapshot, "vectors", reading) if is_json else None

    def document(self, snapshot: Snapshot, reading: Reading) -> Document:
        if self.syntax_of(snapshot) == "yaml":
            return YamlReader(scalars=self.scalars).document(snapshot, reading)
        try:
            return read_json(snapshot, reading)
        except MoreThanOneValue:
            hint = "if it is JSON Lines, end its name in .jsonl"
            raise VecrunError(f"{snapshot.label}: holds more than one JSON value", hint) from None
