"""vecrun's own format, in any of its three syntaxes. Its vectors need no mapping."""

from typing import Literal

from ...base.snapshot import Snapshot
from .interface import Reader
from .json_values import JSON_LINES, is_json_lines
from .yaml_values import YAML, Scalars

Syntax = Literal["json", "json-lines", "yaml"]


class NativeReader(Reader, frozen=True, kw_only=True):
    description = "vecrun's own: JSON, JSON Lines or YAML"
    suffixes = (".json", *JSON_LINES, *YAML)
    is_mapped = False

    scalars: Scalars | None = None
    """How to read YAML's unquoted values: as `"text"`, or by the core schema of `"yaml-1.2"`."""

    def syntax_of(self, snapshot: Snapshot) -> Syntax:
        if snapshot.read_as.suffix.lower() in YAML:
            return "yaml"
        return "json-lines" if is_json_lines(snapshot.read_as) else "json"

    def may_expand(self, snapshot: Snapshot) -> bool:
        return self.syntax_of(snapshot) == "yaml"
