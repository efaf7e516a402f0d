"""YAML. Its parser is slow to import, so that waits until a file is read."""

from typing import Literal

from ...base.snapshot import Snapshot
from .documents import DocumentReader
from .interface import Document, Reading

YAML = (".yaml", ".yml")
Scalars = Literal["text", "yaml-1.2"]


class YamlReader(DocumentReader, frozen=True, kw_only=True):
    description = "items of YAML"
    suffixes = YAML

    scalars: Scalars | None = None
    """How to read YAML's unquoted values: as `"text"`, or by the core schema of `"yaml-1.2"`."""

    def document(self, snapshot: Snapshot, reading: Reading) -> Document:
        """Several documents in one file are a list."""
        from .yaml_parsing import read_yaml

        return read_yaml(snapshot, reading, self.scalars)

    def may_expand(self, snapshot: Snapshot) -> bool:
        return True
